/* The division of time in the text report. Each function prints nothing if the data file has none.
 */
#ifndef MT_TOOLS_TIME_TEXT_H
#define MT_TOOLS_TIME_TEXT_H

#include "tools/report/page.h"
#include "tools/summary/summary.h"

/* The job's parts, in at most five lines. */
void mt_print_time_division(const struct mt_page *page, const struct mt_summary *summary);

/* The timeline; then the lines that lost time, and the division for ranks and regions. */
void mt_print_time(const struct mt_page *page, const struct mt_summary *summary);

#endif
