/* Which CPU this is. A job records it, so that its report takes the ceilings of the same model. */
#ifndef MT_ARCH_X86_64_TRACER_PROCESSOR_H
#define MT_ARCH_X86_64_TRACER_PROCESSOR_H

#include "base/compiler.h"

struct mt_processor {
    /* Such as "AMD EPYC 7763 64-Core Processor (family 25, model 1)". Empty unless it is x86-64. */
    char name[96];
    unsigned vector_bits; /* of the widest registers that the CPU and the kernel allow */
    bool has_fma;         /* fused multiply-add */
};

/* Signal-safe. */
struct mt_processor mt_processor_here(void);

#endif
