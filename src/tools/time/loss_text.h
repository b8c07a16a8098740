/* Words for a loss of time. The strings live as long as the view. */
#ifndef MT_TOOLS_TIME_LOSS_TEXT_H
#define MT_TOOLS_TIME_LOSS_TEXT_H

#include "tools/time/summary.h"

/* Up to `most` callers of the loss's line on its weightiest call path, as "a.c:3 in f < b.c:9 in
 * main"; "" if they are not known. */
const char *mt_loss_callers(struct mt_view *view, const struct mt_loss *loss, size_t most);

/* "system: write", "system: page faults", "blocked: read" or "idle threads". */
const char *mt_loss_name(struct mt_view *view, const struct mt_loss *loss);

#endif
