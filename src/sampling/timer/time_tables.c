/* Gathers the rank's rows of profile/tables/time.h. */
#include "runtime/session/session.h"
#include "sampling/timer/accounts.h"
#include "sampling/timer/kernel_time.h"
#include "sampling/timer/placement.h"
#include "sampling/timer/places.h"
#include "sampling/timer/survey.h"
#include "sampling/timer/timer.h"

static void collect(struct mt_profile *profile)
{
    struct mt_time_rank_row rank = {.rank = (uint64_t)mt_session.identity.rank,
                                    .kernel_sampled = mt_kernel_time_is_sampled()};
    struct mt_placement_row placement = {.rank = rank.rank};
    uint64_t slice_ns = mt_accounts_collect(profile, &rank);
    if (!slice_ns)
        return;
    MT_EACH_THREAD(thread) {
        double cpu_s, cost_s;
        mt_timer_totals(thread, &cpu_s, &cost_s);
        rank.ticked_s += cpu_s;
    }
    mt_survey_collect(&rank, &placement);
    mt_workers_cpus(placement.cpus);
    mt_placement_collect(profile, &placement);
    mt_places_collect(profile, &rank.spent, slice_ns);
    mt_profile_add(profile, MT_TABLE_time_rank, &rank);
    mt_profile_add(profile, MT_TABLE_placement, &placement);
}

MT_MODULE(time_tables) = {.collect = collect};
