/* An executable or library with its debug information. Those who need its machine code use this
 * header; all others need only symbols.h. */
#ifndef MT_SYMBOLS_BINARY_H
#define MT_SYMBOLS_BINARY_H

#include "base/elf_symbols.h"
#include "bfdprof/symbols/debug_info.h"
#include "bfdprof/symbols/image.h"
#include "bfdprof/symbols/namesakes.h"

struct mt_binary {
    struct mt_symbols *symbols; /* that it belongs to */
    struct mt_names *names;
    const char *path;     /* as the run recorded it */
    const char *identity; /* the same; see profile/identity.h */
    enum mt_binary_state state;
    bfd *image;         /* holds the code; NULL if only a debug file, or nothing, was found */
    bfd *debug;         /* holds the lines: `image`, a separate file, or NULL */
    bool links_fortran; /* it needs a Fortran runtime library */
    struct mt_elf_symbols functions;
    struct mt_elf_symbols unwind_entries; /* read when code without a symbol is first met */
    bool has_read_unwind_entries;
    struct mt_debug_info debug_info; /* `debug_info.own.dwarf` is libdw's handle, or NULL */
    struct mt_namesakes namesakes;
};

/* Its first four members must be set. It must not move afterwards. */
void mt_binary_open(struct mt_binary *binary, const struct mt_search_path *where);
void mt_binary_close(struct mt_binary *binary);

/* The symbol that covers `offset`, or else the unwind entry, whose name is empty; or NULL. */
const struct mt_elf_symbol *mt_binary_function_at(struct mt_binary *binary, uint64_t offset);

/* The work of mt_binary_locate and mt_binary_demangle. */
void mt_binary_resolve(struct mt_binary *binary, uint64_t offset, struct mt_location *location);
const char *mt_binary_plain_name(struct mt_binary *binary, const char *symbol);

#endif
