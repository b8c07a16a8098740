/* Each thread's counts of its MPI calls. A call adds to one tally, and every table of every report
 * is a sum of tallies. */
#ifndef MT_MPI_TALLY_TALLY_H
#define MT_MPI_TALLY_TALLY_H

#include "base/random.h"
#include "model/waits/step.h"
#include "mpi/tally/polling.h"
#include "mpi/tally/record.h"
#include "runtime/session/loadmap.h"
#include "runtime/session/session.h"

#include <string.h>

/* A thread that completes a receive moves the posting call to the bin of what arrived, in its own
 * table. So one tally may be negative, and only sums over all threads mean anything. */
struct mt_mpi_tally {
    struct mt_mpi_key key;
    int64_t calls, units;
    uint64_t bytes;
    mt_place place;        /* of the caller */
    struct mt_polls polls; /* the untimed ones are in `calls`, but not in `units` */
};

enum { MT_MPI_RECENT_BITS = 9 };

/* The latest poll of a loop that has found nothing so far. */
struct mt_last_poll {
    uint64_t since; /* about when the loop began; 0 if there is none */
    const void *caller;
    uint32_t routine, need_count;
    struct mt_step needs[8];
};

/* A thread's place among the instants, for wait_watch.h. Times without _ns are in clock units. */
struct mt_wait_thread {
    uint64_t next_units;  /* when the next instant falls */
    uint64_t attention;   /* calls that end at this time or later must be looked at */
    uint64_t pause_units; /* and so must those that take this long */
    uint32_t stamp;       /* 1 + the latest instant that has passed; 0 before the first */
    bool progress_wanted; /* it has not communicated since that instant */
    bool was_polling;     /* and it was polling when that instant fell */
    bool polling;         /* its latest polls found nothing, and may be open in the log */
    volatile bool busy;   /* it is in one of wait_watch.h's functions */
    bool excludes;        /* its latest lock on an RMA window was exclusive */
    uint64_t next_instant, instant_ns;
    double unit_ns;
    struct mt_last_poll last_poll;
};

struct mt_mpi_thread {
    /* The outermost call in progress: its wrapper's frame, or NULL, and its return address. */
    const void *frame, *caller;
    const struct mt_mpi_call *call; /* valid only while `start` is not 0 */
    uint64_t start;                 /* of that call; 0 if it is not being timed */
    uint64_t units;                 /* of all the calls that were timed, in any generation */
    struct mt_thread *core;
    unsigned generation;     /* of the session, when the tables were last emptied */
    volatile uint16_t label; /* set by ctx/; 0 follows mt_mpi_main_label */
    struct mt_wait_thread waits;
    struct mt_polling polling;
    uint32_t windows; /* `core->windows` at the end of the latest run of polls */
    /* A running estimate of the untimed polls' time; and its value when the generation began. */
    uint64_t poll_units, earlier_poll_units;
    void *spent_watch;        /* see mt_mpi_unwatch */
    uint64_t uncounted;       /* calls lost for want of memory */
    struct mt_table tallies;  /* and, once that is full: */
    struct mt_table overflow; /* by routine and bin alone */
    struct mt_mpi_tally *recent[1 << MT_MPI_RECENT_BITS];
    struct mt_mpi_tally discarded;
};

extern volatile uint16_t mt_mpi_main_label;

/* Whether COLLECTIVE_BARRIER is in force, so that there may be tallies of MT_MPI_SYNCHRONIZATION.
 */
extern bool mt_mpi_barriers_used;

/* The thread's state, or NULL without memory. */
struct mt_mpi_thread *mt_mpi_thread_of(struct mt_thread *thread);

/* The key's small fields are gathered by shifts, so that the hot path keeps them in registers. */
static MT_ALWAYS_INLINE uint64_t mt_mpi_key_kind(const struct mt_mpi_key *key)
{
    return key->routine | (uint64_t)key->bin << 16 | (uint64_t)key->regions << 32 |
           (uint64_t)key->label << 48;
}

static MT_ALWAYS_INLINE struct mt_mpi_tally **mt_mpi_recent(struct mt_mpi_thread *thread,
                                                            const struct mt_mpi_key *key)
{
    uint64_t mixed = key->caller ^ mt_mpi_key_kind(key) << 7 ^ key->comm_size ^ key->stack << 8;
    return &thread->recent[mixed * MT_GOLDEN_RATIO_64 >> (64 - MT_MPI_RECENT_BITS)];
}

/* The calling thread's tally with this key, if it was used lately; or NULL. */
static MT_ALWAYS_INLINE struct mt_mpi_tally *mt_mpi_tally_recent(struct mt_mpi_thread *thread,
                                                                 struct mt_mpi_key key)
{
    struct mt_mpi_tally *tally = *mt_mpi_recent(thread, &key);
    return MT_LIKELY(tally && tally->key.caller == key.caller &&
                     mt_mpi_key_kind(&tally->key) == mt_mpi_key_kind(&key) &&
                     tally->key.comm_size == key.comm_size && tally->key.stack == key.stack &&
                     thread->generation == mt_session.generation)
               ? tally
               : NULL;
}

/* The same, added if it is new. Never NULL. */
struct mt_mpi_tally *mt_mpi_tally_find(struct mt_mpi_thread *thread, const struct mt_mpi_key *key);

static MT_ALWAYS_INLINE struct mt_mpi_tally *mt_mpi_tally_get(struct mt_mpi_thread *thread,
                                                              struct mt_mpi_key key)
{
    struct mt_mpi_tally *tally = mt_mpi_tally_recent(thread, key);
    if (MT_LIKELY(tally))
        return tally;
    struct mt_mpi_key copy = key; /* so that `key` itself need not be in memory */
    return mt_mpi_tally_find(thread, &copy);
}

static MT_ALWAYS_INLINE void mt_mpi_tally_add(struct mt_mpi_thread *thread, struct mt_mpi_key key,
                                              int64_t calls, int64_t units, uint64_t bytes)
{
    struct mt_mpi_tally *tally = mt_mpi_tally_get(thread, key);
    tally->calls += calls;
    tally->units += units;
    tally->bytes += bytes;
}

/* The rest is signal-safe, and may be called while threads are counting. */

/* The thread's state if it holds tallies of the present generation, or NULL. */
const struct mt_mpi_thread *mt_mpi_current_state(const struct mt_thread *thread);

/* Goes through a thread's tallies, each with the estimated time of its untimed polls added. */
struct mt_mpi_tallies {
    const struct mt_mpi_thread *thread;
    struct mt_poll_estimate polls;
    size_t next;
    struct mt_mpi_tally tally;
};
struct mt_mpi_tallies mt_mpi_tallies_of(const struct mt_mpi_thread *thread);
bool mt_mpi_tallies_next(struct mt_mpi_tallies *tallies);

#endif
