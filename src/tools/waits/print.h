/* The waits in the text and JSON reports. */
#ifndef MT_TOOLS_WAITS_PRINT_H
#define MT_TOOLS_WAITS_PRINT_H

#include "tools/report/page.h"
#include "tools/summary/summary.h"

#include <jansson.h>

/* The lines that kept other ranks waiting; and where the ranks of a job that was cut short stood.
 */
void mt_print_waits(const struct mt_page *page, const struct mt_summary *summary);
void mt_print_stops(const struct mt_page *page, const struct mt_summary *summary);

/* The values of the keys "waits" and "stops". */
json_t *mt_waits_json(const struct mt_summary *summary);
json_t *mt_stops_json(const struct mt_summary *summary);

/* These add members to "balance", and to a row of "ranks", and return it. */
json_t *mt_json_add_efficiencies(json_t *balance, const struct mt_summary *summary);
json_t *mt_json_add_rank_waits(json_t *row, const struct mt_summary *summary, uint64_t rank);

#endif
