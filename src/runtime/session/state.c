#include "runtime/session/state.h"

#include "base/clock.h"

#include <unistd.h>

struct mt_session mt_session;

bool mt_session_is_ours(void)
{
    return mt_session.process == getpid();
}

/* While collection is off, this is the time collected so far. While it is on, the RUNNING bit is
 * set, and the rest is what to subtract from the clock to get that time. Both are in one word so
 * that other threads never see half of a change. */
static _Atomic uint64_t collected_state;
#define RUNNING (UINT64_C(1) << 63)

uint64_t mt_session_collected_units(void)
{
    uint64_t state = collected_state;
    return state & RUNNING ? mt_clock_now() - (state & ~RUNNING) : state;
}

void mt_session_switch(bool collecting)
{
    if (atomic_exchange(&mt_session.collecting, collecting) == collecting)
        return;
    uint64_t collected = mt_session_collected_units();
    collected_state = collecting ? (mt_clock_now() - collected) | RUNNING : collected;
}
