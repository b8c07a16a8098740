/* Each thread's counts of its MPI calls. A call adds to one tally, whose key holds all that any
 * report groups by; every table is a sum of tallies. */
#ifndef MT_MPI_TALLY_H
#define MT_MPI_TALLY_H

#include "base/random.h"
#include "core/session.h"
#include "mpi/call.h"

#include <string.h>

/* Size bins: 0 for routines that move no data, 1 for 0 bytes, 2 for up to 4, and k up to 2^k. */
enum { MT_MPI_BINS = 65 };

struct mt_mpi_key {
    uint64_t caller; /* the return address */
    uint64_t routine : 16, bin : 8;
    uint64_t label : 24;   /* the context of ctx/ */
    uint64_t regions : 16; /* the context of core/regions.h */
    uint64_t comm_size : 32, stack : 32; /* 0 unless the settings ask for them */
};

struct mt_mpi_tally {
    struct mt_mpi_key key;
    uint64_t calls, ticks, bytes;
    mt_place place; /* of the caller */
};

enum { MT_MPI_RECENT_BITS = 9 };

struct mt_mpi_thread {
    /* The outermost call in progress: its wrapper's frame, or NULL, and its return address. */
    const void *frame, *caller;
    struct mt_thread *core;
    unsigned generation;      /* of the session, when the tables were last emptied */
    volatile unsigned label;  /* set by ctx/; 0 follows mt_mpi_main_label */
    uint64_t uncounted;       /* calls lost for want of memory */
    struct mt_table tallies;  /* and, once that is full: */
    struct mt_table overflow; /* by routine and bin alone */
    struct mt_table peers;    /* see peers.h */
    struct mt_mpi_tally *recent[1 << MT_MPI_RECENT_BITS];
    struct mt_mpi_tally discarded;
};

extern _Atomic unsigned mt_mpi_main_label;

/* The thread's state, or NULL without memory. */
struct mt_mpi_thread *mt_mpi_thread_of(struct mt_thread *thread);

/* Empties the thread's tables if the session has discarded what was gathered. */
void mt_mpi_thread_refresh(struct mt_mpi_thread *thread);

static inline unsigned mt_mpi_bin(uint64_t bytes)
{
    return bytes ? MT_MAX(mt_bit_length(bytes - 1), 2U) : 1;
}

static MT_ALWAYS_INLINE struct mt_mpi_tally **mt_mpi_recent(struct mt_mpi_thread *thread,
                                                            const struct mt_mpi_key *key)
{
    uint64_t words[3];
    memcpy(words, key, sizeof words);
    uint64_t mixed = (words[0] ^ words[1] << 7 ^ words[2]) * MT_GOLDEN_RATIO_64;
    return &thread->recent[mixed >> (64 - MT_MPI_RECENT_BITS)];
}

struct mt_mpi_tally *mt_mpi_tally_find(struct mt_mpi_thread *thread, struct mt_mpi_key key);

/* Adds to the calling thread's tally with this key. */
static MT_ALWAYS_INLINE void mt_mpi_tally_add(struct mt_mpi_thread *thread, struct mt_mpi_key key,
                                              uint64_t calls, uint64_t ticks, uint64_t bytes)
{
    struct mt_mpi_tally *tally = *mt_mpi_recent(thread, &key);
    if (MT_UNLIKELY(!tally || memcmp(&tally->key, &key, sizeof key) != 0 ||
                    thread->generation != mt_session.generation))
        tally = mt_mpi_tally_find(thread, key);
    tally->calls += calls;
    tally->ticks += ticks;
    tally->bytes += bytes;
}

/* Visits the tallies of all threads; a key may come up more than once. Signal-safe. */
typedef void mt_mpi_visitor(const struct mt_mpi_tally *tally, void *argument);
void mt_mpi_each_tally(mt_mpi_visitor *visit, void *argument);

#endif
