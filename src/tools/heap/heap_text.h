/* The text report's sections on the heap (docs/user/heap.md). */
#ifndef MT_TOOLS_HEAP_HEAP_TEXT_H
#define MT_TOOLS_HEAP_HEAP_TEXT_H

#include "tools/report/page.h"
#include "tools/summary/summary.h"

void mt_print_heap(const struct mt_page *page, const struct mt_summary *summary);

#endif
