/* Fills the rank's log of waits (model/waits/log.h) from its MPI calls.
 *
 * No tick is involved. A call reads the clock when it starts and when it ends, so it can tell for
 * itself whether an instant fell before it or inside it. Nearly all calls find that none did, at
 * the cost of three comparisons, and never come here. */
#ifndef MT_MPI_TALLY_WAIT_WATCH_H
#define MT_MPI_TALLY_WAIT_WATCH_H

#include "base/table.h"
#include "model/waits/log.h"
#include "mpi/tally/open_call.h"
#include "mpi/tally/tally.h"

/* The calls of one routine, from one place and in one context of regions, by the thread that
 * started MPI or by the others. The log knows it by its index. */
struct mt_wait_site {
    mt_place place;
    uint16_t routine, context;
    uint32_t is_main;
    /* Filled in when the job ends. */
    double seconds, wait_s;
    uint32_t instants, waiting_instants;
};

extern struct mt_wait_record {
    struct mt_wait_log *log; /* NULL without memory, or with MEMTRACE_WAITS=no */
    struct mt_table sites;
    uint64_t begin_ns, end_ns; /* after the job's epoch; the end is set when the session stops */
} mt_wait_record;

/* For a followed call whose start is at or past the thread's `waits.next_units`. */
void mt_waits_entered(const struct mt_mpi_call *call);

/* The call takes a step, which is the thread's first of this kind and subject since an instant. */
void mt_waits_step(const struct mt_mpi_call *call, struct mt_step step);

/* For a counted call that meets mt_waits_concern. `fruitless` is for a poll that found nothing. */
void mt_waits_left(const struct mt_mpi_call *call, unsigned routine, uint64_t end, bool fruitless);

static MT_ALWAYS_INLINE bool mt_waits_concern(const struct mt_mpi_thread *thread, uint64_t start,
                                              uint64_t end)
{
    return MT_UNLIKELY(end >= thread->waits.attention || end - start >= thread->waits.pause_units);
}

#endif
