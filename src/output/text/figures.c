#include "output/text/figures.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct mt_figure mt_figure(const char *format, ...)
{
    struct mt_figure figure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(figure.text, sizeof figure.text, format, arguments);
    va_end(arguments);
    return figure;
}

/* As many as give three significant digits. */
static int decimals(double value)
{
    return fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
}

struct mt_figure mt_count(double count)
{
    static const char prefixes[] = "kMGTPE";
    if (fabs(count) < 9999.5)
        return mt_figure("%.0f", count);
    size_t scale = 0;
    for (count /= 1000; fabs(count) >= 999.5 && prefixes[scale + 1]; scale++)
        count /= 1000;
    return mt_figure("%.*f %c", decimals(count), count, prefixes[scale]);
}

struct mt_figure mt_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t scale = 0;
    for (; fabs(bytes) >= 1024 && scale + 1 < MT_LENGTH(units); scale++)
        bytes /= 1024;
    return mt_figure(fabs(bytes) >= 999.5 ? "%.0f %s" : "%.3g %s", bytes, units[scale]);
}

struct mt_figure mt_seconds(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t scale = 0;
    if (seconds == 0)
        return mt_figure("0 s");
    for (; fabs(seconds) < 0.9995 && scale + 1 < MT_LENGTH(units); scale++)
        seconds *= 1000;
    return mt_figure("%.*f %s", decimals(seconds), seconds, units[scale]);
}

struct mt_figure mt_percent(double share)
{
    if (share > 1e-12 && share < 0.00005)
        return mt_figure("<0.01%%");
    if (fabs(share) <= 1e-12)
        return mt_figure("0%%");
    return mt_figure("%.*f%%",
                     fabs(share) >= 0.9995    ? 0
                     : fabs(share) >= 0.00995 ? 1
                                              : 2,
                     100 * share);
}

struct mt_figure mt_plural(uint64_t count, const char *noun)
{
    return mt_figure("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

struct mt_figure mt_share(double part, double whole)
{
    return whole > 0 ? mt_percent(part / whole) : mt_figure("-");
}

struct mt_figure mt_miss_figure(const struct mt_locality *locality, double cache_bytes)
{
    if (!(locality->accesses > 0))
        return mt_figure("- ");
    struct mt_estimate ratio = mt_locality_miss_ratio(locality, cache_bytes);
    return mt_figure("%s%c", mt_percent(ratio.value).text, ratio.too_short ? '?' : ' ');
}

struct mt_figure mt_used_figure(const struct mt_locality *locality)
{
    return mt_share(locality->used_bytes, locality->fetched_lines * MT_LINE_BYTES);
}

struct mt_figure mt_bar(double share, int width)
{
    struct mt_figure bar = {0};
    memset(bar.text, '#', (size_t)fmin(fmax(round(share * width), 0), sizeof bar.text - 1));
    return bar;
}
