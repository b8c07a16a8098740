/* Saved traces as a folder that MemAxes opens. Its branches read two layouts: `--mitos` writes that
 * of Mitos, and `--memaxes` the older one of LLNL's main branch. */
#include "compat/mitos/names.h"
#include "profile/level.h"
#include "tools/cli/cli.h"
#include "tools/export/mitos/folder.h"
#include "tools/export/mitos/predict.h"
#include "tools/export/mitos/topology.h"
#include "tools/trace/find.h"
#include "tools/trace/study.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

/* MemAxes holds every row in memory. */
enum { MOST_ROWS = 1000000 };

static const char TITLES[] = "source,line,instruction,bytes,ip,variable,buffer_size,dims,xidx,yidx,"
                             "zidx,pid,tid,time,addr,cpu,latency,data_src,level,hit_type,op_type,"
                             "rank,predicted\n";

/* The main branch takes all but `source`, `variable` and `dataSource` for numbers. */
static const char MAIN_BRANCH_TITLES[] =
    "source,line,variable,xidx,yidx,zidx,time,cpu,latency,dataSource,rank,predicted\n";

struct mitos_conversion {
    bool for_main_branch;
    struct mt_table cpus; /* the int64_t numbers of those in the rows */
    char *folder, *path, *host;
    FILE *stream;
    struct mt_texts copied;
    uint64_t random, offered, rows, predicted;

    /* Of the current trace. */
    struct mt_study study;
    struct mt_rank_row rank;
    struct mt_caches caches;
    struct mt_meter meter;
    double kept_share;
    char **site_fields, **object_fields; /* made when first needed */
};

static char *describe_site(struct mitos_conversion *conversion, const struct mt_trace_site *site)
{
    struct mt_view *view = conversion->study.view;
    const struct mt_frame *frame = &mt_view_place(view, site->module, site->offset)->frame;
    const char *mnemonic =
        mt_program_mnemonic(mt_study_program(&conversion->study, site->module), site->offset);
    char *source = frame->file ? mt_mitos_source_name(frame->file) : NULL;
    mt_text known = mt_texts_count(&conversion->copied);
    if (source && mt_texts_add(&conversion->copied, source) > known)
        mt_mitos_copy_source(conversion->folder, view->symbols, frame->file);
    char *fields =
        conversion->for_main_branch
            ? mt_sprintf("%s,%u", source ? source : "??", frame->line)
            : mt_sprintf("%s,%s,%s,%s,%" PRIu64, source ? source : "??",
                         source ? mt_view_name(view, "%u", frame->line) : "??",
                         mnemonic ? mnemonic : "??",
                         site->size ? mt_view_name(view, "%u", site->size) : "??", site->pc);
    free(source);
    return fields;
}

static void put_data(struct mitos_conversion *conversion, const struct mt_access *access)
{
    const struct mt_trace_object *object =
        mt_trace_object(&conversion->study.trace, access->object);
    bool is_array = object && object->shape.element_size;
    size_t indices[MT_INDICES] = {0};
    char **name = &conversion->object_fields[access->object];
    if (!*name) {
        const char *given = mt_study_object_name(&conversion->study, access->object);
        *name = mt_mitos_field(given ? given : "??");
    }
    if (is_array)
        mt_shape_index(&object->shape, access->address, indices);
    fprintf(conversion->stream, ",%s", *name);
    if (!conversion->for_main_branch)
        fprintf(conversion->stream, ",%" PRIu64 ",%" PRIu64,
                is_array ? object->shape.element_size : 0, is_array ? object->shape.dimensions : 1);
    fprintf(conversion->stream, ",%zu,%zu,%zu", indices[0], indices[1], indices[2]);
}

/* The data source codes of Intel's PEBS, which the main branch reads in hexadecimal. It draws
 * nothing for 0. */
static unsigned pebs_code(uint64_t data_source)
{
    static const uint8_t codes[] = {
        [MT_LEVEL_L1] = 0x1,         [MT_LEVEL_FILL_BUFFER] = 0x2, [MT_LEVEL_L2] = 0x3,
        [MT_LEVEL_L3] = 0x4,         [MT_LEVEL_OTHER_CACHE] = 0x5, [MT_LEVEL_REMOTE_CACHE] = 0x8,
        [MT_LEVEL_L4] = 0xa,         [MT_LEVEL_LOCAL_RAM] = 0xa,   [MT_LEVEL_EXTENSION] = 0xb,
        [MT_LEVEL_REMOTE_RAM] = 0xb, [MT_LEVEL_UNCACHED] = 0xf};
    size_t level = mt_level_of(data_source);
    return level < MT_LENGTH(codes) ? codes[level] : 0;
}

static void put_row(struct mitos_conversion *conversion, const struct mt_access *access,
                    uint64_t data_source, uint64_t latency)
{
    char **site = &conversion->site_fields[access->site->key];
    if (!*site)
        *site = describe_site(conversion, access->site);
    fputs(*site, conversion->stream);
    put_data(conversion, access);
    union perf_mem_data_src source = {.val = data_source};
    bool predicted = data_source && !access->data_source;
    conversion->rows++;
    conversion->predicted += predicted;
    if (conversion->for_main_branch) {
        mt_checked(mt_table_get(&conversion->cpus, &(int64_t){access->cpu}));
        fprintf(conversion->stream, ",%" PRIu64 ",%d,%" PRIu64 ",%x,%" PRIu64 ",%d\n",
                access->time_ns, access->cpu, latency, pebs_code(data_source),
                conversion->rank.rank, predicted);
        return;
    }
    fprintf(conversion->stream,
            ",%" PRIu64 ",%u,%" PRIu64 ",%" PRIu64 ",%d,%" PRIu64 ",%" PRIu64 ",%s,%s,%s,%" PRIu64
            ",%d\n",
            conversion->rank.pid, access->tid, access->time_ns, access->address, access->cpu,
            latency, data_source, mt_mitos_level_name(data_source), mt_mitos_hit_name(data_source),
            source.mem_op & PERF_MEM_OP_LOAD    ? "Load"
            : source.mem_op & PERF_MEM_OP_STORE ? "Store"
                                                : "Not Available",
            conversion->rank.rank, predicted);
}

static void add_access(const struct mt_access *access, void *context)
{
    struct mitos_conversion *conversion = context;
    const struct mt_trace *trace = &conversion->study.trace;
    struct mt_reading reading = {0};
    if (!trace->singles)
        reading = mt_meter_read(&conversion->meter, access);
    if (mt_random_unit(&conversion->random) >= conversion->kept_share)
        return;
    if (access->data_source || !access->address) {
        put_row(conversion, access, access->data_source, access->latency);
        return;
    }
    bool whole = !trace->singles && trace->header.period == 0 && !conversion->meter.overflowed;
    struct mt_prediction guess =
        mt_predict(&conversion->caches, access->site, reading, whole, &conversion->random);
    put_row(conversion, access, guess.data_source, guess.latency);
}

/* The samples get their name last, so that a folder which has them is complete. */
static void begin(struct mitos_conversion *conversion, const char *output)
{
    const struct mt_profile *catalogue = &conversion->study.trace.catalogue;
    conversion->folder =
        output ? mt_sprintf("%s", output)
               : mt_sprintf("%s_%" PRIu64, conversion->for_main_branch ? "memaxes" : "mitos",
                            mt_profile_job(catalogue)->started / 1000000000);
    conversion->host = mt_sprintf("%s", mt_profile_string(catalogue, conversion->rank.host));
    conversion->path = mt_sprintf("%s/data/samples.%s.part", conversion->folder,
                                  conversion->for_main_branch ? "out" : "csv");
    conversion->stream = mt_mitos_create(conversion->path);
    fputs(conversion->for_main_branch ? MAIN_BRANCH_TITLES : TITLES, conversion->stream);
}

static void free_all(char **fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(fields[i]);
    free(fields);
}

static void add_trace(struct mitos_conversion *conversion, double most_rows)
{
    const struct mt_trace *trace = &conversion->study.trace;
    conversion->caches = mt_profile_caches(&trace->catalogue);
    conversion->meter = (struct mt_meter){0};
    conversion->kept_share = most_rows / (double)MT_MAX(trace->accesses, 1);
    conversion->offered += trace->accesses;
    conversion->site_fields = mt_allocate(trace->sites.count, sizeof(char *));
    conversion->object_fields = mt_allocate(mt_trace_object_count(trace) + 1, sizeof(char *));
    mt_study_scan(&conversion->study, "Writing samples", add_access, conversion);
    free_all(conversion->site_fields, trace->sites.count);
    free_all(conversion->object_fields, mt_trace_object_count(trace) + 1);
    mt_meter_free(&conversion->meter);
}

static void finish(struct mitos_conversion *conversion)
{
    char *sources = mt_sprintf("%s/src", conversion->folder),
         *final = mt_with_ending(conversion->path, "");
    mt_close_output(conversion->stream, conversion->path);
    if (conversion->for_main_branch)
        mt_memaxes_write_topology(conversion->folder, conversion->host, &conversion->caches,
                                  (const int64_t *)conversion->cpus.rows, conversion->cpus.count);
    else
        mt_mitos_write_topology(conversion->folder, conversion->host);
    if (mt_make_folder(sources) != 0 || rename(conversion->path, final) != 0)
        mt_fail("cannot write in %s: %s", conversion->folder, strerror(errno));
    mt_remark("wrote %s, with %" PRIu64 " of %" PRIu64 " samples%s", conversion->folder,
              conversion->rows, conversion->offered,
              conversion->predicted ? "; their levels and latencies are predicted, not measured"
                                    : "");
    mt_texts_free(&conversion->copied);
    mt_table_free(&conversion->cpus);
    free(final);
    free(sources);
    free(conversion->path);
    free(conversion->host);
    free(conversion->folder);
}

static int convert(const char *input, const char *output, const char *search_path,
                   bool for_main_branch)
{
    size_t count;
    struct mt_trace_file *files = mt_find_traces(input, &count);
    struct mitos_conversion conversion = {
        .for_main_branch = for_main_branch,
        .cpus = {.row_size = sizeof(int64_t), .key_size = sizeof(int64_t)}};
    for (size_t i = 0; i < count; i++) {
        mt_study_open(
            &conversion.study, files[i].path,
            &(struct mt_study_options){search_path, .only_ours = true, .prefer_singles = true});
        const struct mt_profile *catalogue = &conversion.study.trace.catalogue;
        if (MT_ROW_COUNT(catalogue, rank))
            conversion.rank = *MT_ROWS(catalogue, rank);
        if (i == 0)
            begin(&conversion, output);
        add_trace(&conversion, MOST_ROWS / (double)count);
        mt_study_close(&conversion.study);
    }
    finish(&conversion);
    mt_free_traces(files, count);
    return MT_EXIT_OK;
}

static int run_mitos(const char *input, const char *output, const char *search_path)
{
    return convert(input, output, search_path, false);
}

static int run_memaxes(const char *input, const char *output, const char *search_path)
{
    return convert(input, output, search_path, true);
}

MT_EXPORTER(mitos) = {"mitos", "a saved trace, as the folder that Mitos writes", run_mitos};
MT_EXPORTER(memaxes) = {"memaxes", "a saved trace, as a folder for the releases of MemAxes",
                        run_memaxes};
