#include "mpi/tally/period.h"

#include "base/clock.h"
#include "base/settings.h"
#include "mpi/tally/observer.h"
#include "mpi/tally/writers.h"
#include "runtime/session/notes.h"
#include "runtime/session/parts.h"
#include "runtime/session/session.h"
#include "runtime/session/writers.h"

#include <errno.h>

enum stage { UNUSED, BEFORE, OPEN, CLOSED };

static _Atomic int stage;
static uint64_t began_ns;
static bool wrote;

/* A job with a profiling period is often left to be killed afterwards, so the files that need no
 * other rank are written now. */
static void close_period(void)
{
    mt_session_set_collecting(false);
    mt_part_save(MT_ENDING_RUNNING);
    if (!mt_writer_chosen(mt_session.identity.rank))
        return;
    struct mt_profile own;
    mt_profile_init(&own);
    mt_session_collect(&own, MT_ENDING_RUNNING);
    struct mt_outcome outcome = {.own = &own, .writing_rank = true};
    mt_session_publish(&outcome);
    mt_mpi_write_alone(&outcome, false);
    mt_profile_free(&own);
    wrote = true;
}

static bool advance(int from, int to)
{
    return atomic_compare_exchange_strong(&stage, &from, to);
}

static void begin_call(const struct mt_mpi_call *call)
{
    (void)call;
    if (stage == CLOSED)
        return;
    int saved = errno;
    double now_s = 1e-9 * (double)(mt_clock_ns() - began_ns);
    if (stage == BEFORE && now_s >= mt_settings.profile_begin && advance(BEFORE, OPEN))
        mt_session_set_collecting(true);
    if (stage == OPEN && now_s > mt_settings.profile_end && advance(OPEN, CLOSED))
        close_period();
    errno = saved;
}

void mt_mpi_period_start(void)
{
    static struct mt_mpi_observer observer = {.begin = begin_call};
    if (mt_settings.profile_end <= mt_settings.profile_begin) {
        if (mt_settings.profile_end >= 0 || mt_settings.profile_begin > 0)
            mt_warn_job("PROFILE_END_TIME must be later than PROFILE_BEGIN_TIME; the whole run is "
                        "profiled");
        return;
    }
    began_ns = mt_clock_ns();
    stage = BEFORE;
    mt_session_set_collecting(false);
    mt_mpi_observe(&observer);
    begin_call(NULL);
}

bool mt_mpi_period_allows(void)
{
    return stage == UNUSED || stage == OPEN;
}

bool mt_mpi_period_wrote(void)
{
    return wrote;
}

static void collect(struct mt_profile *profile)
{
    mt_note_add(profile, stage == BEFORE,
                "PROFILE_BEGIN_TIME was not reached: nothing was collected");
}

MT_MODULE(mpi_period) = {.collect = collect};
