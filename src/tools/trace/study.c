#include "tools/trace/study.h"

#include "tools/cli/bundle.h"
#include "tools/cli/cli.h"
#include "tools/cli/progress.h"
#include "tools/trace/binanlys.h"
#include "tools/trace/find.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct module {
    mt_text path;
    struct mt_program program;
};

const struct mt_program *mt_study_program(struct mt_study *study, mt_text module)
{
    struct module *known = mt_checked(mt_table_get(&study->programs, &module));
    if (!known->program.binary) {
        struct mt_binary *binary = mt_view_binary(study->view, module);
        if (mt_binary_state(binary) >= MT_BINARY_MISSING)
            mt_remark("%s", mt_binary_problem(binary));
        mt_program_open(&known->program, binary);
    }
    return &known->program;
}

static void describe_from_code(struct mt_study *study, struct mt_trace_site *site)
{
    const struct mt_operand *operand =
        mt_program_operand(mt_study_program(study, site->module), site->offset);
    const struct mt_place *place = mt_view_place(study->view, site->module, site->offset);
    site->function = mt_texts_add(&study->trace.functions, place->function);
    if (site->flags & MT_SITE_FIXED || (operand && operand->fixed)) {
        site->flags |= MT_SITE_FIXED;
        site->pattern = MT_PATTERN_CONSTANT;
    } else if (operand) {
        site->pattern = operand->pattern;
        site->stride = operand->stride;
    }
}

/* Returns whether there was a file to read. */
static bool read_companion(struct mt_trace *trace, const char *given, const char *ending,
                           char *(*read)(struct mt_trace *, FILE *, const char *))
{
    char *path = given ? mt_sprintf("%s", given) : mt_with_ending(trace->path, ending);
    FILE *file = fopen(path, "re");
    if (!file && (given || errno != ENOENT))
        mt_fail("cannot read %s: %s", path, strerror(errno));
    char *problem = file ? read(trace, file, path) : NULL;
    if (problem)
        mt_fail("%s", problem);
    if (file)
        fclose(file);
    free(path);
    return file != NULL;
}

static uint64_t unclassed_accesses(const struct mt_trace *trace)
{
    uint64_t count = 0;
    for (size_t i = 0; i < trace->sites.count; i++)
        if (mt_trace_site(trace, i)->pattern == MT_PATTERNS)
            count += mt_trace_site(trace, i)->accesses;
    return count;
}

static void describe_from_companions(struct mt_study *study, const struct mt_study_options *options)
{
    struct mt_trace *trace = &study->trace;
    bool classed = read_companion(trace, options->binanlys, ".binanlys", mt_binanlys_read);
    read_companion(trace, options->hpcstruct, ".hpcstruct", mt_hpcstruct_read);
    study->corrected = options->correct || !classed;
    if (!classed)
        mt_remark("%s has no .binanlys file beside it, so classes come from the trace alone",
                  trace->path);
    else if (!options->correct && unclassed_accesses(trace) > trace->accesses / 2)
        mt_remark("most accesses of %s have no class: is the .binanlys file that of another "
                  "program? --correct takes classes from the trace",
                  trace->path);
}

static void class_sites(struct mt_study *study)
{
    struct mt_trace *trace = &study->trace;
    for (size_t i = 0; i < trace->sites.count; i++) {
        struct mt_trace_site *site = mt_trace_site(trace, i);
        mt_progress("Classing accesses", i, trace->sites.count);
        if (!site->accesses)
            continue;
        if (trace->ours)
            describe_from_code(study, site);
        struct mt_trace_site corrected = *site;
        enum mt_site_verdict verdict = mt_site_correct(&corrected);
        study->verdicts[verdict]++;
        if (study->corrected || verdict == MT_VERDICT_CONFIRMED)
            *site = corrected;
    }
    mt_progress_end();
}

static void mention_gaps(const struct mt_trace *trace)
{
    if (trace->ours && !trace->ended)
        mt_remark("%s is cut short, as when its process is killed; what it holds is used",
                  trace->path);
    else if (trace->ours && !trace->singles && trace->accesses < trace->end.sampled)
        mt_remark(
            "%s stopped at its size limit, and holds only the first %.3g%% of the run's samples",
            trace->path, 100 * (double)trace->accesses / (double)trace->end.sampled);
}

void mt_study_open(struct mt_study *study, const char *path, const struct mt_study_options *options)
{
    *study =
        (struct mt_study){.programs = MT_TABLE_OF(struct module, program, 0), .corrected = true};
    struct mt_trace *trace = &study->trace;
    FILE *file = fopen(path, "re");
    if (!file)
        mt_fail("cannot read %s: %s", path, strerror(errno));
    bool readable = mt_trace_open(trace, file, path);
    trace->singles |= options->prefer_singles && trace->runs[true].size;
    if (readable && options->only_ours && !trace->ours)
        mt_fail("%s is not a trace that memtrace run saved", path);
    if (!readable || !mt_trace_survey(trace))
        mt_fail("%s", trace->problem);
    mention_gaps(trace);
    study->view = mt_view_open(&trace->catalogue,
                               &(struct mt_symbols_options){.search_path = options->search_path,
                                                            .bundle = mt_bundle_root(path)});
    if (!trace->ours && trace->accesses)
        describe_from_companions(study, options);
    class_sites(study);
}

void mt_study_close(struct mt_study *study)
{
    for (size_t i = 0; i < study->programs.count; i++)
        mt_program_close(&((struct module *)mt_table_at(&study->programs, i))->program);
    mt_table_free(&study->programs);
    mt_view_close(study->view);
    mt_trace_close(&study->trace);
}

void mt_study_scan(struct mt_study *study, const char *task, mt_access_visitor *visit,
                   void *context)
{
    if (!mt_trace_scan(&study->trace, task, visit, context))
        mt_fail("%s", study->trace.problem);
}

const char *mt_study_object_name(const struct mt_study *study, uint32_t number)
{
    const struct mt_trace_object *object = mt_trace_object(&study->trace, number);
    if (object && object->shape.element_size)
        return mt_view_name(study->view, "%s", mt_trace_text(&study->trace, object->text));
    const struct mt_entry *entry = object ? mt_view_object(study->view, object->text) : NULL;
    return entry ? entry->name : NULL;
}
