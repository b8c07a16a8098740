/* What one instruction asks of the CPU: its arithmetic, and the bytes that it moves. */
#ifndef MT_ARCH_X86_64_INST_WORK_H
#define MT_ARCH_X86_64_INST_WORK_H

#include "base/compiler.h"

/* The part of the CPU that does the work, which decides how long the result takes. */
enum mt_work_kind {
    MT_WORK_SIMPLE, /* one cycle: integer additions, logic, comparisons, shuffles and branches */
    MT_WORK_COPY,   /* a move, which costs no time beyond its load */
    MT_WORK_CLEAR,  /* such as the xor of a register with itself, which waits for nothing */
    MT_WORK_CALL,
    MT_WORK_INTEGER_MULTIPLY,
    MT_WORK_INTEGER_DIVIDE,
    MT_WORK_CONVERT, /* also rounding: as slow as an addition, but no flop */
    /* These four are floating-point operations. */
    MT_WORK_ADD,
    MT_WORK_MULTIPLY,
    MT_WORK_FUSED,
    MT_WORK_DIVIDE, /* also square roots */
};

enum mt_precision { MT_HALF, MT_SINGLE, MT_DOUBLE, MT_EXTENDED, MT_PRECISIONS };

struct mt_work {
    uint8_t kind;            /* enum mt_work_kind */
    uint8_t precision;       /* enum mt_precision; only if there are flops */
    uint8_t flops;           /* for each element 1, or 2 if fused. Masked elements count too */
    uint16_t bits;           /* of all the elements that it works on; 0 without flops */
    uint16_t loaded, stored; /* bytes */
    uint8_t loads, stores;   /* accesses; a gather makes one for each element */
    bool reads_flags, writes_flags;
    bool prefetches;
    bool adds_integers; /* in a vector, as a vectorised counter does */
};

/* Fills in `kind`, `precision`, `flops` and `bits` from the mnemonic, in Intel's spelling.
 * `vector_bits` is the size of its largest vector register, or 0 if it uses none. */
void mt_name_work(struct mt_work *work, const char *mnemonic, unsigned vector_bits);

static inline bool mt_work_is_scalar(const struct mt_work *work)
{
    return work->bits < 128;
}

#endif
