#include "tools/time/tracks.h"

#include "tools/cli/cli.h"
#include "tools/report/values.h"
#include "tools/time/slicing.h"
#include "tools/time/summary.h"

#include <math.h>
#include <stdlib.h>

/* The ranks are the processes from 1 on, and no job has this many. */
enum { JOB_PROCESS = (1 << 21) - 1024, MOST_REGION_TRACKS = 1000 };

struct tracks {
    FILE *stream;
    const struct mt_time_summary *time;
    double origin_s; /* after the timeline's start */
    const char *separator;
};

double mt_timeline_start_s(const struct mt_view *view)
{
    struct mt_slicing slicing = mt_slicing_of(view->profile);
    return slicing.count ? 1e-9 * slicing.length_ns * slicing.first : INFINITY;
}

/* Takes over `arguments`. */
static void put(struct tracks *tracks, const char *phase, const char *name, size_t track,
                double at_s, json_t *arguments)
{
    fputs(tracks->separator, tracks->stream);
    tracks->separator = ",\n";
    mt_put_json(tracks->stream,
                MT_JSON_OBJECT("ph", json_string(phase), "name", mt_json_text(name), "pid",
                               json_integer(JOB_PROCESS), "tid", mt_json_count(JOB_PROCESS + track),
                               "ts", mt_json_real(round(1e6 * fmax(at_s - tracks->origin_s, 0))),
                               "args", arguments));
}

static void put_name(struct tracks *tracks, const char *kind, size_t track, const char *name)
{
    put(tracks, "M", kind, track, tracks->origin_s, MT_JSON_OBJECT("name", mt_json_text(name)));
}

static void put_counters(struct tracks *tracks, const struct mt_time_slice *slice)
{
    const struct mt_division *time = &slice->time;
    double per_cent = 100 / (slice->end_s - slice->start_s);
    json_t *parts = json_object();
    for (enum mt_shown_part part = 0; part < MT_SHOWN_PARTS; part++)
        if (!isnan(time->part_s[part]))
            MT_JSON_ADD(parts, mt_shown_part_name(part),
                        mt_json_real(per_cent * time->part_s[part]));
    if (isnan(tracks->time->job.part_s[MT_SHOWN_MPI_WAIT]))
        MT_JSON_ADD(parts, "in MPI", mt_json_real(per_cent * time->unsplit_mpi_s));
    if (isnan(tracks->time->job.part_s[MT_SHOWN_BLOCKED]))
        MT_JSON_ADD(parts, "blocked or preempted",
                    mt_json_real(per_cent * time->unsplit_off_cpu_s));
    put(tracks, "C", "% of the time", 0, slice->start_s, parts);
    if (!isnan(slice->rss_bytes))
        put(tracks, "C", "resident", 0, slice->start_s,
            MT_JSON_OBJECT("bytes", mt_json_real(slice->rss_bytes)));
}

/* `names` has a name or NULL for each slice. Neighbours with the same name become one span. */
static void put_spans(struct tracks *tracks, size_t track, const char *const *names)
{
    const struct mt_time_slice *slices = tracks->time->timeline.items;
    size_t count = tracks->time->timeline.count;
    for (size_t i = 0; i < count; i++) {
        if (names[i] && (i == 0 || names[i - 1] != names[i]))
            put(tracks, "B", names[i], track, slices[i].start_s, json_object());
        if (names[i] && (i + 1 == count || names[i + 1] != names[i]))
            put(tracks, "E", names[i], track, slices[i].end_s, json_object());
    }
}

static void put_region(struct tracks *tracks, struct mt_view *view, const struct mt_entry *region,
                       const char **names)
{
    const struct mt_time_summary *time = tracks->time;
    for (size_t i = 0; i < time->timeline.count; i++)
        names[i] = NULL;
    for (size_t i = 0; i < time->slice_regions.count; i++)
        if (time->slice_regions.items[i].region == region)
            names[time->slice_regions.items[i].slice] = region->name;
    for (size_t i = 0; i < time->timeline.count; i++)
        names[i] = names[time->timeline.items[i].sampled_in];
    put_name(tracks, "thread_name", region->index + 1,
             mt_view_name(view, "region %s", region->name));
    put_spans(tracks, region->index + 1, names);
}

static void put_tracks(struct tracks *tracks, struct mt_view *view)
{
    const struct mt_time_summary *time = tracks->time;
    const char **names = mt_allocate(time->timeline.count, sizeof(void *));
    put_name(tracks, "process_name", 0, "job");
    put_name(tracks, "thread_name", 0, "chief function");
    for (size_t i = 0; i < time->timeline.count; i++) {
        put_counters(tracks, &time->timeline.items[i]);
        names[i] = time->timeline.items[i].function;
    }
    put_spans(tracks, 0, names);
    for (size_t i = 0; i < MT_MIN(view->regions.count, (size_t)MOST_REGION_TRACKS); i++)
        put_region(tracks, view, view->regions.items[i], names);
    free((void *)names);
}

bool mt_put_timeline_tracks(FILE *stream, struct mt_view *view, double origin_s)
{
    struct mt_summary summary = {.view = view, .profile = view->profile};
    mt_ranks_open(&summary.ranks, view->profile);
    mt_sum_time(&summary);
    bool has_timeline = summary.time && summary.time->timeline.count;
    if (has_timeline)
        put_tracks(&(struct tracks){stream, summary.time, origin_s - mt_timeline_start_s(view), ""},
                   view);
    mt_time_summary_free(summary.time);
    mt_ranks_close(&summary.ranks);
    return has_timeline;
}
