#include "tools/time/slicing.h"

#include <math.h>

enum { MOST_SLICES = 512 };

struct mt_slicing mt_slicing_of(const struct mt_profile *profile)
{
    double length = 0, low = INFINITY, high = 0;
    MT_EACH_ROW(row, profile, time_slice) {
        length = fmax(length, (double)row->length_ns);
        low = fmin(low, (double)row->index * (double)row->length_ns);
        high = fmax(high, (double)row->index * (double)row->length_ns);
    }
    if (length == 0)
        return (struct mt_slicing){0};
    while (floor(high / length) - floor(low / length) >= MOST_SLICES)
        length *= 2;
    double first = floor(low / length);
    return (struct mt_slicing){length, first, (size_t)(floor(high / length) - first) + 1};
}

size_t mt_slicing_index(const struct mt_slicing *slicing, uint64_t length_ns, uint64_t index)
{
    double position =
        floor((double)index * (double)length_ns / slicing->length_ns) - slicing->first;
    return position >= 0 && position < (double)slicing->count ? (size_t)position : slicing->count;
}

double mt_slicing_start_s(const struct mt_slicing *slicing, size_t index)
{
    return 1e-9 * slicing->length_ns * (double)index;
}
