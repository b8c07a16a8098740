/* The members of structures in the reports (docs/user/objects.md). */
#ifndef MT_TOOLS_HEAP_MEMBERS_REPORT_H
#define MT_TOOLS_HEAP_MEMBERS_REPORT_H

#include "tools/report/page.h"
#include "tools/summary/summary.h"

#include <jansson.h>

/* The array "structures". */
json_t *mt_structures_json(const struct mt_summary *summary);

/* The functions that leave some of a structure untouched. */
void mt_print_structures(const struct mt_page *page, const struct mt_summary *summary);

#endif
