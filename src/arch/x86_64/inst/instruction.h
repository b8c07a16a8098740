/* x86-64 instructions, reduced to their addresses, their flow of control and their work. */
#ifndef MT_ARCH_X86_64_INST_INSTRUCTION_H
#define MT_ARCH_X86_64_INST_INSTRUCTION_H

#include "arch/x86_64/inst/operand.h"
#include "arch/x86_64/inst/work.h"

/* The 16 general registers, in the order of their encoding, and then 16 vector registers. */
enum { MT_REGISTERS = 32, MT_RSP = 4, MT_RBP = 5, MT_NO_REGISTER = -1 };

struct mt_term {
    enum mt_term_kind {
        MT_TERM_UNKNOWN,
        MT_TERM_NUMBER,
        MT_TERM_REGISTER,
        MT_TERM_MEMORY,  /* what lies at the instruction's address */
        MT_TERM_ADDRESS, /* that address itself */
    } kind;
    int64_t value; /* the number, or the register */
};

/* An address relative to the instruction pointer is made absolute. */
struct mt_address_form {
    int base, index, scale;
    int64_t displacement;
};

struct mt_instruction {
    enum mt_operation {
        MT_OTHER, /* the registers in `writes`, and any stored value, depend on all that it reads */
        MT_MOVE,  /* target = left */
        MT_ADD,   /* target = left + right */
        MT_SUBTRACT, /* target = left - right */
        MT_MULTIPLY, /* target = left * right */
        MT_CHOOSE,   /* target = left or right */
    } operation;
    struct mt_term target, left, right;
    struct mt_address_form address;
    uint32_t reads, writes; /* one bit for each register */
    bool opaque;            /* its results also depend on flags, a callee or other registers */

    enum mt_transfer { MT_GO_ON, MT_BRANCH, MT_JUMP, MT_JUMP_INDIRECT, MT_STOP } transfer;
    uint64_t destination;

    /* Its offset is set for every instruction. The pattern is MT_PATTERNS until it is decided. */
    struct mt_operand access;

    struct mt_work work;
    int addend; /* the register that a fused multiply-add adds to; or MT_NO_REGISTER */
};

static inline bool mt_accesses_memory(const struct mt_instruction *instruction)
{
    return instruction->access.load || instruction->access.store;
}

/* Decodes a function, leaving out no-ops and bytes that are no instruction. The caller frees the
 * result. */
struct mt_instruction *mt_decode_function(const uint8_t *code, size_t size, uint64_t offset,
                                          size_t *count);

/* The mnemonic of the first instruction in `code`, or NULL. */
const char *mt_mnemonic(const uint8_t *code, size_t size);

#endif
