/* The library's own messages between ranks, on a private copy of MPI_COMM_WORLD.
 *
 * Waiting ranks sleep, since spinning would starve the others where ranks outnumber cores. Running
 * out of memory never leaves a partner waiting: every message is still answered. */
#ifndef MT_MPI_TALLY_TEAM_H
#define MT_MPI_TALLY_TEAM_H

#include "base/buffer.h"
#include "mpi/abi/types.h"

struct mt_team {
    bool formed;
    int rank, size;
    MPI_Comm comm;
};
extern struct mt_team mt_team;

/* Collective. Call it before the application can set attributes, which a copy would inherit. */
bool mt_team_form(int rank, int size);
void mt_team_dissolve(void);

/* Collective: rank 0's bytes reach all ranks; whether `flag` is true on any rank. */
void mt_team_broadcast(void *bytes, size_t size);
bool mt_team_any(bool flag);

/* Collective: each of up to MT_TEAM_MOST_VALUES values becomes the highest that any rank has. */
enum { MT_TEAM_MOST_VALUES = 8 };
void mt_team_highest(uint64_t *values, size_t count);

/* A short message. */
void mt_team_send(int to, const void *bytes, size_t size);
void mt_team_receive(int from, void *bytes, size_t size);

/* A buffer of any size, which is appended to the receiver's. That has `failed` set if the sender's
 * had, or if there is no room. Nothing but the size is sent until the receiver is ready. */
void mt_team_send_buffer(int to, const struct mt_buffer *buffer);
void mt_team_receive_buffer(int from, struct mt_buffer *buffer);

/* Sends a buffer to one rank while appending another's to `in`, as ranks in a ring can do without
 * deadlock. `in` has `failed` set if it would grow past `most` bytes, or if either buffer is lost.
 */
void mt_team_exchange(int to, const struct mt_buffer *out, int from, struct mt_buffer *in,
                      size_t most);

/* Collective: in rank order, the buffers that are not empty pass through `consume` on rank 0, which
 * never holds two. A lost buffer has `failed` set. False if memory ran out before any was passed.
 */
typedef void mt_team_consumer(int rank, struct mt_buffer *buffer, void *argument);
bool mt_team_stream(struct mt_buffer *own, mt_team_consumer *consume, void *argument);

#endif
