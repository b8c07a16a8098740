#include "tools/report/sections.h"

#include "tools/loops/loops.h"
#include "tools/loops/loops_json.h"
#include "tools/report/values.h"
#include "tools/time/json.h"
#include "tools/view/line_times.h"
#include "tools/waits/print.h"

enum { CALLERS_NAMED = 8 };

struct mt_rows mt_rows_open(const struct mt_summary *summary)
{
    return (struct mt_rows){summary, mt_find(summary),
                            mt_rows_by_rank(&summary->ranks, summary->profile, MT_TABLE_mpi_call)};
}

void mt_rows_close(struct mt_rows *rows)
{
    mt_findings_free(&rows->findings);
    mt_rows_by_rank_free(&rows->calls);
}

static json_t *object_name(const struct mt_entry *object)
{
    return mt_json_text(object ? object->name : NULL);
}

static json_t *spread(double min, double total, uint64_t count, double max)
{
    return MT_JSON_OBJECT("min", mt_json_real(min), "avg",
                          mt_json_real(total / (double)MT_MAX(count, 1)), "max", mt_json_real(max));
}

static json_t *finding_row(const struct mt_rows *rows, size_t index)
{
    const struct mt_finding *finding = &rows->findings.items[index];
    json_t *row = MT_JSON_OBJECT(
        "kind", json_string(finding->kind), "title", mt_json_text(finding->title), "share",
        mt_json_real(finding->share), "tentative", json_boolean(finding->tentative));
    MT_JSON_ADD(row, "cause", mt_json_add_spot(json_object(), mt_finding_cause(finding)), "gain",
                mt_json_gain(finding->gain));
    return MT_JSON_ADD(mt_json_add_spot(row, &finding->spot), "object",
                       object_name(finding->object), "evidence", mt_json_text(finding->evidence),
                       "remedy", mt_json_text(finding->remedy));
}

static json_t *rank_row(const struct mt_rows *rows, size_t index)
{
    static const char *const endings[] = {"normal", "running", "exit",
                                          "abort",  "signal",  "unknown"};
    const struct mt_profile *profile = rows->summary->profile;
    const struct mt_rank *rank = &rows->summary->ranks.items[index];
    json_t *calls = json_object();
    for (size_t i = rows->calls.starts[index]; i < rows->calls.starts[index + 1]; i++) {
        const struct mt_mpi_call_row *call = rows->calls.rows[i];
        json_object_set_new(calls, mt_profile_string(profile, call->routine),
                            MT_JSON_OBJECT("calls", mt_json_count(call->calls), "bytes",
                                           mt_json_count(call->bytes), "time_s",
                                           mt_json_real(call->time_s)));
    }
    json_t *row = mt_json_row(profile, MT_TABLE_rank, rank->row - MT_ROWS(profile, rank));
    return MT_JSON_ADD(mt_json_add_rank_waits(row, rows->summary, rank->row->rank), "ending",
                       json_string(endings[MT_MIN(rank->row->ending, MT_LENGTH(endings) - 1)]),
                       "work_s", mt_json_real(rank->time.work_s), "communication_s",
                       mt_json_real(rank->time.communication_s), "communication_error_s",
                       mt_json_real(rank->time.error_s), "io_s", mt_json_real(rank->time.io_s),
                       "time", mt_rank_time_json(rows->summary, index), "idle_threads_s",
                       mt_idle_threads_json(rows->summary, index), "mpi", calls);
}

static json_t *calls_row(const struct mt_summary *summary, const struct mt_calls *calls)
{
    json_t *row = MT_JSON_OBJECT("routine", mt_json_text(calls->routine));
    if (calls->spot.function)
        mt_json_add_spot(row, &calls->spot);
    return MT_JSON_ADD(row, "calls", mt_json_count(calls->calls), "bytes",
                       mt_json_count(calls->bytes), "ranks", mt_json_count(calls->ranks), "share",
                       mt_json_real(calls->elapsed_s / summary->ranks.collecting_s), "wait_s",
                       mt_json_real(calls->wait_s), "time_s",
                       spread(calls->min_s, calls->mean_s, 1, calls->max_s), "max_rank",
                       calls->ranks ? mt_json_count(calls->max_rank) : json_null());
}

static json_t *routine_row(const struct mt_rows *rows, size_t index)
{
    return calls_row(rows->summary, &rows->summary->routines.items[index]);
}

static json_t *site_row(const struct mt_rows *rows, size_t index)
{
    return calls_row(rows->summary, &rows->summary->sites.items[index]);
}

static json_t *peer_row(const struct mt_rows *rows, size_t index)
{
    const struct mt_profile *profile = rows->summary->profile;
    json_t *row = mt_json_row(profile, MT_TABLE_mpi_peer, index);
    return MT_ROWS(profile, mpi_peer)[index].peer == MT_OTHER_RANKS
               ? MT_JSON_ADD(row, "peer", json_null())
               : row;
}

static json_t *named(const struct mt_entry *entry)
{
    return MT_JSON_OBJECT("name", mt_json_text(entry->name), "module", mt_json_text(entry->module),
                          "file", mt_json_text(entry->file), "line", mt_json_count(entry->line));
}

static json_t *with_memory(const struct mt_summary *summary, json_t *row,
                           const struct mt_cost *cost)
{
    if (cost->latency_samples)
        MT_JSON_ADD(row, "latency",
                    MT_JSON_OBJECT("samples", mt_json_count(cost->latency_samples), "cycles",
                                   mt_json_count(cost->latency_cycles)));
    return MT_JSON_ADD(row, "memory", mt_json_locality(&cost->memory, &summary->caches));
}

static json_t *with_cost(const struct mt_summary *summary, json_t *row, const struct mt_cost *cost)
{
    MT_JSON_ADD(row, "time_share", mt_json_real(mt_view_time_share(summary->view, cost)), "samples",
                mt_json_count(cost->samples), "cpu_s", mt_json_real(cost->cpu_s));
    return with_memory(summary, row, cost);
}

static json_t *code_row(const struct mt_summary *summary, const struct mt_entry *entry)
{
    json_t *row =
        MT_JSON_ADD(named(entry), "pattern",
                    json_string(mt_pattern_name(mt_locality_pattern(&entry->cost.memory))),
                    "stride", entry->stride ? json_integer(entry->stride) : json_null());
    return with_cost(summary, row, &entry->cost);
}

static json_t *function_row(const struct mt_rows *rows, size_t index)
{
    return code_row(rows->summary, rows->summary->view->functions.items[index]);
}

static json_t *inlined_row(const struct mt_rows *rows, size_t index)
{
    return mt_inlined_json(rows->summary, index);
}

static json_t *loop_row(const struct mt_rows *rows, size_t index)
{
    return mt_loop_json(rows->summary, index);
}

static json_t *line_row(const struct mt_rows *rows, size_t index)
{
    const struct mt_view *view = rows->summary->view;
    const struct mt_entry *line = view->lines.items[index];
    json_t *row = code_row(rows->summary, line);
    for (enum mt_line_time kind = 0; kind < MT_LINE_TIMES; kind++)
        MT_JSON_ADD(row, mt_line_time_key(kind), mt_json_real(mt_line_seconds(view, line, kind)));
    return row;
}

static json_t *object_row(const struct mt_rows *rows, size_t index)
{
    const struct mt_entry *object = rows->summary->view->objects.items[index];
    json_t *row = MT_JSON_ADD(named(object), "kind", json_string(mt_object_kind_name(object->kind)),
                              "bytes", mt_json_count(object->bytes), "allocations",
                              mt_json_count(object->allocations));
    return with_memory(rows->summary, row, &object->cost);
}

static json_t *region_row(const struct mt_rows *rows, size_t index)
{
    static const struct mt_region_row untimed;
    const struct mt_entry *region = rows->summary->view->regions.items[index];
    const struct mt_region_row *time = region->region ? region->region : &untimed;
    json_t *row =
        MT_JSON_OBJECT("name", mt_json_text(region->name), "ranks", mt_json_count(time->ranks),
                       "calls", mt_json_count(time->calls), "time_s",
                       spread(time->min_s, time->total_s, time->ranks, time->max_s), "mpi_s",
                       mt_json_real(region->mpi_s / (double)MT_MAX(time->ranks, 1)));
    MT_JSON_ADD(row, "time", mt_region_time_json(rows->summary, region));
    return with_cost(rows->summary, row, &region->cost);
}

static json_t *branch_row(const struct mt_rows *rows, size_t index)
{
    const struct mt_branch *branch = &rows->summary->call_tree.items[index];
    return MT_JSON_OBJECT("function", mt_json_text(branch->function), "depth",
                          mt_json_count(branch->depth), "samples", mt_json_count(branch->samples),
                          "own_samples", mt_json_count(branch->own_samples));
}

static json_t *pair_end(struct mt_view *view, const struct mt_spot *spot, mt_text path)
{
    return MT_JSON_ADD(mt_json_add_spot(json_object(), spot), "callers",
                       mt_json_text(mt_call_path_text(view, path, CALLERS_NAMED)));
}

static json_t *pair_row(const struct mt_rows *rows, size_t index)
{
    const struct mt_reuse_pair *pair = &rows->summary->pairs.items[index];
    struct mt_view *view = rows->summary->view;
    return MT_JSON_OBJECT("use", pair_end(view, &pair->use, pair->commonest->use_path), "reuse",
                          pair_end(view, &pair->reuse, pair->commonest->reuse_path), "object",
                          object_name(pair->object), "reuses", mt_json_real(pair->reuses),
                          "distance_bytes", mt_json_real(mt_pair_distance_bytes(pair)));
}

static json_t *sharing_row(const struct mt_rows *rows, size_t index)
{
    const struct mt_sharing *sharing = &rows->summary->sharing.items[index];
    json_t *row = MT_JSON_OBJECT("kind", json_string(sharing->is_false ? "false" : "true"));
    return MT_JSON_ADD(
        mt_json_add_spot(row, &sharing->spot), "object", object_name(sharing->object), "writer",
        mt_json_add_spot(json_object(), &sharing->writer), "observed",
        mt_json_count(sharing->observed), "invalidations", mt_json_real(sharing->invalidations),
        "samples", mt_json_count(sharing->samples));
}

static json_t *level_row(const struct mt_rows *rows, size_t index)
{
    const struct mt_level *level = &rows->summary->levels.items[index];
    return MT_JSON_OBJECT("level", mt_json_text(level->name), "node",
                          level->node ? mt_json_count(level->node - 1) : json_null(), "samples",
                          mt_json_count(level->loads), "cycles", mt_json_count(level->cycles),
                          "stores", mt_json_count(level->stores));
}

static json_t *counter_row(const struct mt_rows *rows, size_t index)
{
    const struct mt_counter *counter = &rows->summary->counters.items[index];
    return MT_JSON_OBJECT(
        "region", mt_json_text(counter->region), "event", mt_json_text(counter->event), "ranks",
        mt_json_count(counter->ranks), "count",
        spread((double)counter->min, counter->total, counter->ranks, (double)counter->max),
        "predicted", mt_json_real(counter->predicted));
}

static json_t *slice_row(const struct mt_rows *rows, size_t index)
{
    return mt_slice_json(rows->summary, index);
}

static json_t *loss_row(const struct mt_rows *rows, size_t index)
{
    return mt_loss_json(rows->summary, index);
}

/* Tables that need no summing are written as they are. */
#define VERBATIM(table)                                                                            \
    static json_t *table##_verbatim(const struct mt_rows *rows, size_t index)                      \
    {                                                                                              \
        return mt_json_row(rows->summary->profile, MT_TABLE_##table, index);                       \
    }
VERBATIM(mpi_region)
VERBATIM(note)
VERBATIM(sampling)

bool mt_section_at(const struct mt_rows *rows, size_t index, struct mt_section *section)
{
    const struct mt_summary *summary = rows->summary;
    const struct mt_profile *profile = summary->profile;
    const struct mt_view *view = summary->view;
    const struct mt_section sections[] = {
        {"findings", rows->findings.count, finding_row, false},
        {"ranks", summary->ranks.count, rank_row, true},
        {"timeline", mt_slice_count(summary), slice_row, false},
        {"time_losses", mt_loss_count(summary), loss_row, false},
        {"mpi_routines", summary->routines.count, routine_row, false},
        {"mpi_sites", summary->sites.count, site_row, false},
        {"mpi_regions", MT_ROW_COUNT(profile, mpi_region), mpi_region_verbatim, false},
        {"mpi_peers", MT_ROW_COUNT(profile, mpi_peer), peer_row, true},
        {"regions", view->regions.count, region_row, false},
        {"functions", view->functions.count, function_row, false},
        {"inlined_functions", view->inlined.count, inlined_row, false},
        {"loops", summary->loops->listed.count, loop_row, false},
        {"lines", view->lines.count, line_row, false},
        {"call_tree", summary->call_tree.count, branch_row, false},
        {"objects", view->objects.count, object_row, false},
        {"pairs", summary->pairs.count, pair_row, false},
        {"sharing", summary->sharing.count, sharing_row, false},
        {"latency", summary->levels.count, level_row, false},
        {"counters", summary->counters.count, counter_row, false},
        {"sampling", MT_ROW_COUNT(profile, sampling), sampling_verbatim, true},
        {"notes", MT_ROW_COUNT(profile, note), note_verbatim, false},
    };
    if (index < MT_LENGTH(sections))
        *section = sections[index];
    return index < MT_LENGTH(sections);
}
