/* The few x86-64 instructions that the translator writes itself. Unless its name says `add` or
 * `compare`, none changes the flags. Zydis's encoder would take longer than all the rest of a
 * translation. */
#ifndef MT_ARCH_X86_64_TRACER_ASSEMBLER_H
#define MT_ARCH_X86_64_TRACER_ASSEMBLER_H

#include "arch/x86_64/tracer/decode.h"

struct mt_assembler {
    uint8_t *bytes;  /* where the code is written */
    uintptr_t runs;  /* where those bytes are executed */
    uint32_t offset; /* of the next one */
};

enum mt_condition { MT_IF_BELOW = 2, MT_IF_LESS = 12 };

static inline struct mt_address mt_at_register(unsigned base, int64_t displacement)
{
    return (struct mt_address){displacement, (uint8_t)base, MT_NO_REGISTER, 0, false, false};
}

/* For data within 2 GiB of the code. */
static inline struct mt_address mt_at_pointer(const volatile void *pointer)
{
    return mt_at_register(MT_RIP, (int64_t)(uintptr_t)pointer);
}

void mt_emit_bytes(struct mt_assembler *code, const void *bytes, size_t size);
#define MT_EMIT(code, ...)                                                                         \
    mt_emit_bytes(code, (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})

/* `size` is 2, 4 or 8 bytes; a load extends with zeros. A constant is 1, 2 or 4 bytes. */
void mt_emit_load(struct mt_assembler *code, unsigned to, struct mt_address from, unsigned size);
void mt_emit_store(struct mt_assembler *code, struct mt_address to, unsigned from);
void mt_emit_store_constant(struct mt_assembler *code, struct mt_address to, uint32_t value,
                            unsigned size);
void mt_emit_constant(struct mt_assembler *code, unsigned to, uint64_t value);
/* lea, in 64 or 32 bits. It ignores `thread_relative`. */
void mt_emit_address(struct mt_assembler *code, unsigned to, struct mt_address address);
void mt_emit_address32(struct mt_assembler *code, unsigned to, struct mt_address address);
void mt_emit_push(struct mt_assembler *code, unsigned from);
void mt_emit_add(struct mt_assembler *code, unsigned to, int32_t amount);
void mt_emit_add16(struct mt_assembler *code, unsigned to, int8_t amount); /* to the low 16 bits */
void mt_emit_compare(struct mt_assembler *code, unsigned left, struct mt_address right);
void mt_emit_ptwrite(struct mt_assembler *code, unsigned from);
void mt_emit_padding(struct mt_assembler *code, size_t bytes);

/* Stores a gather's index vector; and puts the bits of its mask into a general register. */
void mt_emit_store_indices(struct mt_assembler *code, struct mt_address to,
                           const struct mt_lanes *lanes);
void mt_emit_load_mask(struct mt_assembler *code, unsigned to, const struct mt_lanes *lanes,
                       unsigned element_size);

/* Copies an instruction. If it is `relative`, the copy takes that address from `base`, which must
 * be neither rsp nor r12, and below r8 if it `forbids_rex`. */
void mt_emit_copy(struct mt_assembler *code, const struct mt_decoded *instruction, unsigned base);

/* These return the offset after the jump, by which mt_emit_retarget can change where it goes. */
uint32_t mt_emit_jump(struct mt_assembler *code, uint32_t to);
uint32_t mt_emit_branch(struct mt_assembler *code, unsigned condition, uint32_t to);
void mt_emit_retarget(struct mt_assembler *code, uint32_t jump_end, uint32_t to);
void mt_emit_jump_through(struct mt_assembler *code, struct mt_address pointer);

#endif
