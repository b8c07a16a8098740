/* What a thread was doing at each instant, in a fixed amount of memory. When the log is full, every
 * other instant is dropped, so it always holds the multiples of a power of two. Ranks that have run
 * equally long therefore hold the same instants. Signal-safe, and without locks. */
#ifndef MT_MODEL_TIME_INSTANT_LOG_H
#define MT_MODEL_TIME_INSTANT_LOG_H

#include "base/compiler.h"

#include <stdatomic.h>

/* Instant n has entry n modulo this number. Since it is odd, the first so many multiples of any
 * power of two all have different entries, and nothing has to move when instants are dropped. */
enum { MT_INSTANT_LOG_ENTRIES = 32767 };

struct mt_instant_state {
    uint32_t path;    /* a handle of a call path, or 0 */
    uint16_t context; /* of regions */
    uint8_t part;     /* enum mt_time_part */
    bool in_mpi;      /* also set if `part` is MT_TIME_PREEMPTED inside MPI */
};

/* Zeroed, it is empty. */
struct mt_instant_log {
    _Atomic uint64_t latest; /* the highest instant that was offered */
    struct mt_instant_entry {
        _Atomic uint64_t instant; /* plus 1; 0 while the entry is empty or being written */
        _Atomic uint64_t state;
    } entries[MT_INSTANT_LOG_ENTRIES];
};

/* The log keeps the instants that are multiples of this power of two. */
uint64_t mt_instant_log_stride(const struct mt_instant_log *log);

/* Stores or replaces the state at `instant`, unless that is one of those dropped. */
void mt_instant_log_put(struct mt_instant_log *log, uint64_t instant,
                        struct mt_instant_state state);

/* False if nothing is known of `instant`. */
bool mt_instant_log_get(const struct mt_instant_log *log, uint64_t instant,
                        struct mt_instant_state *state);

#endif
