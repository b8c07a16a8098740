#include "tools/trace/trace.h"

#include "profile/codec.h"
#include "tools/cli/cli.h"
#include "tools/cli/progress.h"
#include "tools/trace/readers.h"

#include <stdlib.h>
#include <string.h>

static const char *foreign_kind(const char *start)
{
    static const struct {
        const char *magic, *text;
    } kinds[] = {
        {MT_FILE_MAGIC, "is a profile, not a trace: save one with memtrace run --save-trace"},
        {"PERFILE2", "is a perf recording: convert it with memgaze-xtrace first"},
        {"\x1f\x8b", "is compressed: unpack it with gunzip first"},
        {"\xfd"
         "7zXZ",
         "is compressed: unpack it with unxz first"},
    };
    for (size_t i = 0; i < MT_LENGTH(kinds); i++)
        if (strncmp(start, kinds[i].magic, strlen(kinds[i].magic)) == 0)
            return kinds[i].text;
    return NULL;
}

bool mt_trace_open(struct mt_trace *trace, FILE *file, const char *path)
{
    *trace = (struct mt_trace){.file = file,
                               .path = mt_sprintf("%s", path),
                               .sites = MT_TABLE_OF(struct mt_trace_site, pc, 0)};
    mt_profile_init(&trace->catalogue);
    if (fseeko(file, 0, SEEK_END) != 0) {
        trace->problem = mt_sprintf("%s is a pipe, but a trace is read several times", path);
        return false;
    }
    trace->size = (uint64_t)ftello(file);
    rewind(file);
    char start[sizeof MT_TRACE_MAGIC + 1] = {0};
    trace->ours = fread(start, 1, sizeof MT_TRACE_MAGIC, file) == sizeof MT_TRACE_MAGIC &&
                  strcmp(start, MT_TRACE_MAGIC) == 0;
    if (trace->ours)
        mt_saved_index(trace);
    else if (foreign_kind(start))
        trace->problem = mt_sprintf("%s %s", path, foreign_kind(start));
    return !trace->problem;
}

void mt_trace_close(struct mt_trace *trace)
{
    fclose(trace->file);
    free(trace->path);
    free(trace->problem);
    mt_profile_free(&trace->catalogue);
    mt_texts_free(&trace->functions);
    mt_table_free(&trace->sites);
    mt_buffer_free(&trace->objects);
    mt_buffer_free(&trace->runs[false]);
    mt_buffer_free(&trace->runs[true]);
}

bool mt_trace_scan(struct mt_trace *trace, const char *task, mt_access_visitor *visit,
                   void *context)
{
    struct mt_scan scan = {trace, task, visit, context, {.opens_thread = true}};
    if (trace->ours)
        mt_saved_scan(&scan);
    else
        mt_memgaze_scan(&scan);
    mt_progress_end();
    return !trace->problem;
}

static void survey(const struct mt_access *access, void *context)
{
    struct mt_trace *trace = context;
    struct mt_steps *steps = &access->site->steps;
    trace->accesses++;
    trace->samples += access->opens_sample;
    trace->threads += access->opens_thread;
    access->site->accesses++;
    if (steps->last_sample == access->sample && !trace->singles)
        mt_steps_count(&steps->counts, &steps->recent,
                       (int64_t)(access->address - steps->last_address));
    steps->last_sample = access->sample;
    steps->last_address = access->address;
}

bool mt_trace_survey(struct mt_trace *trace)
{
    return mt_trace_scan(trace, "Reading the trace", survey, trace);
}

double mt_trace_ratio(const struct mt_trace *trace, int64_t period)
{
    if (trace->ours && trace->singles)
        return 0;
    if (trace->ours && period < 0) {
        period = trace->header.period;
        if (period && trace->end.sampled && trace->end.accesses > 0)
            return MT_MAX(trace->end.accesses / (double)trace->end.sampled, 1);
    }
    if (period == 0)
        return 1;
    if (period < 0 || trace->samples < 2)
        return 0;
    double accesses = 0;
    for (size_t i = 0; i < trace->sites.count; i++) {
        const struct mt_trace_site *site = mt_trace_site(trace, i);
        accesses += (double)site->accesses * (1.0 + site->implied);
    }
    return MT_MAX((double)(trace->samples - 1) * (double)period / accesses, 1);
}
