/* The text report's sections on MPI. */
#include "tools/report/text.h"
#include "tools/waits/summary.h"

#include <inttypes.h>
#include <math.h>

static void print_spread(const struct mt_page *page, const struct mt_ranks *ranks)
{
    const struct mt_rank *least = ranks->items, *most = least;
    double total_s = 0, io_s = 0, error_s = 0;
    for (const struct mt_rank *rank = ranks->items; rank < ranks->items + ranks->count; rank++) {
        total_s += rank->row->collecting_s - rank->time.work_s;
        io_s += fmin(rank->time.io_s, rank->time.work_s);
        error_s += rank->time.error_s;
        least = rank->time.communication_s < least->time.communication_s ? rank : least;
        most = rank->time.communication_s > most->time.communication_s ? rank : most;
    }
    fprintf(page->stream, "  Communication: %s of the ranks' time",
            mt_share(total_s, ranks->collecting_s).text);
    if (ranks->count > 1)
        fprintf(page->stream, ", from %s on rank %" PRIu64 " to %s on rank %" PRIu64,
                mt_seconds(least->time.communication_s).text, least->row->rank,
                mt_seconds(most->time.communication_s).text, most->row->rank);
    fputs(".\n", page->stream);
    if (error_s > 0)
        fprintf(page->stream,
                "  The time of rapid polls is estimated, to within %s of the ranks' time.\n",
                mt_share(error_s, ranks->collecting_s).text);
    if (io_s > 0)
        fprintf(page->stream, "  MPI-IO: %s of it.\n", mt_share(io_s, ranks->collecting_s).text);
}

static void print_balance(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_balance *balance = &summary->balance;
    if (summary->waits)
        mt_page_paragraph(
            page, "  ",
            "Parallel efficiency %s = load balance %s x serialisation %s x transfer %s.",
            mt_percent(balance->parallel_efficiency).text, mt_percent(balance->load_balance).text,
            mt_percent(summary->waits->serialisation).text,
            mt_percent(summary->waits->transfer).text);
    else
        fprintf(page->stream,
                "  Parallel efficiency %s = load balance %s x communication efficiency %s.\n",
                mt_percent(balance->parallel_efficiency).text,
                mt_percent(balance->load_balance).text,
                mt_percent(balance->communication_efficiency).text);
    if (!balance->listed_count)
        return;
    fprintf(page->stream, "  Busier than the mean of %s:", mt_seconds(balance->mean_work_s).text);
    for (size_t i = 0; i < balance->listed_count; i++)
        fprintf(page->stream, "%s rank %" PRIu64 " (%s)",
                !i      ? ""
                : i % 3 ? ","
                        : ",\n   ",
                balance->awaited[i].rank, mt_seconds(balance->awaited[i].work_s).text);
    if (balance->awaited_count > balance->listed_count)
        fprintf(page->stream, " and %zu more", balance->awaited_count - balance->listed_count);
    fputs(".\n", page->stream);
}

static struct mt_figure mean_size(uint64_t bytes, uint64_t calls)
{
    return bytes && calls ? mt_bytes((double)bytes / (double)calls) : mt_figure("-");
}

static void print_calls(const struct mt_page *page, const struct mt_summary *summary,
                        const char *title, const struct mt_calls *items, size_t count)
{
    struct mt_grid grid = {0};
    size_t shown = mt_page_table(page, title, count);
    MT_GRID_ROW(&grid, ">time", ">waiting", ">calls", ">size per call", ">ranks", ">least",
                ">mean per rank", ">most", ">on rank", "routine", "called from");
    for (const struct mt_calls *row = items; row < items + shown; row++) {
        bool several = summary->ranks.count > 1 && row->ranks;
        MT_CELLS(&grid, mt_share(row->elapsed_s, summary->ranks.collecting_s).text,
                 row->wait_s > 0 ? mt_share(row->wait_s, row->time_s).text : "",
                 mt_count((double)row->calls).text, mean_size(row->bytes, row->calls).text,
                 several ? mt_figure("%" PRIu64, row->ranks).text : "",
                 several ? mt_seconds(row->min_s).text : "",
                 row->ranks ? mt_seconds(row->mean_s).text : "",
                 several ? mt_seconds(row->max_s).text : "",
                 several ? mt_figure("%" PRIu64, row->max_rank).text : "");
        MT_GRID_ROW(&grid, row->routine, mt_spot_text(summary->view, &row->spot));
    }
    mt_grid_print(&grid, page->stream);
}

static void print_peers(const struct mt_page *page, const struct mt_profile *profile)
{
    const struct mt_mpi_peer_row *busiest = NULL;
    double bytes = 0, messages = 0;
    MT_EACH_ROW(row, profile, mpi_peer) {
        bytes += (double)row->bytes;
        messages += (double)row->messages;
        if (row->peer != MT_OTHER_RANKS && (!busiest || row->bytes > busiest->bytes))
            busiest = row;
    }
    if (busiest)
        mt_page_paragraph(page, "  ",
                          "Point to point: %s in %s messages; the most, %s, from rank %" PRIu64
                          " to rank %" PRIu64 ".",
                          mt_bytes(bytes).text, mt_count(messages).text,
                          mt_bytes((double)busiest->bytes).text, busiest->rank, busiest->peer);
}

void mt_print_mpi(const struct mt_page *page, const struct mt_summary *summary)
{
    if (!summary->routines.count)
        return;
    mt_page_heading(page, "MPI");
    print_spread(page, &summary->ranks);
    if (summary->has_balance && summary->ranks.count > 1)
        print_balance(page, summary);
    print_peers(page, summary->profile);
    print_calls(page, summary, "MPI routines", summary->routines.items, summary->routines.count);
    print_calls(page, summary, "MPI call sites", summary->sites.items, summary->sites.count);
}
