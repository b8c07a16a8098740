/* Which instruction a timer sample should be charged to.
 *
 * An x86 CPU takes an interrupt only once its oldest instruction has finished, and reports the
 * address of the next. So the time that a load waits for memory is sampled at whatever follows the
 * load, which may well belong to another source line. */
#ifndef MT_ARCH_X86_64_INST_SKID_H
#define MT_ARCH_X86_64_INST_SKID_H

#include "base/compiler.h"

struct mt_skid {
    uint64_t sampled; /* the offset of an instruction */
    uint64_t cause;   /* of the one that ran before it; its own if the code does not tell which */
};

/* A row for each instruction of a function, in order. `machine` is that of the ELF header; for any
 * other CPU there are no rows. The caller frees the result. */
struct mt_skid *mt_find_skids(unsigned machine, const uint8_t *code, size_t size, uint64_t offset,
                              size_t *count);

#endif
