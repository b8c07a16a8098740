/* `memtrace export --memgaze`: each rank's saved trace as MemGaze's .trace, .callpath and
 * .binanlys.
 */
#include "profile/paths.h"
#include "tools/cli/cli.h"
#include "tools/cli/quote.h"
#include "tools/trace/binanlys.h"
#include "tools/trace/find.h"
#include "tools/trace/study.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A function's commonest call path, among the job's PC samples. */
struct usual_path {
    const char *function; /* from mt_view_name */
    const struct mt_frame_row *frame;
};

struct conversion {
    struct mt_view *job; /* NULL if its data file is not beside the traces */
    struct mt_table usual_paths;

    /* Of the current trace. */
    struct mt_study study;
    struct mt_table modules;
    FILE *accesses, *paths;
    struct mt_access latest;
};

static void find_usual_paths(struct conversion *conversion, const char *search_path)
{
    const struct mt_trace *trace = &conversion->study.trace;
    char *name =
        mt_sprintf("memtrace.%s.data", mt_trace_text(trace, mt_profile_job(&trace->catalogue)->id));
    char *path = mt_beside(trace->path, name);
    struct mt_view *job = conversion->job =
        access(path, R_OK) == 0 ? mt_view_load(path, search_path) : NULL;
    free(path);
    free(name);
    if (!job)
        return;
    MT_EACH_ROW(row, job->profile, frame) {
        const char *function =
            mt_view_name(job, "%s", mt_view_place(job, row->module, row->offset)->function);
        struct usual_path *usual = mt_checked(mt_table_get(&conversion->usual_paths, &function));
        if (!usual->frame || row->samples > usual->frame->samples)
            usual->frame = row;
    }
}

static void put_frame(struct conversion *conversion, const char *function)
{
    fputs("CG-LBR :*: ", conversion->paths);
    mt_put_text(conversion->paths, function);
    fprintf(conversion->paths, " :*: %" PRIu64 "\n", conversion->latest.sample);
}

/* MemGaze's path is that at the end of the sample. */
static void end_sample(struct conversion *conversion)
{
    struct mt_view *job = conversion->job;
    if (!conversion->latest.site)
        return;
    const char *function =
        mt_texts_get(&conversion->study.trace.functions, conversion->latest.site->function);
    put_frame(conversion, function);
    if (!job)
        return;
    function = mt_view_name(job, "%s", function);
    const struct usual_path *usual = mt_table_find(&conversion->usual_paths, &function);
    const struct mt_frame_row *frames[MT_DEEPEST_PATH];
    size_t count = usual ? mt_path_frames(job->profile, usual->frame, frames) : 0;
    for (size_t i = 1; i < count && frames[i]->module; i++)
        put_frame(conversion, mt_view_place(job, frames[i]->module, frames[i]->offset)->function);
}

/* MemGaze knows an instruction by one number. In the executable that is its offset, as for
 * `memtrace inst`; elsewhere, offsets would clash. */
static uint64_t ip_of(const struct mt_trace *trace, const struct mt_trace_site *site)
{
    return site->module == mt_profile_job(&trace->catalogue)->executable ? site->offset : site->pc;
}

static uint32_t module_number(struct conversion *conversion, mt_text module)
{
    return mt_table_index(&conversion->modules,
                          mt_checked(mt_table_get(&conversion->modules, &module)));
}

static void put_access(const struct mt_access *access, void *context)
{
    struct conversion *conversion = context;
    if (access->opens_sample)
        end_sample(conversion);
    conversion->latest = *access;
    fprintf(conversion->accesses,
            "0x%" PRIx64 " 0x%" PRIx64 " %d %" PRIu64 ".%09" PRIu64 " %" PRIu64 " %u\n",
            ip_of(&conversion->study.trace, access->site), access->address, access->cpu,
            access->time_ns / 1000000000, access->time_ns % 1000000000, access->sample,
            module_number(conversion, access->site->module));
}

static void put_modules(struct conversion *conversion)
{
    const struct mt_trace *trace = &conversion->study.trace;
    fputs("DSO: <name> <id>\n", conversion->accesses);
    for (size_t i = 0; i < trace->sites.count; i++) {
        mt_text module = mt_trace_site(trace, i)->module;
        uint32_t known = conversion->modules.count;
        if (module_number(conversion, module) < known)
            continue;
        for (const char *at = module ? mt_trace_text(trace, module) : "[unknown]"; *at; at++)
            putc(isspace((unsigned char)*at) ? '_' : *at, conversion->accesses);
        fprintf(conversion->accesses, " %u\n", known);
    }
    fputs("TRACE: <IP> <Addrs> <CPU> <time> <sampleID> <DSO_id>\n", conversion->accesses);
}

/* Of an instruction's two operands, the one that moves is listed last, and so prevails. */
static void write_classes(struct mt_study *input, const char *path)
{
    const struct mt_trace *trace = &input->trace;
    FILE *stream = mt_open_output(path);
    for (int moving = 0; moving < 2; moving++)
        for (size_t i = 0; i < trace->sites.count; i++) {
            const struct mt_trace_site *site = mt_trace_site(trace, i);
            if (site->pattern == MT_PATTERNS || moving != (site->pattern != MT_PATTERN_CONSTANT))
                continue;
            struct mt_operand operand = {site->offset, site->pattern, .scale = 1,
                                         .load = site->flags & MT_SITE_LOADS};
            mt_binanlys_put(stream, ip_of(trace, site), &operand,
                            mt_texts_get(&trace->functions, site->function));
        }
    mt_close_output(stream, path);
}

/* MemGaze's files do not hold the sample ratio, so name the period that gives it. */
static void announce(const struct mt_trace *trace, const char *path)
{
    double accesses = mt_trace_ratio(trace, -1) * (double)trace->accesses;
    if (accesses > 0 && trace->header.period == 0)
        mt_remark("wrote %s; analyse it with -p 0", path);
    else if (accesses > 0 && trace->samples > 1)
        mt_remark("wrote %s; analyse it with -p %.0f", path,
                  accesses / (double)(trace->samples - 1));
    else
        mt_remark("wrote %s", path);
}

static void write_files(struct conversion *conversion, const char *folder)
{
    const struct mt_trace *trace = &conversion->study.trace;
    const char *program = mt_trace_text(trace, mt_profile_job(&trace->catalogue)->executable);
    char *path =
        mt_sprintf("%s/%s.%" PRIu64 ".trace", folder, mt_base_name(program), trace->header.rank);
    char *paths = mt_with_ending(path, ".callpath"), *classes = mt_with_ending(path, ".binanlys");
    conversion->accesses = mt_open_output(path);
    conversion->paths = mt_open_output(paths);
    conversion->latest.site = NULL;
    put_modules(conversion);
    mt_study_scan(&conversion->study, "Writing accesses", put_access, conversion);
    end_sample(conversion);
    mt_close_output(conversion->accesses, path);
    mt_close_output(conversion->paths, paths);
    write_classes(&conversion->study, classes);
    mt_table_free(&conversion->modules);

    announce(trace, path);
    free(classes);
    free(paths);
    free(path);
}

static char *make_folder(const struct mt_trace *trace, const char *output)
{
    const char *job = mt_base_name(mt_trace_text(trace, mt_profile_job(&trace->catalogue)->id));
    char *folder = output ? mt_sprintf("%s", output) : mt_sprintf("memgaze-%s", job);
    int error = mt_make_folder(folder);
    if (error)
        mt_fail("cannot make the folder %s: %s", folder, strerror(error));
    return folder;
}

static int run(const char *input, const char *output, const char *search_path)
{
    size_t count;
    struct mt_trace_file *files = mt_find_traces(input, &count);
    struct conversion conversion = {
        .usual_paths = MT_TABLE_OF(struct usual_path, frame, 0),
        .modules = {.row_size = sizeof(mt_text), .key_size = sizeof(mt_text)}};
    for (size_t i = 0; i < count; i++) {
        mt_study_open(&conversion.study, files[i].path,
                      &(struct mt_study_options){search_path, .only_ours = true});
        if (i == 0)
            find_usual_paths(&conversion, search_path);
        char *folder = make_folder(&conversion.study.trace, output);
        write_files(&conversion, folder);
        free(folder);
        mt_study_close(&conversion.study);
    }
    if (conversion.job)
        mt_view_unload(conversion.job);
    mt_table_free(&conversion.usual_paths);
    mt_free_traces(files, count);
    return MT_EXIT_OK;
}

MT_EXPORTER(memgaze) = {"memgaze", "saved traces, as MemGaze's .trace, .callpath and .binanlys",
                        run};
