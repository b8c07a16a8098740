/* Finds the links of a block of accesses (see chain_block.h). Signal-safe. */
#ifndef MT_MODEL_EXACT_CHAINS_H
#define MT_MODEL_EXACT_CHAINS_H

#include "arch/variants.h"
#include "model/exact/chain_block.h"

void mt_chains_link(struct mt_chains *chains, const mt_entry *entries, size_t count,
                    enum mt_cpu cpu);

#endif
