/* What the machine code alone says of one load or store. */
#ifndef MT_ARCH_X86_64_INST_OPERAND_H
#define MT_ARCH_X86_64_INST_OPERAND_H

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

#endif
