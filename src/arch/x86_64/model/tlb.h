/* The size of this CPU's TLB. */
#ifndef MT_ARCH_X86_64_MODEL_TLB_H
#define MT_ARCH_X86_64_MODEL_TLB_H

#include "base/compiler.h"

/* How many 4 KiB pages the largest TLB for data holds; 0 if the CPU does not say. */
uint32_t mt_tlb_entries(void);

#endif
