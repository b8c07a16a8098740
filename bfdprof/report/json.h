/* The report as JSON (docs/json.md). */
#ifndef MT_REPORT_JSON_H
#define MT_REPORT_JSON_H

#include "bfdprof/view/view.h"

#include <stdio.h>

void mt_report_json(FILE *stream, struct mt_view *view);

#endif
