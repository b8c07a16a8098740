/* The requests that still matter to the profile, by handle: receives whose bytes are not known yet,
 * and persistent requests. The caller keeps threads apart.
 *
 * MPI frees a request inside the call that completes it, so another thread may be given the same
 * handle before that call has looked it up. Every change therefore has a serial number, and a
 * lookup says as of when. */
#ifndef MT_MPI_TALLY_PENDING_H
#define MT_MPI_TALLY_PENDING_H

#include "model/waits/step.h"
#include "mpi/tally/record.h"

struct mt_pending {
    uint64_t handle;
    uint64_t born, replaced; /* serial numbers */
    bool persistent;
    bool awaited;                    /* bytes are to be credited to `receipt` on completion */
    struct mt_mpi_transfer transfer; /* of each start, if it is persistent */
    struct mt_mpi_receipt receipt;
    /* The step of each start, if it is persistent. Otherwise its need, which matters only while
     * that is from MT_ANY_SENDER, in the communicator `sender_comm`. */
    struct mt_step step;
    uintptr_t sender_comm;
};

enum { MT_MOST_PENDING = 1 << 17, MT_MOST_REPLACED = 4096 };

/* These two may be read without keeping threads apart. */
extern _Atomic uint64_t mt_pending_serial;
extern _Atomic uint32_t mt_pending_count;

/* MPI has given `handle` to a new request: sets aside whatever had it before. */
void mt_pending_replace(uint64_t handle);

/* The same, and adds an entry for the new request, whose `transfer` and `receipt` are the caller's
 * to fill. NULL at the limit or without memory. */
struct mt_pending *mt_pending_add(uint64_t handle);

/* The entry that had `handle` when mt_pending_serial was `serial`, or NULL. Any change to the set
 * may move it. */
struct mt_pending *mt_pending_find(uint64_t handle, uint64_t serial);

void mt_pending_remove(struct mt_pending *entry);

#endif
