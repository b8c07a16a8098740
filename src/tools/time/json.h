/* The division of time in the JSON report (docs/user/time.md). */
#ifndef MT_TOOLS_TIME_JSON_H
#define MT_TOOLS_TIME_JSON_H

#include "tools/summary/summary.h"

#include <jansson.h>

/* Each is null if the data file has no division of time. `rank` is a position among the summary's
 * ranks. */
json_t *mt_job_time_json(const struct mt_summary *summary);
json_t *mt_rank_time_json(const struct mt_summary *summary, size_t rank);
json_t *mt_idle_threads_json(const struct mt_summary *summary, size_t rank);
json_t *mt_region_time_json(const struct mt_summary *summary, const struct mt_entry *region);

/* The rows of "timeline" and of "time_losses". */
size_t mt_slice_count(const struct mt_summary *summary);
json_t *mt_slice_json(const struct mt_summary *summary, size_t index);
size_t mt_loss_count(const struct mt_summary *summary);
json_t *mt_loss_json(const struct mt_summary *summary, size_t index);

#endif
