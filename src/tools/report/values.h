/* The JSON of the values that several lists hold. */
#ifndef MT_TOOLS_REPORT_VALUES_H
#define MT_TOOLS_REPORT_VALUES_H

#include "tools/cli/quote.h"
#include "tools/summary/summary.h"

json_t *mt_json_count(uint64_t count);

/* An object from pairs of a key and a value, which it takes over. */
#define MT_JSON_OBJECT(...) mt_json_add(json_object(), __VA_ARGS__, NULL)
#define MT_JSON_ADD(object, ...) mt_json_add(object, __VA_ARGS__, NULL)
json_t *mt_json_add(json_t *object, ...);

/* Each bin as a share of `whole`, without the zeros at the end. */
json_t *mt_json_shares(const double *bins, size_t count, double whole);

json_t *mt_json_locality(const struct mt_locality *memory, const struct mt_caches *caches);

/* Adds "function", "file" and "line" to `object`. */
json_t *mt_json_add_spot(json_t *object, const struct mt_spot *spot);

/* A row of one of the profile's tables, with the columns' own names. */
json_t *mt_json_row(const struct mt_profile *profile, enum mt_table_id table, size_t index);

#endif
