#include "bfdprof/symbols/unwind_entries.h"

#include "base/sort.h"
#include "bfdprof/symbols/image.h"

#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

/* How compilers write the start of an entry for x86-64 and AArch64. An entry in another encoding
 * gives a range that lies in no section of code, and is passed over. */
struct entry_range {
    int32_t start; /* relative to this field */
    uint32_t size;
};

static void add_entry(struct mt_elf_symbols *entries, bfd *image, const Dwarf_FDE *entry,
                      uint64_t entry_offset)
{
    struct entry_range range;
    if (entry->end - entry->start < (ptrdiff_t)sizeof range)
        return;
    memcpy(&range, entry->start, sizeof range);
    struct mt_elf_symbol function = {entry_offset + (uint64_t)range.start, range.size, ""};
    const asection *code = mt_image_code_at(image, function.offset);
    if (code && function.size && function.size <= code->vma + code->size - function.offset)
        mt_buffer_append(&entries->storage, &function, sizeof function);
}

void mt_read_unwind_entries(struct mt_elf_symbols *entries, bfd *image)
{
    static const unsigned char format[EI_NIDENT] = {
        [EI_CLASS] = ELFCLASS64, [EI_DATA] = ELFDATA2LSB};
    *entries = (struct mt_elf_symbols){0};
    asection *section = bfd_get_section_by_name(image, ".eh_frame");
    bfd_byte *bytes = NULL;
    if (!section || !bfd_little_endian(image) || !(section->flags & SEC_HAS_CONTENTS) ||
        !bfd_malloc_and_get_section(image, section, &bytes))
        return;
    Elf_Data data = {.d_buf = bytes, .d_size = section->size, .d_type = ELF_T_BYTE};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0; bytes && dwarf_next_cfi(format, &data, true, at, &at, &entry) == 0;)
        if (!dwarf_cfi_cie_p(&entry))
            add_entry(entries, image, &entry.fde,
                      section->vma + (uint64_t)(entry.fde.start - bytes));
    free(bytes);
    entries->items = (const struct mt_elf_symbol *)entries->storage.bytes;
    entries->count = entries->storage.size / sizeof *entries->items;
    /* The offset is the first member. */
    mt_sort(entries->storage.bytes, entries->count, sizeof *entries->items, mt_compare_integers);
}
