/* Seconds that are charged to a source line beside its PC samples. A line that has no sample gets
 * an entry at the end of the view's `lines` when it is first charged. */
#ifndef MT_TOOLS_VIEW_LINE_TIMES_H
#define MT_TOOLS_VIEW_LINE_TIMES_H

#include "tools/view/view.h"

/* Says that the run measured this kind of time, so that a line without any has 0, not "unknown". */
void mt_line_time_measured(struct mt_view *view, enum mt_line_time kind);

/* Adds to the line of `place`, and implies the above. Returns the line's entry, or NULL if the
 * place has no source line. */
struct mt_entry *mt_charge_line(struct mt_view *view, struct mt_place *place,
                                enum mt_line_time kind, double seconds);

/* The line's total over all ranks; NAN if the run did not measure that kind. */
double mt_line_seconds(const struct mt_view *view, const struct mt_entry *line,
                       enum mt_line_time kind);

/* The key in JSON, such as "blocked_s". */
const char *mt_line_time_key(enum mt_line_time kind);

#endif
