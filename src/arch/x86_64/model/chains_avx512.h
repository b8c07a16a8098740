/* mt_chains_link, for CPUs with AVX-512. */
#ifndef MT_ARCH_X86_64_MODEL_CHAINS_AVX512_H
#define MT_ARCH_X86_64_MODEL_CHAINS_AVX512_H

#include "arch/variants.h"
#include "model/exact/chain_block.h"

#if defined(__x86_64__)
void mt_chains_link_avx512(struct mt_chains *chains, const mt_entry *entries, size_t count);
#else
#define mt_chains_link_avx512(...) ((void)0) /* never reached, since MT_HAS_AVX512 is false */
#endif

#endif
