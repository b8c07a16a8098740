#include "sampling/source.h"

#include "base/lock.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"
#include "sampling/hardware/channel.h"

#include <errno.h>

#ifdef HAVE_ZYDIS
#define FALLBACK MT_SOURCE_SOFT
#else
#define FALLBACK MT_SOURCE_NONE
#endif

struct mt_plan mt_source_plan;

static void (*take_offer)(struct mt_thread *, uintptr_t pc, uintptr_t address);
static struct mt_lock lock;
static _Atomic uint64_t chosen_for; /* the session's began_units */
static enum mt_source chosen;
static struct mt_obstacle obstacle; /* to the source that was asked for; no remedy if none */

static enum mt_source choose(void)
{
    obstacle.remedy = NULL;
    enum mt_source asked = (enum mt_source)mt_settings.source;
    if (asked == MT_SOURCE_NONE)
        return asked;
    if (asked == MT_SOURCE_SOFT)
        return mt_tracer_is_built(&obstacle) ? asked : FALLBACK;
    bool works = mt_plan_source(&mt_source_plan, asked, &mt_settings, &obstacle) &&
                 mt_plan_try(&mt_source_plan, &obstacle);
    return works ? asked : FALLBACK;
}

enum mt_source mt_source_in_use(void)
{
    if (MT_LIKELY(chosen_for == mt_session.began_units))
        return chosen;
    int saved = errno;
    mt_lock(&lock);
    if (chosen_for != mt_session.began_units) {
        chosen = choose();
        chosen_for = mt_session.began_units;
    }
    mt_unlock(&lock);
    errno = saved;
    return chosen;
}

bool mt_source_uses_pt(void)
{
    return mt_source_in_use() == MT_SOURCE_PT_LOAD || mt_source_in_use() == MT_SOURCE_PT_TIME;
}

void mt_source_offer_watch(struct mt_thread *thread, uintptr_t pc, uintptr_t address,
                           double accesses)
{
    (void)accesses;
    if (take_offer)
        take_offer(thread, pc, address);
}

void mt_source_take_offers(void (*take)(struct mt_thread *, uintptr_t pc, uintptr_t address))
{
    take_offer = take;
}

static void explain_fallback(void)
{
    char asked[16], used[16];
    mt_settings_choice_name("MEMTRACE_SOURCE", mt_source_in_use(), used, sizeof used);
    if (!obstacle.remedy)
        return;
    mt_settings_choice_name("MEMTRACE_SOURCE", mt_settings.source, asked, sizeof asked);
    mt_warn_job("using source %s, not %s: %s; %s", used, asked, obstacle.cause, obstacle.remedy);
}

/* Under `memtrace run`, every rank is a job of its own until it calls MPI_Init. So that they do not
 * all speak, a session without MPI waits until it is known to be the last. */
static void start(void)
{
    if (mt_session.identity.uses_mpi)
        explain_fallback();
}

static void stop(void)
{
    if (!mt_session.identity.uses_mpi && !mt_session.restarting)
        explain_fallback();
}

MT_MODULE(source) = {.start = start, .stop = stop};
