#include "model/time/idleness.h"

/* Threads overlap briefly when one starts or wakes another. So a number of busy threads counts only
 * if it was reached at one look in fifty, which is also the least share that gets a finding. */
static unsigned most_at_work(const struct mt_team_history *history)
{
    enum { RAREST = 50 };
    unsigned count = MT_LARGEST_TEAM;
    for (uint64_t looks = 0; count; count--) {
        looks += history->with_busy[count];
        if (looks * RAREST >= history->looks)
            break;
    }
    return count;
}

struct mt_idleness mt_idleness_of(struct mt_team_history *history, struct mt_census census)
{
    history->looks++;
    history->with_busy[MT_MIN(census.busy, (unsigned)MT_LARGEST_TEAM)]++;
    unsigned at_work = census.waiting || census.busy > 1 ? most_at_work(history) : history->size;
    history->size = MT_MAX(at_work, census.openmp);
    unsigned missing = history->size - MT_MIN(census.busy, history->size);
    struct mt_idleness idleness = {.idle = MT_MIN(census.waiting, missing)};
    unsigned usable = census.busy + idleness.idle;
    usable = census.cpus ? MT_MIN(usable, census.cpus) : usable;
    if (census.busy && usable > census.busy)
        idleness.saving = 1 - (double)census.busy / usable;
    return idleness;
}
