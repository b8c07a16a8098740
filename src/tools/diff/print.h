/* A comparison as text and as JSON. */
#ifndef MT_TOOLS_DIFF_PRINT_H
#define MT_TOOLS_DIFF_PRINT_H

#include "tools/diff/compare.h"
#include "tools/report/page.h"

void mt_print_comparison(const struct mt_page *page, const struct mt_comparison *comparison);
void mt_put_comparison_json(FILE *stream, const struct mt_comparison *comparison);

#endif
