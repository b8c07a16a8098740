/* The source lines of each function, object and region that the page lists. */
#ifndef MT_TOOLS_HTML_TOP_LINES_H
#define MT_TOOLS_HTML_TOP_LINES_H

#include "tools/summary/summary.h"

#include <jansson.h>

/* Gives each row of data's functions, objects and regions "top_lines": its own part of the lines,
 * or of the functions without lines, that matter most to it. */
void mt_add_top_lines(json_t *data, const struct mt_summary *summary);

#endif
