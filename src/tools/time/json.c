#include "tools/time/json.h"

#include "tools/report/values.h"
#include "tools/time/loss_text.h"

#include <math.h>

static json_t *division_json(const struct mt_division *division)
{
    if (isnan(division->total_s))
        return json_null();
    json_t *object = json_object();
    for (enum mt_shown_part part = 0; part < MT_SHOWN_PARTS; part++)
        MT_JSON_ADD(object, mt_shown_part_key(part), mt_json_real(division->part_s[part]));
    if (isnan(division->part_s[MT_SHOWN_MPI_WAIT]))
        MT_JSON_ADD(object, "unsplit_mpi_s", mt_json_real(division->unsplit_mpi_s));
    if (isnan(division->part_s[MT_SHOWN_BLOCKED]))
        MT_JSON_ADD(object, "unsplit_off_cpu_s", mt_json_real(division->unsplit_off_cpu_s));
    return object;
}

json_t *mt_job_time_json(const struct mt_summary *summary)
{
    return summary->time ? division_json(&summary->time->job) : json_null();
}

json_t *mt_rank_time_json(const struct mt_summary *summary, size_t rank)
{
    return summary->time ? division_json(&summary->time->ranks[rank].time) : json_null();
}

json_t *mt_idle_threads_json(const struct mt_summary *summary, size_t rank)
{
    return mt_json_real(summary->time ? summary->time->ranks[rank].idle_threads_s : NAN);
}

json_t *mt_region_time_json(const struct mt_summary *summary, const struct mt_entry *region)
{
    return summary->time ? division_json(&summary->time->regions[region->index]) : json_null();
}

size_t mt_slice_count(const struct mt_summary *summary)
{
    return summary->time ? summary->time->timeline.count : 0;
}

json_t *mt_slice_json(const struct mt_summary *summary, size_t index)
{
    const struct mt_time_slice *slice = &summary->time->timeline.items[index];
    // clang-format off
    return MT_JSON_OBJECT(
        "start_s", mt_json_real(slice->start_s),
        "end_s", mt_json_real(slice->end_s),
        "time", division_json(&slice->time),
        "function", mt_json_text(slice->function),
        "region", mt_json_text(slice->region),
        "rss_bytes", mt_json_real(slice->rss_bytes),
        "max_rss_bytes", mt_json_real(slice->max_rss_bytes));
    // clang-format on
}

size_t mt_loss_count(const struct mt_summary *summary)
{
    return summary->time ? summary->time->losses.count : 0;
}

json_t *mt_loss_json(const struct mt_summary *summary, size_t index)
{
    static const char *const kinds[MT_LOSS_KINDS] = {"system-call", "page-fault", "blocked",
                                                     "idle-threads"};
    enum { CALLERS_NAMED = 8 };
    const struct mt_loss *loss = &summary->time->losses.items[index];
    json_t *row = MT_JSON_OBJECT("kind", json_string(kinds[loss->kind]));
    // clang-format off
    return MT_JSON_ADD(mt_json_add_spot(row, &loss->spot),
        "call", mt_json_text(loss->call),
        "callers", mt_json_text(mt_loss_callers(summary->view, loss, CALLERS_NAMED)),
        "time_s", mt_json_real(loss->seconds),
        "samples", mt_json_count(loss->samples));
    // clang-format on
}
