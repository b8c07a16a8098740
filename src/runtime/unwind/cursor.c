#include "runtime/unwind/cursor.h"

#include "runtime/unwind/dwarf.h"

struct mt_cursor mt_cursor_part(struct mt_cursor *cursor, uint64_t size)
{
    uintptr_t start = cursor->at;
    if (cursor->end < start || size > cursor->end - start)
        cursor->failed = true;
    else
        cursor->at += size;
    return (struct mt_cursor){cursor->peek, start, cursor->at, cursor->failed};
}

uint64_t mt_cursor_unsigned(struct mt_cursor *cursor, size_t size)
{
    uint64_t value = 0;
    struct mt_cursor part = mt_cursor_part(cursor, size);
    cursor->failed = part.failed || !mt_peek(part.peek, part.at, &value, size);
    return cursor->failed ? 0 : value;
}

static uint64_t extend_sign(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (value ^ sign) - sign;
}

uint64_t mt_cursor_signed(struct mt_cursor *cursor, size_t size)
{
    return extend_sign(mt_cursor_unsigned(cursor, size), 8 * (unsigned)size);
}

static uint64_t read_leb(struct mt_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = mt_cursor_unsigned(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed ? extend_sign(value, MT_MIN(shift + 7, 64U)) : value;
    }
    cursor->failed = true;
    return 0;
}

uint64_t mt_cursor_uleb(struct mt_cursor *cursor)
{
    return read_leb(cursor, false);
}

uint64_t mt_cursor_sleb(struct mt_cursor *cursor)
{
    return read_leb(cursor, true);
}

uint64_t mt_cursor_encoded(struct mt_cursor *cursor, uint8_t encoding)
{
    switch (encoding & DW_EH_PE_FORMAT) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return mt_cursor_unsigned(cursor, 8);
    case DW_EH_PE_udata4:
        return mt_cursor_unsigned(cursor, 4);
    case DW_EH_PE_sdata4:
        return mt_cursor_signed(cursor, 4);
    case DW_EH_PE_udata2:
        return mt_cursor_unsigned(cursor, 2);
    case DW_EH_PE_sdata2:
        return mt_cursor_signed(cursor, 2);
    case DW_EH_PE_uleb128:
        return mt_cursor_uleb(cursor);
    case DW_EH_PE_sleb128:
        return mt_cursor_sleb(cursor);
    default:
        cursor->failed = true;
        return 0;
    }
}

uintptr_t mt_cursor_address(struct mt_cursor *cursor, uint8_t encoding)
{
    unsigned relation = encoding & ~DW_EH_PE_FORMAT;
    uintptr_t base = relation == DW_EH_PE_pcrel ? cursor->at : 0;
    cursor->failed |= relation != DW_EH_PE_pcrel && relation != DW_EH_PE_absptr;
    return base + mt_cursor_encoded(cursor, encoding);
}
