#include "sampling/hardware/pmu.h"

#include "base/file.h"
#include "base/format.h"

#include <string.h>

enum { LONGEST_PATH = 512, LONGEST_LINE = 128 };

static bool read_pmu_file(const struct mt_pmu *pmu, const char *folder, const char *file,
                          char text[static LONGEST_LINE])
{
    char path[LONGEST_PATH];
    mt_format(path, sizeof path, "%s/sys/bus/event_source/devices/%s/%s%s", pmu->root, pmu->name,
              folder, file);
    return mt_file_read_line(path, text, LONGEST_LINE) == 0;
}

/* Reads a decimal or 0x number and moves past it. strtoul is not signal-safe. */
static bool take_number(const char **text, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    unsigned base = strncmp(*text, "0x", 2) == 0 ? 16 : 10;
    const char *start = *text + (base == 16 ? 2 : 0), *digit;
    *number = 0;
    for (*text = start; **text >= '0' && (digit = memchr(digits, **text | 0x20, base)); ++*text)
        *number = *number * base + (uint64_t)(digit - digits);
    return *text > start;
}

static int64_t whole_number(const char *text, int64_t fallback)
{
    bool negative = *text == '-';
    uint64_t number;
    text += negative;
    if (!take_number(&text, &number) || *text)
        return fallback;
    return (int64_t)(negative ? -number : number);
}

int64_t mt_system_number(const char *root, const char *path, int64_t fallback)
{
    char whole_path[LONGEST_PATH], text[LONGEST_LINE];
    mt_format(whole_path, sizeof whole_path, "%s%s", root, path);
    return mt_file_read_line(whole_path, text, sizeof text) ? fallback
                                                            : whole_number(text, fallback);
}

int64_t mt_pmu_number(const struct mt_pmu *pmu, const char *file, int64_t fallback)
{
    char text[LONGEST_LINE];
    return read_pmu_file(pmu, "", file, text) ? whole_number(text, fallback) : fallback;
}

bool mt_pmu_has(const struct mt_pmu *pmu, const char *file)
{
    char text[LONGEST_LINE];
    return read_pmu_file(pmu, "", file, text);
}

/* The bits of a list such as "0-7,32-35", or 0. */
static uint64_t bits_of(const char *list)
{
    for (uint64_t bits = 0, low, high; take_number(&list, &low); list++) {
        high = low;
        if (*list == '-' && (list++, !take_number(&list, &high)))
            break;
        if (high < low || high > 63)
            break;
        bits |= UINT64_MAX >> (63 - high) & UINT64_MAX << low;
        if (*list != ',')
            return *list ? 0 : bits;
    }
    return 0;
}

static __u64 *word_of(const char *format, struct perf_event_attr *attributes)
{
    if (strncmp(format, "config:", 7) == 0)
        return &attributes->config;
    if (strncmp(format, "config1:", 8) == 0)
        return &attributes->config1;
    return strncmp(format, "config2:", 8) == 0 ? &attributes->config2 : NULL;
}

bool mt_pmu_set(const struct mt_pmu *pmu, const char *field, uint64_t value,
                struct perf_event_attr *attributes)
{
    char format[LONGEST_LINE];
    __u64 *word = read_pmu_file(pmu, "format/", field, format) ? word_of(format, attributes) : NULL;
    uint64_t bits = word ? bits_of(strchr(format, ':') + 1) : 0;
    if (!bits)
        return false;
    value = MT_MIN(value, UINT64_MAX >> (64 - __builtin_popcountll(bits)));
    *word &= ~bits;
    for (; bits; bits &= bits - 1, value >>= 1)
        if (value & 1)
            *word |= bits & -bits;
    return true;
}

bool mt_pmu_set_terms(const struct mt_pmu *pmu, const char *terms,
                      struct perf_event_attr *attributes)
{
    do {
        char field[LONGEST_LINE];
        size_t length = strcspn(terms, "=,");
        mt_format(field, sizeof field, "%.*s", (int)length, terms);
        terms += length;
        uint64_t value = 1;
        if (*terms == '=' && (terms++, !take_number(&terms, &value)))
            return false;
        if (!mt_pmu_set(pmu, field, value, attributes))
            return false;
    } while (*terms++ == ',');
    return terms[-1] == '\0';
}

bool mt_pmu_set_event(const struct mt_pmu *pmu, const char *event,
                      struct perf_event_attr *attributes)
{
    char terms[LONGEST_LINE];
    return read_pmu_file(pmu, "events/", event, terms) && mt_pmu_set_terms(pmu, terms, attributes);
}
