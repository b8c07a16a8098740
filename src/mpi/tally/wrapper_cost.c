/* What the wrappers themselves cost, for the report's estimate of its overhead. A tick that finds a
 * thread inside an MPI call, but in this library's code, stands for time spent in a wrapper. Unlike
 * a cost for each call that is measured in a loop, this includes the wrappers' cache misses. It
 * leaves out the few instructions before a call is noted and after it is ended.
 *
 * It also leaves out the microseconds in which a call notes that an instant has passed. Ticks come
 * just after instants too, so they meet that work up to a hundred times more often than its share.
 */
#include "mpi/tally/tally.h"

static _Atomic uint64_t wrappers_ns;
static struct mt_code_range own_code;

static void pc_sample(struct mt_thread *thread, uintptr_t pc, uint64_t cpu_ns)
{
    const struct mt_mpi_thread *state = thread->slots[MT_SLOT_MPI];
    if (state && state->frame && !state->waits.busy && pc >= own_code.low && pc < own_code.high)
        wrappers_ns += cpu_ns;
}

static void start(void)
{
    if (mt_session.identity.uses_mpi)
        mt_loadmap_range((uintptr_t)start, &own_code);
}

static void reset(void)
{
    wrappers_ns = 0;
}

static void collect(struct mt_profile *profile)
{
    if (wrappers_ns)
        MT_PROFILE_ADD(profile, mpi_rank, .rank = (uint64_t)mt_session.identity.rank,
                       .wrappers_s = 1e-9 * (double)wrappers_ns);
}

MT_MODULE(mpi_wrapper_cost) = {
    .start = start, .reset = reset, .pc_sample = pc_sample, .collect = collect};
