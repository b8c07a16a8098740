/* From a module and an offset to function, file and line. Running out of memory ends the program
 * with a message. */
#ifndef MT_SYMBOLS_SYMBOLS_H
#define MT_SYMBOLS_SYMBOLS_H

#include "bfdprof/symbols/location.h"
#include "profile/demangle.h"

struct mt_symbols;
struct mt_binary;

struct mt_symbols_options {
    const char *search_path; /* folders of moved binaries and sources, joined by colons; or NULL */
    enum mt_demangling demangling;
    const char *bundle; /* from mt_bundle_root; or NULL */
};

struct mt_symbols *mt_symbols_open(const struct mt_symbols_options *options);
void mt_symbols_close(struct mt_symbols *symbols);

/* Says when the run started, as Unix time in nanoseconds. It helps to tell an edited source file
 * from a copied one. */
void mt_symbols_set_run_start(struct mt_symbols *symbols, uint64_t started);

/* The binary recorded under `path`, with its separate debug file if it has one. `identity` is from
 * mt_module_identity, or empty to accept any build. Never NULL, and the same for the same path. */
struct mt_binary *mt_symbols_binary(struct mt_symbols *symbols, const char *path,
                                    const char *identity);
enum mt_binary_state mt_binary_state(const struct mt_binary *binary);

/* A sentence for the user, with the remedy, about a state other than MT_BINARY_OK. */
const char *mt_binary_problem(const struct mt_binary *binary);

void mt_binary_locate(struct mt_binary *binary, uint64_t offset, struct mt_location *location);

/* Visits the stored path of each source file that was compiled on its own, so not the headers. */
void mt_binary_each_source(struct mt_binary *binary, void (*visit)(const char *path, void *context),
                           void *context);

/* The CPU that it is for, as ELF numbers them; 0 if the binary was not found. */
unsigned mt_binary_machine(const struct mt_binary *binary);

/* The machine code from `offset` on, for the caller to free. `size` says how many bytes are wanted,
 * and then how many there are. */
uint8_t *mt_binary_code(struct mt_binary *binary, uint64_t offset, size_t *size);

/* The one stored copy of `string`; NULL for NULL. */
const char *mt_symbols_store(struct mt_symbols *symbols, const char *string);

/* The name as the options ask for it; `name` itself, stored, if it is not mangled. */
const char *mt_symbols_demangle(struct mt_symbols *symbols, const char *name);

/* The same for a symbol of this binary, of code or data. If the binary is Fortran's, it also drops
 * the underscore that the compiler adds to external procedures and common blocks. */
const char *mt_binary_demangle(struct mt_binary *binary, const char *symbol);

/* The lines of a source file, without their line ends; lines[0] is line 1. NULL if not found. */
const char *const *mt_symbols_source(struct mt_symbols *symbols, const char *file, size_t *count);

/* Whether the file was written after the binary was built, so that its lines may have moved. */
bool mt_symbols_source_is_edited(struct mt_symbols *symbols, const char *file);

/* Visits each source file that some located instruction came from, with its binary's path. */
void mt_symbols_each_source(struct mt_symbols *symbols,
                            void (*visit)(const char *file, const char *binary, void *context),
                            void *context);

/* The path at which that source file was found, or NULL. */
const char *mt_symbols_source_path(struct mt_symbols *symbols, const char *file);

#endif
