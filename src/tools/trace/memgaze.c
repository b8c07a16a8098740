/* Reads MemGaze's .trace: after an optional list of modules between "DSO:" and "TRACE:", lines of
 * IP ADDRESS CPU SECONDS SAMPLE [MODULE]. */
#include "tools/cli/cli.h"
#include "tools/cli/progress.h"
#include "tools/trace/lines.h"
#include "tools/trace/readers.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SITES = 1 << 20, HIGHEST_CPU = 8191, LINES_PER_PROGRESS = 4096 };

static bool starts_with(const struct mt_lines *lines, const char *word)
{
    return strncasecmp(lines->rest, word, strlen(word)) == 0;
}

static int32_t read_cpu(struct mt_lines *lines)
{
    if (!starts_with(lines, "-1"))
        return (int32_t)mt_lines_number(lines, 10, HIGHEST_CPU, "a CPU's number, below 8192");
    mt_lines_field(lines);
    return -1;
}

static uint64_t read_time(struct mt_lines *lines)
{
    const char *field = mt_lines_field(lines), *at = field ? field : "";
    uint64_t ns = 0, unit = 1000000000;
    for (; *at >= '0' && *at <= '9'; at++)
        ns = ns * 10 + (uint64_t)(*at - '0') * unit;
    for (at += *at == '.'; *at >= '0' && *at <= '9'; at++)
        ns += (uint64_t)(*at - '0') * (unit /= 10);
    if (!field || *at)
        mt_lines_expected(lines, "a time in seconds", field);
    return ns;
}

static struct mt_trace_site *site_at(struct mt_trace *trace, struct mt_lines *lines, uint64_t ip)
{
    size_t known = trace->sites.count;
    struct mt_trace_site *site = mt_checked(mt_table_get(&trace->sites, &ip));
    if (trace->sites.count > known)
        *site = (struct mt_trace_site){.key = ip, .pc = ip, .offset = ip, .pattern = MT_PATTERNS};
    if (trace->sites.count > MOST_SITES)
        mt_lines_expected(lines, "at most 1048576 different instructions", "another");
    return site;
}

static void read_access(struct mt_scan *scan, struct mt_lines *lines, uint64_t *last_sample)
{
    struct mt_access *access = &scan->access;
    uint64_t ip = mt_lines_number(lines, 16, UINT64_MAX, "an instruction's address");
    access->address = mt_lines_number(lines, 16, UINT64_MAX, "a data address");
    access->cpu = read_cpu(lines);
    access->time_ns = read_time(lines);
    uint64_t sample = mt_lines_number(lines, 10, UINT64_MAX, "a sample's number");
    /* The module is of no use: classes and functions are listed by address alone. */
    mt_lines_field(lines);
    if (*lines->rest)
        mt_lines_expected(lines, "the end of the line", lines->rest);
    access->site = site_at(scan->trace, lines, ip);
    access->opens_sample = sample != *last_sample;
    *last_sample = sample;
    if (!lines->problem)
        mt_scan_deliver(scan);
}

void mt_memgaze_scan(struct mt_scan *scan)
{
    struct mt_trace *trace = scan->trace;
    struct mt_lines lines;
    uint64_t last_sample = 0;
    bool in_modules = false;
    rewind(trace->file);
    mt_lines_open(&lines, trace->file, trace->path);
    while (mt_lines_next(&lines)) {
        if (lines.number % LINES_PER_PROGRESS == 0)
            mt_progress(scan->task, (size_t)ftello(trace->file), trace->size);
        if (starts_with(&lines, "DSO:") || starts_with(&lines, "TRACE:"))
            in_modules = starts_with(&lines, "DSO:");
        else if (!in_modules)
            read_access(scan, &lines, &last_sample);
    }
    if (in_modules)
        mt_lines_expected(&lines, "a line that starts with TRACE:", "the end of the file");
    trace->problem = mt_lines_close(&lines);
}
