#include "sampling/timer/instants.h"

#include "base/pages.h"
#include "runtime/session/session.h"
#include "sampling/source.h"

enum { SHORTEST_PERIOD_NS = MT_USUAL_PERIOD_NS / 10 };

static struct mt_instant_log *_Atomic instants;
static _Atomic uint64_t latest_seen;
static _Atomic unsigned used_stride = 1;

static uint64_t period_ns(void)
{
    enum mt_source source = mt_source_in_use();
    /* Windows start at ticks, so a user who sets their period gets as many as can be borne. */
    if (mt_settings.period >= 0 && source != MT_SOURCE_LDLAT)
        return SHORTEST_PERIOD_NS;
    if (source == MT_SOURCE_NONE)
        return MT_USUAL_PERIOD_NS;
    /* The ticks' cost keeps its share of a budget that is set lower or higher. */
    double scaled = MT_USUAL_PERIOD_NS * 3 / MT_MAX(mt_settings.overhead, 0.03);
    return MT_MAX((uint64_t)scaled, (uint64_t)SHORTEST_PERIOD_NS);
}

struct mt_schedule mt_instants_schedule(void)
{
    return (struct mt_schedule){mt_session.identity.token, period_ns()};
}

uint64_t mt_instant_time(uint64_t instant)
{
    struct mt_schedule schedule = mt_instants_schedule();
    return mt_schedule_time(&schedule, instant);
}

uint64_t mt_instant_next(uint64_t ns)
{
    struct mt_schedule schedule = mt_instants_schedule();
    return mt_schedule_next(&schedule, ns);
}

uint64_t mt_instants_stride(void)
{
    return instants ? MT_MAX(mt_instant_log_stride(instants), used_stride) : used_stride;
}

bool mt_instant_of(uint64_t instant, struct mt_instant_state *state)
{
    return instants && mt_instant_log_get(instants, instant, state);
}

bool mt_instant_latest(struct mt_instant_state *state)
{
    return mt_instant_of(latest_seen, state);
}

unsigned mt_instants_used(void)
{
    return used_stride;
}

void mt_instants_use_every(unsigned stride)
{
    used_stride = stride;
}

void mt_instants_record(uint64_t instant, struct mt_instant_state state)
{
    if (!instants)
        return;
    mt_instant_log_put(instants, instant, state);
    if (instant >= latest_seen && instant % mt_instant_log_stride(instants) == 0)
        latest_seen = instant;
}

static void start(void)
{
    if (!instants)
        instants = mt_pages_get(sizeof *instants);
}

static void reset(void)
{
    latest_seen = 0;
    if (instants)
        mt_pages_zero(instants, sizeof *instants);
}

MT_MODULE(instants) = {.start = start, .reset = reset};
