/* Which source lines a loop of machine code was made from. */
#ifndef MT_TOOLS_LOOPS_SOURCE_RANGE_H
#define MT_TOOLS_LOOPS_SOURCE_RANGE_H

#include "arch/x86_64/inst/nest.h"
#include "tools/loops/loops.h"

/* Sets the loop's `function`, `spot`, `last_line` and `owner`. Without debug information the spot
 * is the function alone. */
void mt_find_source_range(struct mt_loop *loop, const struct mt_nest *nest,
                          const struct mt_code_loop *code, struct mt_view *view);

#endif
