#include "profile/balance.h"

#include "base/sort.h"

static const double AWAITED_EXCESS = 0.05;

struct mt_rank_time *mt_rank_times(const struct mt_profile *profile, struct mt_buffer *storage)
{
    size_t count = MT_ROW_COUNT(profile, rank);
    struct mt_rank_time *times = count ? mt_buffer_extend(storage, count * sizeof *times) : NULL;
    if (!times)
        return NULL;
    const struct mt_rank_row *ranks = MT_ROWS(profile, rank);
    for (size_t i = 0; i < count; i++)
        times[i] = (struct mt_rank_time){.rank = ranks[i].rank};
    MT_EACH_ROW(call, profile, mpi_call) {
        const struct mt_rank_row *rank = MT_PROFILE_FIND(profile, rank, .rank = call->rank);
        if (!rank)
            continue;
        if (mt_routine_is_io(mt_profile_string(profile, call->routine)))
            times[rank - ranks].io_s += call->time_s;
        else
            times[rank - ranks].communication_s += call->time_s;
    }
    for (size_t i = 0; i < count; i++) {
        const struct mt_mpi_rank_row *use =
            MT_PROFILE_FIND(profile, mpi_rank, .rank = ranks[i].rank);
        times[i].communication_s += use ? use->barrier_s : 0;
        times[i].error_s = use ? use->time_error_s : 0;
        double idle_s = use && use->threads > 1 ? use->busiest_s : times[i].communication_s;
        times[i].work_s = MT_MAX(ranks[i].collecting_s - idle_s, 0);
    }
    return times;
}

static int by_communication(const void *left, const void *right)
{
    const struct mt_rank_time *a = left, *b = right;
    int order = MT_COMPARE(a->communication_s, b->communication_s);
    return order ? order : MT_COMPARE(a->rank, b->rank);
}

bool mt_standing_of(const struct mt_profile *profile, struct mt_standing *standing)
{
    struct mt_buffer storage = {0};
    struct mt_rank_time *times = mt_rank_times(profile, &storage);
    if (!times)
        return false;
    size_t count = MT_ROW_COUNT(profile, rank);
    mt_sort(times, count, sizeof *times, by_communication);
    *standing = (struct mt_standing){times[0], times[(count - 1) / 2], times[count - 1]};
    mt_buffer_free(&storage);
    return true;
}

static int busiest_first(const void *left, const void *right)
{
    const struct mt_rank_time *a = left, *b = right;
    return a->work_s != b->work_s ? MT_COMPARE(b->work_s, a->work_s) : MT_COMPARE(a->rank, b->rank);
}

static void find_awaited(struct mt_balance *balance, const struct mt_rank_time *times, size_t count)
{
    double threshold = balance->mean_work_s + AWAITED_EXCESS * balance->elapsed_s;
    while (balance->awaited_count < count && times[balance->awaited_count].work_s > threshold)
        balance->awaited_count++;
    balance->listed_count = MT_MIN(balance->awaited_count, (size_t)MT_MOST_AWAITED);
    memcpy(balance->awaited, times, balance->listed_count * sizeof *times);
}

bool mt_balance_of(const struct mt_profile *profile, struct mt_balance *balance)
{
    *balance = (struct mt_balance){0};
    MT_EACH_ROW(rank, profile, rank)
        balance->elapsed_s = MT_MAX(balance->elapsed_s, rank->collecting_s);
    if (!mt_profile_job(profile)->uses_mpi || balance->elapsed_s <= 0)
        return false;
    struct mt_buffer storage = {0};
    struct mt_rank_time *times = mt_rank_times(profile, &storage);
    if (!times)
        return false;
    size_t count = MT_ROW_COUNT(profile, rank);
    mt_sort(times, count, sizeof *times, busiest_first);
    for (size_t i = 0; i < count; i++)
        balance->mean_work_s += times[i].work_s / (double)count;
    balance->most_work_s = times[0].work_s;
    balance->load_balance =
        balance->most_work_s > 0 ? balance->mean_work_s / balance->most_work_s : 1;
    balance->communication_efficiency = balance->most_work_s / balance->elapsed_s;
    balance->parallel_efficiency = balance->mean_work_s / balance->elapsed_s;
    find_awaited(balance, times, count);
    mt_buffer_free(&storage);
    return true;
}
