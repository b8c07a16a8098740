#include "tools/waits/summary.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/view/line_times.h"
#include "tools/view/user_line.h"

#include <math.h>
#include <stdlib.h>

const char *mt_cause_activity(enum mt_time_part part)
{
    static const char *const names[MT_TIME_PARTS] = {
        [MT_TIME_COMPUTE] = "computing", [MT_TIME_SYSTEM] = "in the kernel",
        [MT_TIME_BLOCKED] = "blocked",   [MT_TIME_PREEMPTED] = "without a CPU",
        [MT_TIME_MPI] = "in MPI",        [MT_TIME_MEMTRACE] = "in memtrace",
        [MT_TIME_UNKNOWN] = "unknown"};
    return names[part];
}

static int most_caused_first(const void *left, const void *right)
{
    const struct mt_wait_cause *a = left, *b = right;
    int order = MT_COMPARE(b->caused_s, a->caused_s);
    order = order ? order : MT_COMPARE(b->excess_s, a->excess_s);
    return order ? order : MT_COMPARE(a->spot.line, b->spot.line);
}

static void sum_causes(struct mt_wait_summary *waits, const struct mt_summary *summary)
{
    struct mt_table sums = MT_TABLE_OF(struct mt_wait_cause, caused_s, 0);
    MT_EACH_ROW(row, summary->profile, wait_cause) {
        const struct mt_frame_row *frame =
            MT_PROFILE_FIND(summary->profile, frame, .id = row->frame);
        struct mt_place *place = frame ? mt_user_place_of_frame(summary->view, frame) : NULL;
        struct mt_wait_cause key = {.spot = place ? mt_spot_of(place) : (struct mt_spot){0},
                                    .part = MT_MIN(row->part, (uint64_t)MT_TIME_UNKNOWN)};
        struct mt_wait_cause *cause = mt_checked(mt_table_get(&sums, &key));
        double excess_s = row->critical_s - row->seen_s / (double)summary->ranks.count;
        cause->caused_s += row->caused_s;
        cause->critical_s += row->critical_s;
        cause->excess_s += excess_s;
        waits->caused_s[key.part] += row->caused_s;
        waits->excess_s[key.part] += excess_s;
        if (place)
            mt_line_time_measured(summary->view, MT_LINE_CAUSED_WAIT);
        if (place && row->caused_s > 0)
            mt_charge_line(summary->view, place, MT_LINE_CAUSED_WAIT, row->caused_s);
    }
    MT_LIST_FROM(waits->causes, &sums, most_caused_first);
}

static void share_out(struct mt_calls *items, size_t count, const struct mt_table *sums)
{
    for (struct mt_calls *calls = items; calls < items + count; calls++) {
        const struct mt_calls *sum = mt_table_find(sums, calls);
        calls->wait_s = sum ? fmin(sum->wait_s, calls->time_s) : 0;
    }
}

static void sum_sites(struct mt_summary *summary)
{
    struct mt_table sums = MT_TABLE_OF(struct mt_calls, calls, 0);
    MT_EACH_ROW(row, summary->profile, wait_site) {
        struct mt_calls key = {.routine = mt_profile_string(summary->profile, row->routine)};
        ((struct mt_calls *)mt_checked(mt_table_get(&sums, &key)))->wait_s += row->wait_s;
        key.spot = mt_spot_at(summary->view, row->module, row->offset - 1);
        ((struct mt_calls *)mt_checked(mt_table_get(&sums, &key)))->wait_s += row->wait_s;
    }
    share_out(summary->routines.items, summary->routines.count, &sums);
    share_out(summary->sites.items, summary->sites.count, &sums);
    mt_table_free(&sums);
}

/* POP compares the run with one on an ideal network, which it gets from a simulator. We estimate
 * that run's length. A rank would still work, and still wait for other ranks' work; it would no
 * longer transfer, or wait for a transfer. And the run could not be shorter than the busiest rank's
 * work. */
static void split_efficiency(struct mt_wait_summary *waits, const struct mt_summary *summary)
{
    const struct mt_balance *balance = &summary->balance;
    double ideal_s = balance->mean_work_s;
    MT_EACH_ROW(row, summary->profile, wait_rank)
        ideal_s += row->behind_work_s / (double)summary->ranks.count;
    ideal_s = fmin(fmax(ideal_s, balance->most_work_s), balance->elapsed_s);
    waits->serialisation = !summary->has_balance ? NAN
                           : ideal_s > 0         ? balance->most_work_s / ideal_s
                                                 : 1;
    waits->transfer = summary->has_balance ? ideal_s / balance->elapsed_s : NAN;
}

void mt_sum_waits(struct mt_summary *summary)
{
    if (!summary->ranks.count || MT_ROW_COUNT(summary->profile, wait_rank) != summary->ranks.count)
        return;
    struct mt_wait_summary *waits = summary->waits = mt_allocate(1, sizeof *waits);
    MT_EACH_ROW(row, summary->profile, wait_rank) {
        waits->wait_s += row->wait_s;
        waits->error_s += row->error_s; /* ranks share their instants, and so their errors */
        waits->mean_wait_s += row->main_wait_s / (double)summary->ranks.count;
        waits->instant_s = fmax(waits->instant_s, row->instant_s);
        if (!waits->most_late || row->caused_s > waits->most_late->caused_s)
            waits->most_late = row;
    }
    sum_causes(waits, summary);
    sum_sites(summary);
    split_efficiency(waits, summary);
}

void mt_wait_summary_free(struct mt_wait_summary *waits)
{
    if (waits)
        free(waits->causes.items);
    free(waits);
}
