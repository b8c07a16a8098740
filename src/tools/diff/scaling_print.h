/* The scaling of several runs, as text and as JSON. */
#ifndef MT_TOOLS_DIFF_SCALING_PRINT_H
#define MT_TOOLS_DIFF_SCALING_PRINT_H

#include "tools/diff/scaling.h"
#include "tools/report/page.h"

void mt_print_scaling(const struct mt_page *page, const struct mt_scaling *scaling);
void mt_put_scaling_json(FILE *stream, const struct mt_scaling *scaling);

#endif
