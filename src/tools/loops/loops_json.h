/* The loops in the JSON report. docs/user/loops.md explains the keys. */
#ifndef MT_TOOLS_LOOPS_LOOPS_JSON_H
#define MT_TOOLS_LOOPS_LOOPS_JSON_H

#include "tools/summary/summary.h"

#include <jansson.h>

/* A row of `loops`, which has the summary's `listed`; and of `inlined_functions`, the view's. */
json_t *mt_loop_json(const struct mt_summary *summary, size_t index);
json_t *mt_inlined_json(const struct mt_summary *summary, size_t index);

/* `ceilings`, as they apply to one thread of this job; null without a calibration. */
json_t *mt_ceilings_json(const struct mt_summary *summary);

/* `work`: the job's operations and instructions, and the sentence on its ceilings. */
json_t *mt_work_json(const struct mt_summary *summary);

#endif
