/* MPI calls, summed over the ranks by routine and by call site. */
#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/summary/summary.h"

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

static void sum_table(const struct mt_summary *summary, enum mt_table_id table,
                      struct mt_calls (*read)(struct mt_view *, const void *),
                      struct mt_table *sums)
{
    const struct mt_ranks *ranks = &summary->ranks;
    struct mt_rows_by_rank index = mt_rows_by_rank(ranks, summary->profile, table);
    for (size_t position = 0; position <= ranks->count; position++)
        for (size_t i = index.starts[position]; i < index.starts[position + 1]; i++) {
            struct mt_calls term = read(summary->view, index.rows[i]);
            struct mt_calls *sum = mt_checked(mt_table_get(sums, &term));
            if (sum->pending != position + 1)
                settle(sum, ranks);
            if (position < ranks->count) {
                sum->pending = position + 1;
                sum->pending_s += term.time_s;
            }
            sum->calls += term.calls;
            sum->bytes += term.bytes;
            sum->time_s += term.time_s;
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
    sum_table(summary, MT_TABLE_mpi_call, of_call, &sums);
    MT_LIST_FROM(summary->routines, &sums, by_time);
    sum_table(summary, MT_TABLE_mpi_site, of_site, &sums);
    MT_LIST_FROM(summary->sites, &sums, by_time);
}
