/* Finds a function's entry in .eh_frame. */
#include "runtime/unwind/rule.h"

#include <elf.h>
#include <string.h>
#include <sys/auxv.h>

/* The limits bound the time that nonsense can take. */
enum { MOST_SEGMENTS = 64, LONGEST_ENTRY = 1 << 16, LONGEST_AUGMENTATION = 8 };

uintptr_t mt_fde_index(struct mt_peek *peek, uintptr_t bias)
{
    /* Only an executable at a fixed address has no bias. Other modules begin at their bias. */
    uintptr_t segments = getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM);
    if (bias) {
        Elf64_Ehdr header;
        if (!mt_peek(peek, bias, &header, sizeof header) ||
            memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
            return 0;
        segments = bias + header.e_phoff;
        count = header.e_phnum;
    }
    for (size_t i = 0; i < MT_MIN(count, (size_t)MOST_SEGMENTS); i++) {
        Elf64_Phdr segment;
        if (mt_peek(peek, segments + i * sizeof segment, &segment, sizeof segment) &&
            segment.p_type == PT_GNU_EH_FRAME)
            return bias + segment.p_vaddr;
    }
    return 0;
}

/* The last entry that starts at or before `address`, or 0. */
static uintptr_t search(struct mt_peek *peek, uintptr_t index, uintptr_t address)
{
    struct mt_cursor cursor = {peek, index, UINTPTR_MAX, false};
    uint8_t version = mt_cursor_unsigned(&cursor, 1);
    uint8_t section_encoding = mt_cursor_unsigned(&cursor, 1);
    uint8_t count_encoding = mt_cursor_unsigned(&cursor, 1);
    uint8_t table_encoding = mt_cursor_unsigned(&cursor, 1);
    mt_cursor_encoded(&cursor, section_encoding);
    uint64_t low = 0, high = (uint32_t)mt_cursor_encoded(&cursor, count_encoding);
    if (cursor.failed || version != 1 || table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return 0;

    uintptr_t found = 0;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        struct {
            int32_t function, entry;
        } row;
        if (!mt_peek(peek, cursor.at + middle * sizeof row, &row, sizeof row))
            return 0;
        if (index + (uintptr_t)row.function <= address) {
            found = index + (uintptr_t)row.entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

/* A cursor for the body of the entry at `address`. */
static struct mt_cursor open_entry(struct mt_peek *peek, uintptr_t address)
{
    struct mt_cursor cursor = {peek, address, address + LONGEST_ENTRY, false};
    return mt_cursor_part(&cursor, mt_cursor_unsigned(&cursor, 4));
}

/* R, P and L each stand for a field of `data`. B and G, which say how AArch64 code guards its
 * stack, make no difference to us. */
static bool read_augmentation(const char *letters, struct mt_cursor data, struct mt_fde *fde)
{
    for (; *letters; letters++) {
        if (*letters == 'R')
            fde->encoding = mt_cursor_unsigned(&data, 1);
        else if (*letters == 'P')
            mt_cursor_encoded(&data, mt_cursor_unsigned(&data, 1));
        else if (*letters == 'L')
            mt_cursor_unsigned(&data, 1);
        else if (*letters == 'S')
            fde->signal_frame = true;
        else if (*letters != 'B' && *letters != 'G')
            return false;
    }
    return !data.failed;
}

static bool read_common_entry(struct mt_cursor cursor, struct mt_fde *fde, bool *augmented)
{
    uint64_t id = mt_cursor_unsigned(&cursor, 4);
    uint64_t version = mt_cursor_unsigned(&cursor, 1);
    char letters[LONGEST_AUGMENTATION];
    for (size_t i = 0; (letters[i] = (char)mt_cursor_unsigned(&cursor, 1)) != '\0'; i++)
        if (i + 1 == sizeof letters)
            return false;
    fde->code_unit = mt_cursor_uleb(&cursor);
    fde->data_unit = mt_cursor_sleb(&cursor);
    uint64_t return_register = mt_cursor_uleb(&cursor);
    *augmented = *letters == 'z';
    struct mt_cursor data = mt_cursor_part(&cursor, *augmented ? mt_cursor_uleb(&cursor) : 0);
    fde->common_program = cursor;
    return id == 0 && (version == 1 || version == 3) && return_register == MT_DWARF_RETURN &&
           (*augmented || !*letters) && read_augmentation(letters + *augmented, data, fde);
}

bool mt_fde_find(struct mt_peek *peek, uintptr_t index, uintptr_t address, struct mt_fde *fde)
{
    *fde = (struct mt_fde){.encoding = DW_EH_PE_absptr};
    struct mt_cursor cursor = open_entry(peek, search(peek, index, address));
    uintptr_t body = cursor.at;
    uint64_t back = mt_cursor_unsigned(&cursor, 4);
    bool augmented;
    if (!back || !read_common_entry(open_entry(peek, body - back), fde, &augmented))
        return false;
    fde->low = mt_cursor_address(&cursor, fde->encoding);
    fde->high = fde->low + mt_cursor_encoded(&cursor, fde->encoding);
    if (augmented)
        mt_cursor_part(&cursor, mt_cursor_uleb(&cursor));
    fde->program = cursor;
    return !cursor.failed && fde->low <= address && address < fde->high;
}
