#include "tools/view/line_times.h"

#include <math.h>

void mt_line_time_measured(struct mt_view *view, enum mt_line_time kind)
{
    view->has_line_time[kind] = true;
}

struct mt_entry *mt_charge_line(struct mt_view *view, struct mt_place *place,
                                enum mt_line_time kind, double seconds)
{
    mt_line_time_measured(view, kind);
    struct mt_entry *line = mt_view_line(view, place);
    if (line)
        line->seconds[kind] += seconds;
    return line;
}

double mt_line_seconds(const struct mt_view *view, const struct mt_entry *line,
                       enum mt_line_time kind)
{
    return view->has_line_time[kind] ? line->seconds[kind] : NAN;
}

const char *mt_line_time_key(enum mt_line_time kind)
{
    static const char *const keys[MT_LINE_TIMES] = {"system_s", "blocked_s", "caused_wait_s",
                                                    "caused_idle_s"};
    return keys[kind];
}
