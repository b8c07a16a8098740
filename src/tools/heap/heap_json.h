/* The report's member "heap" (docs/user/heap.md). */
#ifndef MT_TOOLS_HEAP_HEAP_JSON_H
#define MT_TOOLS_HEAP_HEAP_JSON_H

#include "tools/heap/heap.h"

#include <jansson.h>

/* JSON's null for NULL. */
json_t *mt_heap_json(const struct mt_heap_summary *heap);

#endif
