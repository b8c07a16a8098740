/* The report as JSON (docs/user/json.md). */
#ifndef MT_TOOLS_REPORT_JSON_H
#define MT_TOOLS_REPORT_JSON_H

#include "tools/findings/findings.h"

#include <jansson.h>
#include <stdio.h>

void mt_report_json(FILE *stream, const struct mt_summary *summary);

/* The members that are not sections (sections.h): format, complete, job, memory and so on. */
json_t *mt_overview_json(const struct mt_summary *summary, const struct mt_findings *findings);

#endif
