#include "encode.h"

#include "runtime/session/loadmap.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>

/* The tracer copies only code that belongs to an ELF file. */
__asm__(".text; .balign 4096; .globl arena; .hidden arena; arena: .skip 3 << 16, 0xcc");

uint8_t *here;
static struct note notes[1 << 14];
static uint16_t note_numbers[ARENA_BYTES], note_count;

void open_arena(void)
{
    mprotect(arena, ARENA_BYTES, PROT_READ | PROT_WRITE);
    memset(note_numbers, 0, sizeof note_numbers);
    note_count = 0;
    here = arena;
}

void close_arena(void)
{
    mprotect(arena, ARENA_BYTES, PROT_READ | PROT_EXEC);
    mt_loadmap_changed((uintptr_t)arena, ARENA_BYTES);
}

const struct note *note_at(uintptr_t pc)
{
    uintptr_t offset = pc - (uintptr_t)arena;
    return offset < ARENA_BYTES && note_numbers[offset] ? &notes[note_numbers[offset]] : NULL;
}

static struct note *begin(enum family family)
{
    assert(note_count + 1U < MT_LENGTH(notes) && !note_numbers[here - arena]);
    note_numbers[here - arena] = ++note_count;
    notes[note_count] = (struct note){.family = family};
    return &notes[note_count];
}

void add_access(struct note *note, struct operand operand)
{
    note->operands[note->count++] = operand;
}

void emit_number(uint64_t value, size_t size)
{
    memcpy(here, &value, size);
    here += size;
}

struct note *emit_bytes(enum family family, const uint8_t *bytes, size_t size)
{
    struct note *note = begin(family);
    memcpy(here, bytes, size);
    here += size;
    return note;
}

void emit_constant(unsigned to, uint64_t value)
{
    BYTES(INTEGER, 0x48 | to >> 3, 0xb8 | (to & 7));
    emit_number(value, 8);
}

static bool has_index(const struct instruction *in)
{
    return in->vector_index || in->operand->index != NONE;
}

/* The R, X and B bits, as a REX prefix has them. */
static unsigned extensions(const struct instruction *in)
{
    unsigned r = in->reg >> 3 & 1;
    if (!in->operand)
        return r << 2 | in->rm >> 3;
    return r << 2 | (has_index(in) ? in->operand->index >> 3 & 1 : 0) << 1 |
           (in->operand->base < REGISTERS ? in->operand->base >> 3 : 0);
}

static void emit_legacy_head(const struct instruction *in)
{
    if (in->lock)
        *here++ = 0xf0;
    if (in->halved)
        *here++ = 0x66;
    if (in->prefix)
        *here++ = in->prefix;
    if (in->rex || in->wide || extensions(in))
        *here++ = 0x40 | in->wide << 3 | extensions(in);
    if (in->map)
        *here++ = 0x0f;
    if (in->map > 1)
        *here++ = in->map == 2 ? 0x38 : 0x3a;
}

static void emit_vector_head(const struct instruction *in)
{
    unsigned prefix = in->prefix == 0x66 ? 1 : in->prefix == 0xf3 ? 2 : in->prefix == 0xf2 ? 3 : 0;
    unsigned inverted = (~extensions(in) & 7) << 5, tail = (~in->third & 15) << 3 | prefix;
    if (in->encoding == EVEX) {
        unsigned fifth_bit =
            (in->operand && in->vector_index ? in->operand->index : in->third) >> 4;
        *here++ = 0x62;
        *here++ = inverted | (in->reg < 16) << 4 | in->map;
        *here++ = in->wide << 7 | tail | 4;
        *here++ = in->length << 5 | in->broadcast << 4 | !fifth_bit << 3 | in->mask;
    } else if (in->map == 1 && !in->wide && !(extensions(in) & 3) && !in->longest) {
        *here++ = 0xc5;
        *here++ = (inverted & 0x80) | tail | in->length << 2;
    } else {
        *here++ = 0xc4;
        *here++ = inverted | in->map;
        *here++ = in->wide << 7 | tail | in->length << 2;
    }
}

static void emit_operand(const struct instruction *in)
{
    const struct operand *operand = in->operand;
    unsigned reg = (in->reg & 7) << 3;
    int64_t displacement = operand->displacement,
            unit = in->encoding == EVEX ? MT_MAX(operand->size, 1) : 1;
    if (operand->base == RIP) {
        *here++ = reg | 5;
        emit_number((uint64_t)displacement - (uintptr_t)(here + 4 + in->immediate_bytes), 4);
        return;
    }
    bool based = operand->base != NONE;
    unsigned base = based ? operand->base & 7 : 5;
    bool brief = displacement % unit == 0 && displacement / unit == (int8_t)(displacement / unit);
    unsigned mod = !based ? 0 : in->longest || !brief ? 2 : displacement || base == 5;
    if (!based || has_index(in) || base == RSP) {
        *here++ = mod << 6 | reg | 4;
        *here++ = operand->scale << 6 | (has_index(in) ? operand->index & 7 : 4) << 3 | base;
    } else {
        *here++ = mod << 6 | reg | base;
    }
    if (mod || !based)
        emit_number((uint64_t)(mod == 1 ? displacement / unit : displacement), mod == 1 ? 1 : 4);
}

struct note *emit(const struct instruction *in)
{
    struct note *note = begin(in->family);
    if (in->operand && in->operand->size)
        add_access(note, *in->operand);
    if (in->operand && in->operand->thread_relative)
        *here++ = 0x64;
    if (in->operand && in->operand->narrow)
        *here++ = 0x67;
    if (in->encoding == LEGACY)
        emit_legacy_head(in);
    else
        emit_vector_head(in);
    *here++ = in->opcode;
    if (in->operand)
        emit_operand(in);
    else
        *here++ = 0xc0 | (in->reg & 7) << 3 | (in->rm & 7);
    emit_number(in->immediate, in->immediate_bytes);
    return note;
}
