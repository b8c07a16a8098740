/* The readers of our traces and of MemGaze's files, and the analysis of whatever they accept. */
#include "tools/analyze/results.h"
#include "tools/cli/cli.h"
#include "tools/export/mitos/predict.h"
#include "tools/trace/binanlys.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct input {
    const uint8_t *at, *end;
};

/* Opens what precedes the next form feed, or with `whole` all the rest. */
static FILE *next_file(struct input *input, bool whole)
{
    const uint8_t *start = input->at;
    const uint8_t *feed = whole ? NULL : memchr(start, '\f', (size_t)(input->end - start));
    input->at = feed ? feed + 1 : input->end;
    return mt_checked(fmemopen((void *)start, (size_t)((feed ? feed : input->end) - start), "r"));
}

static void read_companion(struct mt_trace *trace, struct input *input,
                           char *(*read)(struct mt_trace *, FILE *, const char *))
{
    FILE *file = next_file(input, false);
    free(read(trace, file, "companion"));
    fclose(file);
}

static void describe(const struct mt_access *access, void *context)
{
    const struct mt_trace *trace = context;
    const struct mt_trace_object *object = mt_trace_object(trace, access->object);
    struct mt_caches caches = mt_profile_caches(&trace->catalogue);
    size_t indices[MT_INDICES];
    if (object && object->shape.element_size)
        mt_shape_index(&object->shape, access->address, indices);
    mt_predict(&caches, access->site, (struct mt_reading){0}, false, &(uint64_t){access->address});
}

static void analyze(struct mt_study *study, uint8_t choice)
{
    struct mt_trace *trace = &study->trace;
    struct mt_analysis analysis;
    struct mt_analysis_options options = {.period = choice % 2 ? 100 : -1,
                                          .function = choice / 2 % 2,
                                          .last = UINT64_MAX,
                                          .narrowest = 64};
    for (size_t i = 0; i < trace->sites.count && choice / 4 % 2; i++)
        mt_site_correct(mt_trace_site(trace, i));
    study->view = mt_view_open(&trace->catalogue, NULL);
    mt_study_scan(study, "", describe, trace);
    mt_analyze(&analysis, study, &options);
    assert(options.function ||
           analysis.total.accesses + analysis.total.constants >= trace->accesses);
    json_t *results = mt_analysis_results(&analysis);
    mt_results_print(stdout, results, 5);
    json_decref(results);
    mt_analysis_free(&analysis);
    mt_view_close(study->view);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input input = {bytes, bytes + size};
    struct mt_study study = {0};
    bool binary = size && *bytes == (uint8_t)*MT_TRACE_MAGIC;
    if (mt_trace_open(&study.trace, next_file(&input, binary), "trace") &&
        mt_trace_survey(&study.trace)) {
        read_companion(&study.trace, &input, mt_binanlys_read);
        read_companion(&study.trace, &input, mt_hpcstruct_read);
        analyze(&study, (uint8_t)size);
    }
    mt_trace_close(&study.trace);
    return 0;
}
