/* The instruction that a timer sample is charged to. The pc and frame tables hold the address at
 * which the thread was interrupted, and that is usually the one after the slow instruction. */
#ifndef MT_TOOLS_VIEW_SAMPLED_H
#define MT_TOOLS_VIEW_SAMPLED_H

#include "tools/view/view.h"

/* For an address in the pc table, or in a row of the frame table that has samples. */
struct mt_place *mt_sampled_place(struct mt_view *view, mt_text module, uint64_t offset);

#endif
