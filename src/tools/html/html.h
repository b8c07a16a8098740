/* The report as one HTML page: page.html, with the style, the scripts and the data put into it. */
#ifndef MT_TOOLS_HTML_HTML_H
#define MT_TOOLS_HTML_HTML_H

#include "tools/summary/summary.h"

#include <stdio.h>

void mt_report_html(FILE *stream, const struct mt_summary *summary);

#endif
