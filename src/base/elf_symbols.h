/* The symbol table of an executable or library, for code inside the application, which cannot use
 * libbfd. Signal-safe. */
#ifndef MT_BASE_ELF_SYMBOLS_H
#define MT_BASE_ELF_SYMBOLS_H

#include "base/buffer.h"

#include <elf.h>

struct mt_elf_symbol {
    uint64_t offset, size;
    const char *name; /* mangled; valid until mt_elf_symbols_close */
};

struct mt_elf_symbols {
    const struct mt_elf_symbol *items; /* by offset */
    size_t count;
    const uint8_t *file;
    size_t file_size;
    struct mt_buffer storage;
};

/* Reads the symbols of one type, STT_FUNC or STT_OBJECT, that have `least_size` bytes or more: from
 * .symtab, or .dynsym if that was stripped. A file that cannot be read gives none. */
void mt_elf_symbols_open(struct mt_elf_symbols *symbols, const char *path, unsigned type,
                         uint64_t least_size);
void mt_elf_symbols_close(struct mt_elf_symbols *symbols);

/* How many symbols start at or before `offset`. */
size_t mt_elf_symbols_rank(const struct mt_elf_symbols *symbols, uint64_t offset);

/* The symbol that covers `offset`, or NULL. */
const struct mt_elf_symbol *mt_elf_symbols_find(const struct mt_elf_symbols *symbols,
                                                uint64_t offset);

/* The header of the named section, or NULL. */
const Elf64_Shdr *mt_elf_section(const struct mt_elf_symbols *symbols, const char *name);

#endif
