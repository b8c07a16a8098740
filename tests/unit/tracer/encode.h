/* Writes instructions, each with its note. */
#ifndef MT_TESTS_TRACER_ENCODE_H
#define MT_TESTS_TRACER_ENCODE_H

#include "program.h"

enum { ARENA_BYTES = 3 << 16 };
enum encoding { LEGACY, VEX, EVEX };

struct instruction {
    enum family family;
    enum encoding encoding;
    uint8_t prefix, map, opcode; /* map: 0, or 1 to 3 for 0f, 0f38 and 0f3a */
    bool lock, wide, halved, rex;
    uint8_t reg, rm, third;        /* register numbers; `third` is vvvv */
    const struct operand *operand; /* in place of `rm`; with a size of 0 it is not accessed */
    uint8_t length, mask;          /* 0 to 2 for 128 to 512 bits; an opmask register */
    bool broadcast, vector_index, longest; /* longest: avoid the short encodings */
    uint8_t immediate_bytes;
    uint64_t immediate;
};

extern uint8_t arena[ARENA_BYTES], *here;

/* Makes the arena writable and empty; and executable again. */
void open_arena(void);
void close_arena(void);

struct note *emit(const struct instruction *instruction);
#define EMIT(...) emit(&(struct instruction){__VA_ARGS__})

struct note *emit_bytes(enum family family, const uint8_t *bytes, size_t size);
#define BYTES(family, ...)                                                                         \
    emit_bytes(family, (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})

/* Appends to the last instruction. */
void emit_number(uint64_t value, size_t size);
void emit_constant(unsigned to, uint64_t value);
void add_access(struct note *note, struct operand operand);

static inline struct operand at_register(unsigned base, int64_t displacement, unsigned size,
                                         bool store)
{
    return (struct operand){displacement, base, NONE, .size = size, .store = store};
}

static inline struct operand at_pointer(const void *pointer, unsigned size, bool store)
{
    return at_register(RIP, (int64_t)(uintptr_t)pointer, size, store);
}

#endif
