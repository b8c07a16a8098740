/* The report's lists as JSON objects, one row at a time, so that a job of any size can be streamed.
 * The JSON report, the HTML report and the CSV export all write these (docs/user/json.md). */
#ifndef MT_TOOLS_REPORT_SECTIONS_H
#define MT_TOOLS_REPORT_SECTIONS_H

#include "tools/findings/findings.h"

#include <jansson.h>

struct mt_rows {
    const struct mt_summary *summary;
    struct mt_findings findings;
    struct mt_rows_by_rank calls;
};

struct mt_section {
    const char *name;
    size_t count;
    json_t *(*row)(const struct mt_rows *rows, size_t index);
    bool per_rank; /* it grows with the job */
};

struct mt_rows mt_rows_open(const struct mt_summary *summary);
void mt_rows_close(struct mt_rows *rows);

/* Fills in section number `index`; false after the last. */
bool mt_section_at(const struct mt_rows *rows, size_t index, struct mt_section *section);

#endif
