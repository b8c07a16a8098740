/* What the page draws: the JSON report cut to a size that stays quick, with its lists by rank made
 * compact, and with what only the page needs. */
#ifndef MT_TOOLS_HTML_DATA_H
#define MT_TOOLS_HTML_DATA_H

#include "tools/summary/summary.h"

#include <jansson.h>

json_t *mt_page_data(const struct mt_summary *summary);

#endif
