#include "tools/waits/print.h"

#include "tools/report/values.h"
#include "tools/waits/stops.h"
#include "tools/waits/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Less waiting than this share of the ranks' time is not worth a table of its causes. */
static const double LEAST_WAIT_SHARE = 0.005;

static void print_causes(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_wait_summary *waits = summary->waits;
    struct mt_grid grid = {0};
    size_t count = 0;
    while (count < waits->causes.count && waits->causes.items[count].caused_s > 0)
        count++;
    size_t shown = mt_page_table(page, "What the late ranks were doing", count);
    MT_GRID_ROW(&grid, ">others waited", ">of all waits", "doing", "where");
    for (const struct mt_wait_cause *cause = waits->causes.items;
         cause < waits->causes.items + shown; cause++)
        MT_GRID_ROW(&grid, mt_seconds(cause->caused_s).text,
                    mt_percent(fmin(cause->caused_s / waits->wait_s, 1)).text,
                    mt_cause_activity(cause->part),
                    cause->spot.function ? mt_spot_text(summary->view, &cause->spot) : "(unknown)");
    mt_grid_print(&grid, page->stream);
}

void mt_print_waits(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_wait_summary *waits = summary->waits;
    if (!summary->routines.count || summary->ranks.count < 2)
        return;
    mt_page_heading(page, "Waits");
    if (!waits) {
        mt_page_paragraph(page, "  ",
                          "Unknown. Waiting is told from transfer only if the job reaches "
                          "MPI_Finalize, with MEMTRACE_GATHER and MEMTRACE_WAITS left on.");
        return;
    }
    double mpi_s = 0;
    for (size_t i = 0; i < summary->routines.count; i++)
        mpi_s += summary->routines.items[i].time_s;
    bool notable = waits->wait_s > LEAST_WAIT_SHARE * summary->ranks.collecting_s;
    mt_page_paragraph(
        page, "  ",
        "Of the %s that all ranks spent in MPI, an estimated %s (give or take %s) was waiting for "
        "a late rank; the rest was transfer.%s",
        mt_seconds(mpi_s).text, mt_seconds(waits->wait_s).text, mt_seconds(waits->error_s).text,
        notable ? mt_view_name(summary->view, " Rank %" PRIu64 " caused the most of it, %s.",
                               waits->most_late->rank, mt_seconds(waits->most_late->caused_s).text)
                : "");
    if (notable)
        print_causes(page, summary);
}

static const char *awaited_text(struct mt_view *view, const struct mt_stop *stop)
{
    const struct mt_awaited *awaited = &stop->awaited;
    const char *text = !awaited->count ? "" : awaited->count == 1 ? "rank" : "ranks";
    for (size_t i = 0; i < MT_MIN(awaited->count, (uint64_t)MT_MOST_AWAITED_RANKS); i++)
        text = mt_view_name(view, "%s%s %" PRIu64, text, i ? "," : "", awaited->ranks[i]);
    if (awaited->count > MT_MOST_AWAITED_RANKS)
        text = mt_view_name(view, "%s and %" PRIu64 " more", text,
                            awaited->count - MT_MOST_AWAITED_RANKS);
    if (stop->any_sender)
        return mt_view_name(view, "%s%sany sender", text, *text ? "; " : "");
    return mt_view_name(view, "%s%s", text, stop->mismatched ? " (*)" : "");
}

static void print_stop(struct mt_grid *grid, struct mt_view *view, const struct mt_stop *stop)
{
    const struct mt_stop_row *row = stop->row;
    MT_GRID_ROW(grid,
                row->thread ? mt_figure("%" PRIu64 ", thread %" PRIu64, row->rank, row->thread).text
                            : mt_figure("%" PRIu64, row->rank).text,
                stop->routine ? stop->routine : "outside MPI",
                stop->routine ? mt_seconds(row->for_s).text : "", awaited_text(view, stop),
                stop->spot.function ? mt_spot_text(view, &stop->spot) : "(unknown)");
}

void mt_print_stops(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_stops stops = mt_find_stops(summary);
    struct mt_grid grid = {0};
    bool mismatched = false;
    size_t shown =
        mt_page_table(page, "Where the ranks stood when they were last saved", stops.count);
    MT_GRID_ROW(&grid, ">rank", "in", ">since", "waiting for", "where");
    for (size_t i = 0; i < shown; i++) {
        print_stop(&grid, summary->view, &stops.items[i]);
        mismatched |= stops.items[i].mismatched;
    }
    mt_grid_print(&grid, page->stream);
    if (mismatched)
        mt_page_paragraph(page, "  (*) ",
                          "That rank had begun enough sends or receives to match this call. If the "
                          "job hung here, compare their tags and communicators.");
    free(stops.items);
}

json_t *mt_waits_json(const struct mt_summary *summary)
{
    const struct mt_wait_summary *waits = summary->waits;
    if (!waits)
        return json_null();
    json_t *causes = json_array();
    for (const struct mt_wait_cause *cause = waits->causes.items;
         cause < waits->causes.items + waits->causes.count && cause->caused_s > 0; cause++)
        json_array_append_new(causes,
                              MT_JSON_ADD(mt_json_add_spot(json_object(), &cause->spot), "doing",
                                          json_string(mt_cause_activity(cause->part)),
                                          "caused_wait_s", mt_json_real(cause->caused_s)));
    return MT_JSON_OBJECT("wait_s", mt_json_real(waits->wait_s), "error_s",
                          mt_json_real(waits->error_s), "instant_s", mt_json_real(waits->instant_s),
                          "causes", causes);
}

static json_t *stop_json(const struct mt_stop *stop)
{
    json_t *awaited = json_array();
    for (size_t i = 0; i < MT_MIN(stop->awaited.count, (uint64_t)MT_MOST_AWAITED_RANKS); i++)
        json_array_append_new(awaited, mt_json_count(stop->awaited.ranks[i]));
    json_t *row =
        MT_JSON_OBJECT("rank", mt_json_count(stop->row->rank), "thread",
                       mt_json_count(stop->row->thread), "routine", mt_json_text(stop->routine),
                       "for_s", mt_json_real(stop->routine ? stop->row->for_s : NAN));
    return MT_JSON_ADD(mt_json_add_spot(row, &stop->spot), "waits_for", awaited, "waits_for_count",
                       mt_json_count(stop->awaited.count), "any_sender",
                       json_boolean(stop->any_sender), "mismatched",
                       json_boolean(stop->mismatched));
}

json_t *mt_stops_json(const struct mt_summary *summary)
{
    struct mt_stops stops = mt_find_stops(summary);
    json_t *rows = json_array();
    for (size_t i = 0; i < stops.count; i++)
        json_array_append_new(rows, stop_json(&stops.items[i]));
    free(stops.items);
    return rows;
}

json_t *mt_json_add_efficiencies(json_t *balance, const struct mt_summary *summary)
{
    const struct mt_wait_summary *waits = summary->waits;
    return MT_JSON_ADD(balance, "serialisation_efficiency",
                       mt_json_real(waits ? waits->serialisation : NAN), "transfer_efficiency",
                       mt_json_real(waits ? waits->transfer : NAN));
}

json_t *mt_json_add_rank_waits(json_t *row, const struct mt_summary *summary, uint64_t rank)
{
    const struct mt_wait_rank_row *waits =
        MT_PROFILE_FIND(summary->profile, wait_rank, .rank = rank);
    return MT_JSON_ADD(row, "wait_s", mt_json_real(waits ? waits->wait_s : NAN), "caused_wait_s",
                       mt_json_real(waits ? waits->caused_s : NAN));
}
