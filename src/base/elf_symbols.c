#include "base/elf_symbols.h"

#include "base/file.h"
#include "base/pages.h"
#include "base/sort.h"

#include <string.h>

static const void *bytes_at(const struct mt_elf_symbols *symbols, uint64_t offset, uint64_t size,
                            unsigned alignment)
{
    bool inside = offset <= symbols->file_size && size <= symbols->file_size - offset;
    return symbols->file && inside && offset % alignment == 0 ? symbols->file + offset : NULL;
}

static const Elf64_Shdr *section_at(const struct mt_elf_symbols *symbols, size_t index)
{
    const Elf64_Ehdr *header = bytes_at(symbols, 0, sizeof *header, 1);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || index >= header->e_shnum)
        return NULL;
    return bytes_at(symbols, header->e_shoff + index * sizeof(Elf64_Shdr), sizeof(Elf64_Shdr), 8);
}

static const char *string_at(const struct mt_elf_symbols *symbols, size_t section, uint64_t offset)
{
    const Elf64_Shdr *table = section_at(symbols, section);
    const char *strings = table ? bytes_at(symbols, table->sh_offset, table->sh_size, 1) : NULL;
    return strings && offset < table->sh_size && !strings[table->sh_size - 1] ? strings + offset
                                                                              : "";
}

const Elf64_Shdr *mt_elf_section(const struct mt_elf_symbols *symbols, const char *name)
{
    const Elf64_Shdr *section;
    for (size_t i = 0; (section = section_at(symbols, i)); i++) {
        size_t names = ((const Elf64_Ehdr *)symbols->file)->e_shstrndx;
        if (strcmp(string_at(symbols, names, section->sh_name), name) == 0)
            break;
    }
    return section;
}

/* Of aliases, the one with the fewest leading underscores comes last, and so is the one found. */
static int by_offset(const void *left, const void *right)
{
    const struct mt_elf_symbol *a = left, *b = right;
    return a->offset != b->offset ? MT_COMPARE(a->offset, b->offset)
                                  : MT_COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
}

void mt_elf_symbols_open(struct mt_elf_symbols *symbols, const char *path, unsigned type,
                         uint64_t least_size)
{
    *symbols = (struct mt_elf_symbols){0};
    symbols->file = mt_file_map(path, &symbols->file_size);
    const Elf64_Shdr *table = mt_elf_section(symbols, ".symtab");
    table = table ? table : mt_elf_section(symbols, ".dynsym");
    const Elf64_Sym *entries =
        table ? bytes_at(symbols, table->sh_offset, table->sh_size, 8) : NULL;
    for (size_t i = 0; entries && i < table->sh_size / sizeof *entries; i++) {
        const Elf64_Sym *entry = &entries[i];
        if (ELF64_ST_TYPE(entry->st_info) != type || entry->st_shndx == SHN_UNDEF ||
            entry->st_size < least_size)
            continue;
        struct mt_elf_symbol symbol = {entry->st_value, entry->st_size,
                                       string_at(symbols, table->sh_link, entry->st_name)};
        mt_buffer_append(&symbols->storage, &symbol, sizeof symbol);
    }
    symbols->items = (const struct mt_elf_symbol *)symbols->storage.bytes;
    symbols->count = symbols->storage.size / sizeof *symbols->items;
    mt_sort(symbols->storage.bytes, symbols->count, sizeof *symbols->items, by_offset);
}

void mt_elf_symbols_close(struct mt_elf_symbols *symbols)
{
    mt_pages_put((void *)symbols->file, symbols->file_size);
    mt_buffer_free(&symbols->storage);
    *symbols = (struct mt_elf_symbols){0};
}

size_t mt_elf_symbols_rank(const struct mt_elf_symbols *symbols, uint64_t offset)
{
    size_t low = 0, high = symbols->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (symbols->items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct mt_elf_symbol *mt_elf_symbols_find(const struct mt_elf_symbols *symbols,
                                                uint64_t offset)
{
    size_t rank = mt_elf_symbols_rank(symbols, offset);
    const struct mt_elf_symbol *symbol = rank ? &symbols->items[rank - 1] : NULL;
    return symbol && offset - symbol->offset < symbol->size ? symbol : NULL;
}
