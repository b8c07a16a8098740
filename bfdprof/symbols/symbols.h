/* From a module and an offset to function, file and line, through libbfd. Running out of memory
 * ends the program with a message. */
#ifndef MT_SYMBOLS_SYMBOLS_H
#define MT_SYMBOLS_SYMBOLS_H

#include "base/compiler.h"

struct mt_symbols;
struct mt_binary;

enum mt_demangling { MT_DEMANGLE_OFF = -1, MT_DEMANGLE_NAMES, MT_DEMANGLE_ARGUMENTS };

struct mt_symbols_options {
    const char *search_path; /* folders of moved binaries and sources, joined by colons; or NULL */
    enum mt_demangling demangling;
};

enum mt_binary_state {
    MT_BINARY_OK,
    MT_BINARY_NO_LINES, /* it has no debug information: functions at most */
    MT_BINARY_MISSING,  /* not found, or not an executable or library: nothing is resolved */
    MT_BINARY_REBUILT,  /* its build id is not the run's: nothing is resolved */
};

/* Strings live as long as the mt_symbols, and equal strings have equal pointers. */
struct mt_frame {
    const char *function, *file; /* NULL if unknown */
    unsigned line;               /* 0 if unknown */
};

enum { MT_MOST_FRAMES = 16 };
struct mt_location {
    const char *function; /* the function that holds the code after inlining; NULL if unknown */
    size_t frame_count;   /* 1 at least */
    /* The instruction's line, then each inlining caller's. */
    struct mt_frame frames[MT_MOST_FRAMES];
};

struct mt_symbols *mt_symbols_open(const struct mt_symbols_options *options);
void mt_symbols_close(struct mt_symbols *symbols);

/* The binary recorded under `path`, with its separate debug file if it has one. `build_id` is
 * hexadecimal, or empty to accept any. Never NULL, and the same for the same path. */
struct mt_binary *mt_symbols_binary(struct mt_symbols *symbols, const char *path,
                                    const char *build_id);
enum mt_binary_state mt_binary_state(const struct mt_binary *binary);

/* A sentence for the user, with the remedy, about a state other than MT_BINARY_OK. */
const char *mt_binary_problem(const struct mt_binary *binary);

void mt_binary_locate(struct mt_binary *binary, uint64_t offset, struct mt_location *location);

/* The name as the options ask for it; `name` itself, stored, if it is not mangled. */
const char *mt_symbols_demangle(struct mt_symbols *symbols, const char *name);

/* The lines of a source file, without their line ends; lines[0] is line 1. NULL if not found. */
const char *const *mt_symbols_source(struct mt_symbols *symbols, const char *file, size_t *count);

#endif
