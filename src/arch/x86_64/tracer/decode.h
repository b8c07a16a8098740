/* What the translator needs to know about one x86-64 instruction. A pure function. */
#ifndef MT_ARCH_X86_64_TRACER_DECODE_H
#define MT_ARCH_X86_64_TRACER_DECODE_H

#include "base/compiler.h"

/* As the CPU numbers them. */
enum mt_register {
    MT_RAX,
    MT_RCX,
    MT_RDX,
    MT_RBX,
    MT_RSP,
    MT_RBP,
    MT_RSI,
    MT_RDI,
    MT_R8,
    MT_R9,
    MT_R10,
    MT_R11,
    MT_R12,
    MT_REGISTERS = 16,
    MT_NO_REGISTER = MT_REGISTERS,
    MT_RIP, /* as a base: `displacement` is then the whole address */
};

enum mt_kind {
    MT_KIND_PLAIN,
    MT_KIND_BRANCH,  /* conditional, on flags */
    MT_KIND_COUNTED, /* loop and jrcxz, which have only a short form */
    MT_KIND_JUMP,
    MT_KIND_CALL,
    MT_KIND_RETURN,
    /* These three are left to the runtime. */
    MT_KIND_SYSCALL,
    MT_KIND_REPEAT, /* a string instruction with a rep prefix */
    MT_KIND_UNSAFE, /* must run in its own place */
};

struct mt_address {
    int64_t displacement;
    uint8_t base, index, scale; /* scale is a shift */
    bool narrow;                /* 32-bit arithmetic */
    bool thread_relative;       /* fs: */
};

struct mt_memory_operand {
    struct mt_address address;
    uint16_t size;
    bool load, store;
};

/* A gather or scatter. Its one operand has no index; these say what is added for each element. */
struct mt_lanes {
    uint8_t count; /* 0 for any other instruction */
    uint8_t index_size, scale;
    uint8_t index, mask; /* register numbers: vector, and vector or opmask */
    bool evex;
};

struct mt_decoded {
    uintptr_t pc;
    uintptr_t target;        /* of a direct jump, branch or call */
    uint8_t target_register; /* of an indirect one; if none, its target is in operands[0] */
    uint8_t kind, length;
    uint8_t condition;  /* of a branch */
    uint16_t popped;    /* by a return, beyond its address */
    bool conditional;   /* a repeat that a comparison can end */
    uint16_t registers; /* a bit for each general register that it uses in any way */
    uint16_t flags_read, flags_written; /* the latter: always, and to a value that is defined */

    uint8_t operand_count; /* data accesses */
    struct mt_memory_operand operands[2];
    struct mt_lanes lanes;

    /* For an operand relative to the instruction pointer, whether or not it is accessed. */
    bool relative;
    bool forbids_rex; /* it uses ah, bh, ch or dh */
    uintptr_t relative_address;
    uint8_t prefix_count, modrm_at; /* prefixes include a REX, but not a VEX or EVEX */
    bool legacy;                    /* it has neither VEX, EVEX nor XOP */
};

enum { MT_ARITHMETIC_FLAGS = 0x8d5 };

/* Reads at most `available` bytes at `pc`. What cannot be decoded is MT_KIND_UNSAFE. */
void mt_decode(uintptr_t pc, size_t available, struct mt_decoded *instruction);

static inline uintptr_t mt_instruction_end(const struct mt_decoded *instruction)
{
    return instruction->pc + instruction->length;
}

#endif
