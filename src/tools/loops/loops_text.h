/* The loops in the text report. */
#ifndef MT_TOOLS_LOOPS_LOOPS_TEXT_H
#define MT_TOOLS_LOOPS_LOOPS_TEXT_H

#include "tools/report/page.h"
#include "tools/summary/summary.h"

/* The table of loops, which is the roofline in text, with the ceilings below it. */
void mt_print_loops(const struct mt_page *page, const struct mt_summary *summary);

void mt_print_inlined(const struct mt_page *page, const struct mt_summary *summary);

#endif
