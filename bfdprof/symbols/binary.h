/* What the files of the symboliser, and the disassembler, share. */
#ifndef MT_SYMBOLS_BINARY_H
#define MT_SYMBOLS_BINARY_H

#include "base/elf_symbols.h"
#include "bfdprof/symbols/first_file.h"
#include "bfdprof/symbols/image.h"
#include "bfdprof/symbols/symbols.h"

struct mt_binary {
    struct mt_symbols *symbols;
    const char *path; /* as the run recorded it */
    enum mt_binary_state state;
    bfd *image; /* holds the code; NULL if only a debug file, or nothing, was found */
    bfd *debug; /* holds the lines: `image`, a separate file, or NULL */
    struct mt_elf_symbols functions;
    struct mt_first_files first_files;
};

void mt_binary_open(struct mt_binary *binary, const char *search_path, const char *build_id);
void mt_binary_close(struct mt_binary *binary);

/* The one stored copy of `string`; NULL for NULL. */
const char *mt_symbols_store(struct mt_symbols *symbols, const char *string);

#endif
