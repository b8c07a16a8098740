/* A comparison as text and as JSON. */
#ifndef MT_DIFF_PRINT_H
#define MT_DIFF_PRINT_H

#include "bfdprof/diff/compare.h"
#include "bfdprof/report/page.h"

void mt_print_comparison(const struct mt_page *page, const struct mt_comparison *comparison);
void mt_put_comparison_json(FILE *stream, const struct mt_comparison *comparison);

#endif
