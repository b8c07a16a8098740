#include "tools/findings/gain.h"

#include "tools/report/values.h"

#include <math.h>

struct mt_gain mt_gain_sum(struct mt_gain a, struct mt_gain b)
{
    return (struct mt_gain){fmin(a.value + b.value, 1), fmin(a.low + b.low, 1),
                            fmin(a.high + b.high, 1)};
}

struct mt_figure mt_gain_figure(struct mt_gain gain)
{
    if (!(gain.high > 0))
        return mt_figure("unknown");
    return mt_figure("%.0f%% (%.0f to %.0f%%)", 100 * gain.value, 100 * gain.low, 100 * gain.high);
}

json_t *mt_json_gain(struct mt_gain gain)
{
    if (!(gain.high > 0))
        return json_null();
    return MT_JSON_OBJECT("value", mt_json_real(gain.value), "low", mt_json_real(gain.low), "high",
                          mt_json_real(gain.high));
}
