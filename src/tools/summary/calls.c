/* MPI calls, summed over the ranks by routine and by call site. */
#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/summary/summary.h"

#include <math.h>
#include <string.h>

/* Several instructions can share a line, so a rank's time is known only when its rows end. */
static void settle(struct mt_calls *sum, const struct mt_ranks *ranks)
{
    if (!sum->pending)
        return;
    bool first = sum->ranks++ == 0;
    sum->mean_s += (sum->pending_s - sum->mean_s) / (double)sum->ranks;
    if (first || sum->pending_s < sum->min_s)
        sum->min_s = sum->pending_s;
    if (first || sum->pending_s > sum->max_s) {
        sum->max_s = sum->pending_s;
        sum->max_rank = ranks->items[sum->pending - 1].row->rank;
    }
    sum->pending = 0;
    sum->pending_s = 0;
}

static struct mt_calls of_call(struct mt_view *view, const void *any)
{
    const struct mt_mpi_call_row *row = any;
    return (struct mt_calls){.routine = mt_profile_string(view->profile, row->routine),
                             .calls = row->calls,
                             .bytes = row->bytes,
                             .time_s = row->time_s};
}

static struct mt_calls of_site(struct mt_view *view, const void *any)
{
    const struct mt_mpi_site_row *row = any;
    return (struct mt_calls){.routine = mt_profile_string(view->profile, row->routine),
                             .spot = mt_spot_at(view, row->module, row->offset - 1),
                             .calls = row->calls,
                             .bytes = row->bytes,
                             .time_s = row->time_s};
}

/* The part of a call's time that counts as its rank's elapsed time. It is less than all where
 * several threads are in MPI at once: the one that communicates longest then stands for the rank.
 */
static double elapsed_share(const struct mt_rank *rank, bool is_io)
{
    const struct mt_rank_time *time = &rank->time;
    double room_s = is_io ? time->work_s : rank->row->collecting_s - time->work_s;
    double total_s = is_io ? time->io_s : time->communication_s;
    return total_s > room_s ? fmax(room_s, 0) / total_s : 1;
}

/* The same for calls that are known only as a sum over ranks. */
static double usual_elapsed_share(const struct mt_ranks *ranks, bool is_io)
{
    double total_s = 0, elapsed_s = 0;
    for (const struct mt_rank *rank = ranks->items; rank < ranks->items + ranks->count; rank++) {
        double time_s = is_io ? rank->time.io_s : rank->time.communication_s;
        total_s += time_s;
        elapsed_s += time_s * elapsed_share(rank, is_io);
    }
    return total_s > 0 ? elapsed_s / total_s : 1;
}

/* `position` is that of the term's rank, or ranks->count. */
static void add_term(struct mt_table *sums, const struct mt_ranks *ranks, size_t position,
                     const struct mt_calls *term, double share)
{
    struct mt_calls *sum = mt_checked(mt_table_get(sums, term));
    if (sum->pending != position + 1)
        settle(sum, ranks);
    if (position < ranks->count) {
        sum->pending = position + 1;
        sum->pending_s += term->time_s;
    }
    sum->calls += term->calls;
    sum->bytes += term->bytes;
    sum->time_s += term->time_s;
    sum->elapsed_s += term->time_s * share;
    sum->wait_s = NAN;
}

/* Older files give COLLECTIVE_BARRIER's time only for each rank. */
static void add_old_barriers(const struct mt_summary *summary, struct mt_table *sums)
{
    const struct mt_ranks *ranks = &summary->ranks;
    for (size_t position = 0; position < ranks->count; position++) {
        const struct mt_mpi_rank_row *row =
            MT_PROFILE_FIND(summary->profile, mpi_rank, .rank = ranks->items[position].row->rank);
        if (row && row->barrier_s > 0)
            add_term(sums, ranks, position,
                     &(struct mt_calls){.routine = mt_view_name(summary->view, MT_SYNCHRONIZATION),
                                        .time_s = row->barrier_s},
                     elapsed_share(&ranks->items[position], false));
    }
}

static void sum_table(const struct mt_summary *summary, enum mt_table_id table,
                      struct mt_calls (*read)(struct mt_view *, const void *),
                      struct mt_table *sums)
{
    const struct mt_ranks *ranks = &summary->ranks;
    const double usual[] = {usual_elapsed_share(ranks, false), usual_elapsed_share(ranks, true)};
    struct mt_rows_by_rank index = mt_rows_by_rank(ranks, summary->profile, table);
    for (size_t position = 0; position <= ranks->count; position++)
        for (size_t i = index.starts[position]; i < index.starts[position + 1]; i++) {
            struct mt_calls term = read(summary->view, index.rows[i]);
            bool is_io = mt_routine_is_io(term.routine);
            add_term(sums, ranks, position, &term,
                     position < ranks->count ? elapsed_share(&ranks->items[position], is_io)
                                             : usual[is_io]);
        }
    for (size_t i = 0; i < sums->count; i++)
        settle(mt_table_at(sums, i), ranks);
    mt_rows_by_rank_free(&index);
}

static int by_time(const void *left, const void *right)
{
    const struct mt_calls *a = left, *b = right;
    int order = MT_COMPARE(b->time_s, a->time_s);
    order = order ? order : strcmp(a->routine, b->routine);
    return order ? order : MT_COMPARE(a->spot.line, b->spot.line);
}

void mt_sum_calls(struct mt_summary *summary)
{
    struct mt_table sums = MT_TABLE_OF(struct mt_calls, calls, 0);
    add_old_barriers(summary, &sums);
    sum_table(summary, MT_TABLE_mpi_call, of_call, &sums);
    MT_LIST_FROM(summary->routines, &sums, by_time);
    add_old_barriers(summary, &sums);
    sum_table(summary, MT_TABLE_mpi_site, of_site, &sums);
    MT_LIST_FROM(summary->sites, &sums, by_time);
}
