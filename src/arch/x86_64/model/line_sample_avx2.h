/* The loop of mt_line_sample_pick, for CPUs with AVX2. */
#ifndef MT_ARCH_X86_64_MODEL_LINE_SAMPLE_AVX2_H
#define MT_ARCH_X86_64_MODEL_LINE_SAMPLE_AVX2_H

#include "arch/variants.h"
#include "model/entry.h"

#if defined(__x86_64__)
/* The first four arguments are the members of an mt_line_sample. It takes whole groups of 64
 * entries, sets `*done` to how many entries that was, and returns how many it picked. */
size_t mt_line_sample_avx2(uint32_t factor, uint32_t offset, unsigned unit_bits, unsigned shift,
                           const mt_entry *entries, size_t count, uint16_t *picked, size_t *done);
#else
#define mt_line_sample_avx2(...) 0 /* never reached, since MT_HAS_AVX2 is false */
#endif

#endif
