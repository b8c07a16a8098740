/* A comparison as text and as JSON. */
#ifndef MT_TOOLS_DIFF_PRINT_H
#define MT_TOOLS_DIFF_PRINT_H

#include "tools/diff/compare.h"
#include "tools/report/page.h"

#include <jansson.h>

void mt_print_comparison(const struct mt_page *page, const struct mt_comparison *comparison);

/* An array with a row for every measure of every subject. */
json_t *mt_comparison_json(const struct mt_comparison *comparison);

#endif
