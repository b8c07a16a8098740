/* The job's timeline and its event trace, in the JSON trace format that ui.perfetto.dev opens. Each
 * rank is a process. Events name no thread, so calls that overlap are dealt to further tracks. */
#include "base/file.h"
#include "base/pages.h"
#include "profile/events.h"
#include "tools/cli/cli.h"
#include "tools/cli/quote.h"
#include "tools/time/tracks.h"
#include "tools/view/spot.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TRACKS = 1024, MOST_IDS = 1 << 16 };

struct trace {
    const struct mt_event *events;
    size_t count;
    bool swapped;
};

/* A call site as an event knows it. */
struct site {
    int32_t id, caller;
    const struct mt_mpi_site_row *row;
    bool ambiguous; /* two modules have a call at this offset */
    char *json;     /* its text, once it has been needed */
};

struct timeline {
    FILE *stream;
    struct mt_view *view; /* NULL for a trace without its data file */
    struct mt_table sites;
    double origin_s;
    int32_t rank;
    size_t track_count;
    double track_ends[MOST_TRACKS];
};

static struct mt_event event_at(const struct trace *trace, size_t index)
{
    struct mt_event event = trace->events[index];
    if (trace->swapped)
        mt_event_swap(&event);
    return event;
}

static bool is_time(double seconds)
{
    return seconds == 0 || (fabs(seconds) > 1e-15 && fabs(seconds) < 1e10);
}

static bool is_plausible(const struct trace *trace)
{
    for (size_t i = 0; i < trace->count; i++) {
        struct mt_event event = event_at(trace, i);
        if (!is_time(event.begin_s) || !is_time(event.end_s) || event.rank < 0 || event.id < 0 ||
            event.id >= MOST_IDS || (event.is_io != 0 && event.is_io != 1))
            return false;
    }
    return true;
}

static struct trace open_trace(const char *path)
{
    size_t size = 0;
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size == 0)
        mt_fail("%s is empty", path);
    struct trace trace = {.events = mt_file_map(path, &size)};
    if (!trace.events)
        mt_fail("cannot read %s: %s", path, strerror(errno));
    trace.count = size / sizeof *trace.events;
    trace.swapped = !is_plausible(&trace);
    if (size % sizeof *trace.events || (trace.swapped && !is_plausible(&trace)))
        mt_fail("%s is cut short, or is not an event trace", path);
    return trace;
}

static int32_t id_of(const struct mt_profile *profile, mt_text routine)
{
    MT_EACH_ROW(name, profile, mpi_event_name)
        if (name->routine == routine)
            return (int32_t)name->id;
    return mt_classic_id(mt_profile_string(profile, routine));
}

static void index_sites(struct timeline *timeline)
{
    const struct mt_profile *profile = timeline->view->profile;
    MT_EACH_ROW(row, profile, mpi_site) {
        struct site key = {.id = id_of(profile, row->routine), .caller = (int32_t)row->offset};
        struct site *site = mt_checked(mt_table_get(&timeline->sites, &key));
        site->ambiguous |= site->row && site->row->module != row->module;
        site->row = row;
    }
}

static void put_site(struct timeline *timeline, const struct mt_event *event)
{
    struct site *site =
        mt_table_find(&timeline->sites, &(struct site){.id = event->id, .caller = event->caller});
    if (!site || site->ambiguous)
        return;
    if (!site->json) {
        struct mt_spot spot = mt_spot_at(timeline->view, site->row->module, site->row->offset - 1);
        json_t *text = mt_json_text(mt_spot_text(timeline->view, &spot));
        site->json = mt_checked(json_dumps(text, JSON_ENCODE_ANY));
        json_decref(text);
    }
    fprintf(timeline->stream, ",\"site\":%s", site->json);
}

static void put_name(const struct timeline *timeline, int32_t id)
{
    const struct mt_profile *profile = timeline->view ? timeline->view->profile : NULL;
    const struct mt_mpi_event_name_row *name =
        profile ? MT_PROFILE_FIND(profile, mpi_event_name, .id = (uint64_t)id) : NULL;
    if (id < MT_CLASSIC_ROUTINES)
        fprintf(timeline->stream, "\"%s\"", mt_classic_routines[id]);
    else if (name)
        mt_put_json(timeline->stream, mt_json_text(mt_profile_string(profile, name->routine)));
    else
        fprintf(timeline->stream, "\"MPI routine %d\"", id);
}

static void begin_rank(struct timeline *timeline, int32_t rank)
{
    timeline->rank = rank;
    timeline->track_count = 0;
    fprintf(timeline->stream,
            "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%" PRId64
            ",\"args\":{\"name\":\"rank %d\"}},\n",
            rank + INT64_C(1), rank);
}

/* The first of the rank's tracks that is free when the event begins. */
static size_t take_track(struct timeline *timeline, const struct mt_event *event)
{
    size_t track = 0;
    while (track < timeline->track_count && timeline->track_ends[track] > event->begin_s)
        track++;
    track = MT_MIN(track, MOST_TRACKS - 1);
    timeline->track_count = MT_MAX(timeline->track_count, track + 1);
    timeline->track_ends[track] = event->end_s;
    return track;
}

static void put_argument(FILE *stream, const char *name, int64_t value)
{
    if (value >= 0)
        fprintf(stream, ",\"%s\":%" PRId64, name, value);
}

/* Process 0 is special to Perfetto, and it takes thread numbers to be unique in the whole trace. */
static void put_event(struct timeline *timeline, const struct mt_event *event)
{
    FILE *stream = timeline->stream;
    if (event->rank != timeline->rank)
        begin_rank(timeline, event->rank);
    int64_t process = event->rank + INT64_C(1);
    fputs("{\"ph\":\"X\",\"name\":", stream);
    put_name(timeline, event->id);
    fprintf(stream,
            ",\"pid\":%" PRId64 ",\"tid\":%" PRId64
            ",\"ts\":%.3f,\"dur\":%.3f,\"args\":{\"rank\":%d",
            process, process + ((int64_t)take_track(timeline, event) << 21),
            1e6 * (event->begin_s - timeline->origin_s),
            1e6 * MT_MAX(event->end_s - event->begin_s, 0), event->rank);
    put_argument(stream, "bytes", event->bytes);
    if (event->is_io) {
        put_argument(stream, "offset", event->file_offset);
    } else {
        put_argument(stream, "source", event->source);
        put_argument(stream, "destination", event->destination);
    }
    put_site(timeline, event);
    fputs("}}", stream);
}

static void put_timeline(struct timeline *timeline, const struct trace *traces, size_t count)
{
    timeline->origin_s = INFINITY;
    for (const struct trace *trace = traces; trace < traces + count; trace++)
        for (size_t i = 0; i < trace->count; i++)
            timeline->origin_s = fmin(timeline->origin_s, event_at(trace, i).begin_s);
    if (isinf(timeline->origin_s) && timeline->view)
        timeline->origin_s = mt_timeline_start_s(timeline->view);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", timeline->stream);
    bool has_tracks = timeline->view &&
                      mt_put_timeline_tracks(timeline->stream, timeline->view, timeline->origin_s);
    const char *separator = has_tracks ? ",\n" : "";
    for (const struct trace *trace = traces; trace < traces + count; trace++)
        for (size_t i = 0; i < trace->count; i++) {
            struct mt_event event = event_at(trace, i);
            fputs(separator, timeline->stream);
            put_event(timeline, &event);
            separator = ",\n";
        }
    fputs("\n]}\n", timeline->stream);
}

/* The folder that `input` is, or is in. Free the result. */
static char *folder_of(const char *input)
{
    struct stat status;
    if (stat(input, &status) == 0 && S_ISDIR(status.st_mode))
        return mt_sprintf("%s", input);
    return mt_sprintf("%.*s.", (int)(mt_base_name(input) - input), input);
}

/* Takes ownership of `path`. Returns whether the file exists. */
static bool add_trace(struct mt_buffer *traces, char *path)
{
    bool exists = access(path, F_OK) == 0;
    if (exists)
        *(struct trace *)mt_checked(mt_buffer_extend(traces, sizeof(struct trace))) =
            open_trace(path);
    free(path);
    return exists;
}

/* J.trc, or the J.RANK.trc of a job that was not gathered. */
static void find_traces(struct mt_buffer *traces, const char *folder,
                        const struct mt_profile *profile)
{
    const char *job = mt_profile_string(profile, mt_profile_job(profile)->id);
    if (add_trace(traces, mt_sprintf("%s/%s.trc", folder, job)))
        return;
    MT_EACH_ROW(rank, profile, rank)
        add_trace(traces, mt_sprintf("%s/%s.%" PRIu64 ".trc", folder, job, rank->rank));
    if (!traces->size && MT_ROW_COUNT(profile, time_slice))
        mt_remark("job %s has no event trace, so its single MPI calls are missing; "
                  "TRACE_ALL_EVENTS=yes records them",
                  job);
    else if (!traces->size)
        mt_fail("job %s has no event trace; run it with TRACE_ALL_EVENTS=yes", job);
}

/* The view of the data file beside a trace, or NULL. */
static struct mt_view *view_beside(const char *folder, const char *trace, const char *search_path)
{
    const char *name = mt_base_name(trace);
    char *path =
        mt_sprintf("%s/memtrace.%.*s.data", folder, (int)(strrchr(name, '.') - name), name);
    struct mt_view *view = access(path, F_OK) == 0 ? mt_view_load(path, search_path) : NULL;
    free(path);
    return view;
}

static void release(struct timeline *timeline, const struct trace *traces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        mt_pages_put((void *)traces[i].events, traces[i].count * sizeof(struct mt_event));
    for (size_t i = 0; i < timeline->sites.count; i++)
        free(((struct site *)mt_table_at(&timeline->sites, i))->json);
    mt_table_free(&timeline->sites);
    if (timeline->view)
        mt_view_unload(timeline->view);
}

static int export(const char *input, const char *output, const char *search_path)
{
    struct timeline timeline = {.sites = MT_TABLE_OF(struct site, row, 0), .rank = -1};
    struct mt_buffer traces = {0};
    const char *extension = strrchr(mt_base_name(input), '.');
    char *folder = folder_of(input);
    if (extension && strcmp(extension, ".trc") == 0) {
        if (!add_trace(&traces, mt_sprintf("%s", input)))
            mt_fail("cannot read %s: %s", input, strerror(ENOENT));
        timeline.view = view_beside(folder, input, search_path);
    } else {
        timeline.view = mt_view_load(input, search_path);
        find_traces(&traces, folder, timeline.view->profile);
    }
    if (timeline.view)
        index_sites(&timeline);
    size_t count = traces.size / sizeof(struct trace);
    timeline.stream = mt_open_output(output);
    put_timeline(&timeline, (const struct trace *)traces.bytes, count);
    mt_close_output(timeline.stream, output);
    release(&timeline, (const struct trace *)traces.bytes, count);
    mt_buffer_free(&traces);
    free(folder);
    return MT_EXIT_OK;
}

MT_EXPORTER(perfetto) = {"perfetto", "the timeline, regions and MPI events, or any J.trc", export};
