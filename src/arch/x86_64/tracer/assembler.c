#include "arch/x86_64/tracer/assembler.h"

#include <string.h>

enum {
    REX = 0x40,
    REX_W = 8,
    REX_B = 1,
    FS_PREFIX = 0x64,
    WORD_PREFIX = 0x66,
    NARROW_PREFIX = 0x67
};
enum { VEX3 = 0xc4, VEX2 = 0xc5, EVEX = 0x62 };
enum { MOD_DISP8 = 0x40, MOD_DISP32 = 0x80, MOD_REGISTER = 0xc0, RM_SIB = 4, RM_DISP32 = 5 };

void mt_emit_bytes(struct mt_assembler *code, const void *bytes, size_t size)
{
    memcpy(code->bytes + code->offset, bytes, size);
    code->offset += (uint32_t)size;
}

static void emit_byte(struct mt_assembler *code, unsigned byte)
{
    code->bytes[code->offset++] = (uint8_t)byte;
}

static void emit_number(struct mt_assembler *code, uint64_t value, size_t size)
{
    mt_emit_bytes(code, &value, size);
}

static unsigned high_bit(unsigned name)
{
    return name < MT_REGISTERS ? name >> 3 : 0;
}

/* ModRM, SIB and displacement. `trailing` bytes of an immediate will follow. */
static void emit_memory(struct mt_assembler *code, unsigned reg, struct mt_address address,
                        unsigned trailing, bool may_shorten)
{
    int64_t displacement = address.displacement;
    reg = (reg & 7) << 3;
    if (address.base == MT_RIP) {
        emit_byte(code, reg | RM_DISP32);
        emit_number(code, (uint64_t)displacement - (code->runs + code->offset + 4 + trailing), 4);
        return;
    }
    bool based = address.base != MT_NO_REGISTER, indexed = address.index != MT_NO_REGISTER;
    bool brief = based && may_shorten && displacement == (int8_t)displacement;
    unsigned base = based ? address.base & 7 : RM_DISP32;
    unsigned mod = !based ? 0 : brief ? MOD_DISP8 : MOD_DISP32;
    if (!based || indexed || base == RM_SIB) {
        emit_byte(code, mod | reg | RM_SIB);
        emit_byte(code, (indexed ? address.scale << 3 | (address.index & 7) : RM_SIB) << 3 | base);
    } else {
        emit_byte(code, mod | reg | base);
    }
    emit_number(code, (uint64_t)displacement, brief ? 1 : 4);
}

/* An opcode above 0xff is one of the 0x0f map. */
static void emit_with_memory(struct mt_assembler *code, unsigned wide, unsigned opcode,
                             unsigned reg, struct mt_address address, unsigned trailing)
{
    unsigned rex =
        wide | high_bit(reg) << 2 | high_bit(address.index) << 1 | high_bit(address.base);
    if (address.thread_relative)
        emit_byte(code, FS_PREFIX);
    if (address.narrow)
        emit_byte(code, NARROW_PREFIX);
    if (rex)
        emit_byte(code, REX | rex);
    if (opcode >> 8)
        emit_byte(code, opcode >> 8);
    emit_byte(code, opcode);
    emit_memory(code, reg, address, trailing, true);
}

void mt_emit_load(struct mt_assembler *code, unsigned to, struct mt_address from, unsigned size)
{
    emit_with_memory(code, size == 8 ? REX_W : 0, size == 2 ? 0x0fb7 : 0x8b, to, from, 0);
}

void mt_emit_store(struct mt_assembler *code, struct mt_address to, unsigned from)
{
    emit_with_memory(code, REX_W, 0x89, from, to, 0);
}

void mt_emit_store_constant(struct mt_assembler *code, struct mt_address to, uint32_t value,
                            unsigned size)
{
    if (size == 2)
        emit_byte(code, WORD_PREFIX);
    emit_with_memory(code, 0, size == 1 ? 0xc6 : 0xc7, 0, to, size);
    emit_number(code, value, size);
}

void mt_emit_constant(struct mt_assembler *code, unsigned to, uint64_t value)
{
    bool wide = value > UINT32_MAX;
    emit_byte(code, REX | (wide ? REX_W : 0) | high_bit(to));
    emit_byte(code, 0xb8 | (to & 7));
    emit_number(code, value, wide ? 8 : 4);
}

void mt_emit_address(struct mt_assembler *code, unsigned to, struct mt_address address)
{
    address.thread_relative = false;
    emit_with_memory(code, REX_W, 0x8d, to, address, 0);
}

void mt_emit_address32(struct mt_assembler *code, unsigned to, struct mt_address address)
{
    emit_with_memory(code, 0, 0x8d, to, address, 0);
}

void mt_emit_push(struct mt_assembler *code, unsigned from)
{
    MT_EMIT(code, REX | high_bit(from), 0x50 | (from & 7));
}

void mt_emit_add(struct mt_assembler *code, unsigned to, int32_t amount)
{
    MT_EMIT(code, REX | REX_W | high_bit(to), 0x81, MOD_REGISTER | (to & 7));
    emit_number(code, (uint64_t)amount, 4);
}

void mt_emit_add16(struct mt_assembler *code, unsigned to, int8_t amount)
{
    MT_EMIT(code, WORD_PREFIX, REX | high_bit(to), 0x83, MOD_REGISTER | (to & 7), (uint8_t)amount);
}

void mt_emit_compare(struct mt_assembler *code, unsigned left, struct mt_address right)
{
    emit_with_memory(code, REX_W, 0x3b, left, right, 0);
}

void mt_emit_ptwrite(struct mt_assembler *code, unsigned from)
{
    MT_EMIT(code, 0xf3, REX | REX_W | high_bit(from), 0x0f, 0xae,
            MOD_REGISTER | 4 << 3 | (from & 7));
}

void mt_emit_padding(struct mt_assembler *code, size_t bytes)
{
    static const uint8_t nops[8][8] = {{0x90},
                                       {0x66, 0x90},
                                       {0x0f, 0x1f, 0x00},
                                       {0x0f, 0x1f, 0x40},
                                       {0x0f, 0x1f, 0x44},
                                       {0x66, 0x0f, 0x1f, 0x44},
                                       {0x0f, 0x1f, 0x80},
                                       {0x0f, 0x1f, 0x84}};
    for (size_t size; bytes; bytes -= size) {
        size = MT_MIN(bytes, MT_LENGTH(nops));
        mt_emit_bytes(code, nops[size - 1], size);
    }
}

/* The second byte of a VEX3 or EVEX prefix for the 0x0f map; its register bits are inverted. */
static unsigned vector_registers(unsigned reg, unsigned rm)
{
    return (~(reg >> 3 << 7 | rm >> 3 << 5) & 0xe0) | 1;
}

void mt_emit_store_indices(struct mt_assembler *code, struct mt_address to,
                           const struct mt_lanes *lanes)
{
    unsigned registers = vector_registers(lanes->index & 15, to.base);
    if (lanes->evex) /* vmovups with a zmm register */
        MT_EMIT(code, EVEX, registers | (lanes->index < 16 ? 0x10 : 0), 0x7c, 0x48, 0x11);
    else /* with a ymm register */
        MT_EMIT(code, VEX3, registers, 0x7c, 0x11);
    emit_memory(code, lanes->index, to, 0, false);
}

void mt_emit_load_mask(struct mt_assembler *code, unsigned to, const struct mt_lanes *lanes,
                       unsigned element_size)
{
    MT_EMIT(code, VEX3, vector_registers(to, lanes->mask));
    if (lanes->evex)
        MT_EMIT(code, 0x78, 0x93); /* kmovw */
    else
        MT_EMIT(code, element_size == 8 ? 0x7d : 0x7c, 0x50); /* vmovmskpd, vmovmskps */
    emit_byte(code, MOD_REGISTER | (to & 7) << 3 | (lanes->mask & 7));
}

/* Copies an instruction up to its ModRM byte, with the bit that extends the base set for `base`. */
static void emit_rebased_head(struct mt_assembler *code, const struct mt_decoded *instruction,
                              unsigned base)
{
    const uint8_t *bytes = (const uint8_t *)instruction->pc;
    unsigned at = instruction->prefix_count, extension = high_bit(base);
    mt_emit_bytes(code, bytes, at);
    if (instruction->legacy && at && (bytes[at - 1] & 0xf0) == REX) {
        code->bytes[code->offset - 1] = (uint8_t)((bytes[at - 1] & ~REX_B) | extension);
    } else if (instruction->legacy) {
        if (extension)
            emit_byte(code, REX | REX_B);
    } else if (bytes[at] == VEX2) {
        MT_EMIT(code, VEX3, (bytes[at + 1] & 0x80) | 0x41 | !extension << 5, bytes[at + 1] & 0x7f);
        at += 2;
    } else {
        MT_EMIT(code, bytes[at], (bytes[at + 1] & ~0x20) | !extension << 5);
        at += 2;
    }
    mt_emit_bytes(code, bytes + at, instruction->modrm_at - at);
}

void mt_emit_copy(struct mt_assembler *code, const struct mt_decoded *instruction, unsigned base)
{
    const uint8_t *bytes = (const uint8_t *)instruction->pc;
    size_t copied = 0;
    if (instruction->relative) {
        emit_rebased_head(code, instruction, base);
        emit_memory(code, bytes[instruction->modrm_at] >> 3, mt_at_register(base, 0), 0, true);
        copied = instruction->modrm_at + 5U;
    }
    mt_emit_bytes(code, bytes + copied, instruction->length - copied);
}

uint32_t mt_emit_jump(struct mt_assembler *code, uint32_t to)
{
    emit_byte(code, 0xe9);
    emit_number(code, to - (code->offset + 4), 4);
    return code->offset;
}

uint32_t mt_emit_branch(struct mt_assembler *code, unsigned condition, uint32_t to)
{
    MT_EMIT(code, 0x0f, 0x80 | condition);
    emit_number(code, to - (code->offset + 4), 4);
    return code->offset;
}

void mt_emit_retarget(struct mt_assembler *code, uint32_t jump_end, uint32_t to)
{
    uint32_t distance = to - jump_end;
    memcpy(code->bytes + jump_end - 4, &distance, sizeof distance);
}

void mt_emit_jump_through(struct mt_assembler *code, struct mt_address pointer)
{
    emit_with_memory(code, 0, 0xff, 4, pointer, 0);
}
