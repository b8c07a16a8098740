/* How the address of each load and store moves, judged from the machine code alone. */
#ifndef MT_ARCH_X86_64_INST_CLASSIFY_H
#define MT_ARCH_X86_64_INST_CLASSIFY_H

#include "profile/locality.h"

/* An instruction's memory operand. Of two, it is the one that is written out, or else the first. */
struct mt_operand {
    uint64_t offset; /* of the instruction */
    enum mt_pattern pattern;
    int64_t stride; /* bytes per iteration if strided; 0 if that is known only at run time */
    int32_t displacement;
    uint8_t scale; /* 1 without an index */
    bool load, store;
    bool fixed; /* a place in the stack frame, or a static variable */
};

/* Classes the accesses of the x86-64 function whose `size` bytes of code lie at `offset`. Returns
 * them by offset; the caller frees them. Any bytes are accepted. A build without Zydis gives none.
 */
struct mt_operand *mt_classify(const uint8_t *code, size_t size, uint64_t offset, size_t *count);

/* The mnemonic of the first instruction in `code`, or NULL. */
const char *mt_mnemonic(const uint8_t *code, size_t size);

#endif
