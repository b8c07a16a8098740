#include "mpi/tally/team.h"

#include "base/clock.h"
#include "base/log.h"
#include "mpi/abi/api.h"
#include "mpi/tally/tree.h"

#include <time.h>

enum { TAG, LARGEST_MESSAGE = 1 << 30 };

struct mt_team mt_team;

/* Each nap is a small part of the wait so far, which bounds the delay that it adds. A very long
 * wait prints `hint`, unless that is NULL. */
static bool await(MPI_Request *request, const char *hint)
{
    static const uint64_t HINT_NS = UINT64_C(30000000000);
    enum { SPIN_NS = 100000, LONGEST_NAP_NS = 2000000 };
    uint64_t began = mt_clock_ns();
    for (int done = 0;;) {
        /* Open MPI looks at some of its queues only on every eighth test. */
        for (int i = 0; i < 8 && !done; i++)
            if (PMPI_Test(request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS)
                return false;
        if (done)
            return true;
        uint64_t waited = mt_clock_ns() - began;
        if (hint && waited > HINT_NS) {
            mt_log("%s", hint);
            hint = NULL;
        }
        if (waited > SPIN_NS)
            nanosleep(&(struct timespec){.tv_nsec = (long)MT_MIN(waited / 16, LONGEST_NAP_NS)},
                      NULL);
    }
}

bool mt_team_form(int rank, int size)
{
    MPI_Request request;
    const char *hint = rank == 0 || rank == size - 1
                           ? "still waiting for other ranks in MPI_Init; if some do not have the "
                             "library, set MEMTRACE_GATHER=no"
                           : NULL;
    mt_team.rank = rank;
    mt_team.size = size;
    mt_team.formed = PMPI_Comm_idup(MPI_COMM_WORLD, &mt_team.comm, &request) == MPI_SUCCESS &&
                     await(&request, hint);
    if (mt_team.formed)
        PMPI_Comm_set_errhandler(mt_team.comm, MPI_ERRORS_RETURN);
    return mt_team.formed;
}

void mt_team_dissolve(void)
{
    PMPI_Comm_free(&mt_team.comm);
    mt_team.formed = false;
}

void mt_team_send(int to, const void *bytes, size_t size)
{
    MPI_Request request;
    if (PMPI_Isend(bytes, (int)size, MPI_BYTE, to, TAG, mt_team.comm, &request) == MPI_SUCCESS)
        await(&request, NULL);
}

void mt_team_receive(int from, void *bytes, size_t size)
{
    MPI_Request request;
    if (PMPI_Irecv(bytes, (int)size, MPI_BYTE, from, TAG, mt_team.comm, &request) == MPI_SUCCESS)
        await(&request, NULL);
}

void mt_team_broadcast(void *bytes, size_t size)
{
    if (mt_team.rank)
        mt_team_receive(mt_tree_parent(mt_team.rank), bytes, size);
    for (int i = mt_tree_children(mt_team.rank, mt_team.size); i--;)
        mt_team_send(mt_tree_child(mt_team.rank, i), bytes, size);
}

void mt_team_highest(uint64_t *values, size_t count)
{
    for (int i = 0; i < mt_tree_children(mt_team.rank, mt_team.size); i++) {
        uint64_t theirs[MT_TEAM_MOST_VALUES] = {0};
        mt_team_receive(mt_tree_child(mt_team.rank, i), theirs, count * sizeof *values);
        for (size_t j = 0; j < count; j++)
            values[j] = MT_MAX(values[j], theirs[j]);
    }
    if (mt_team.rank)
        mt_team_send(mt_tree_parent(mt_team.rank), values, count * sizeof *values);
    mt_team_broadcast(values, count * sizeof *values);
}

bool mt_team_any(bool flag)
{
    uint64_t value = flag;
    mt_team_highest(&value, 1);
    return value;
}

static void swap_numbers(int to, int64_t mine, int from, int64_t *theirs)
{
    MPI_Request request;
    bool sending =
        PMPI_Isend(&mine, sizeof mine, MPI_BYTE, to, TAG, mt_team.comm, &request) == MPI_SUCCESS;
    mt_team_receive(from, theirs, sizeof *theirs);
    if (sending)
        await(&request, NULL);
}

void mt_team_exchange(int to, const struct mt_buffer *out, int from, struct mt_buffer *in,
                      size_t most)
{
    int64_t size = out->failed || out->size > LARGEST_MESSAGE ? 0 : (int64_t)out->size;
    int64_t coming = 0, wanted = 0;
    swap_numbers(to, size, from, &coming);
    uint8_t *room = coming && !in->failed && in->size + (size_t)coming <= most
                        ? mt_buffer_extend(in, (size_t)coming)
                        : NULL;
    swap_numbers(from, room != NULL, to, &wanted);
    in->failed |= (coming && !room) || out->failed || (size_t)size != out->size;
    in->failed |=
        PMPI_Sendrecv(out->bytes, wanted ? (int)size : 0, MPI_BYTE, wanted ? to : MPI_PROC_NULL,
                      TAG, room, room ? (int)coming : 0, MPI_BYTE, room ? from : MPI_PROC_NULL, TAG,
                      mt_team.comm, MPI_STATUS_IGNORE) != MPI_SUCCESS;
}

/* The contents move by blocking calls: both sides are ready, and a nap would stall the transfer. */
void mt_team_send_buffer(int to, const struct mt_buffer *buffer)
{
    int64_t size = buffer->failed ? -1 : (int64_t)buffer->size;
    bool wanted = false;
    mt_team_send(to, &size, sizeof size);
    mt_team_receive(to, &wanted, sizeof wanted);
    for (int64_t at = 0; wanted && at < size; at += LARGEST_MESSAGE)
        PMPI_Send(buffer->bytes + at, (int)MT_MIN(size - at, LARGEST_MESSAGE), MPI_BYTE, to, TAG,
                  mt_team.comm);
}

void mt_team_receive_buffer(int from, struct mt_buffer *buffer)
{
    int64_t size = -1;
    mt_team_receive(from, &size, sizeof size);
    uint8_t *room = size > 0 ? mt_buffer_extend(buffer, (size_t)size) : NULL;
    bool wanted = room != NULL;
    mt_team_send(from, &wanted, sizeof wanted);
    buffer->failed |= size != 0 && !wanted;
    for (int64_t at = 0; wanted && at < size; at += LARGEST_MESSAGE)
        buffer->failed |= PMPI_Recv(room + at, (int)MT_MIN(size - at, LARGEST_MESSAGE), MPI_BYTE,
                                    from, TAG, mt_team.comm, MPI_STATUS_IGNORE) != MPI_SUCCESS;
}

static void pull_all(const struct mt_buffer *senders, mt_team_consumer *consume, void *argument)
{
    for (size_t i = 0; i < senders->size / sizeof(int); i++) {
        int rank = ((const int *)senders->bytes)[i];
        struct mt_buffer theirs = {0};
        mt_team_send(rank, NULL, 0);
        mt_team_receive_buffer(rank, &theirs);
        consume(rank, &theirs, argument);
        mt_buffer_free(&theirs);
    }
}

/* The tree tells rank 0 who has something; a subtree is a run of ranks, so they come in order. */
bool mt_team_stream(struct mt_buffer *own, mt_team_consumer *consume, void *argument)
{
    struct mt_buffer senders = {0};
    bool sending = own->size || own->failed;
    if (sending && mt_team.rank)
        mt_buffer_append(&senders, &mt_team.rank, sizeof mt_team.rank);
    for (int i = 0; i < mt_tree_children(mt_team.rank, mt_team.size); i++)
        mt_team_receive_buffer(mt_tree_child(mt_team.rank, i), &senders);
    if (mt_team.rank)
        mt_team_send_buffer(mt_tree_parent(mt_team.rank), &senders);
    bool known = !senders.failed;
    mt_team_broadcast(&known, sizeof known);
    if (known && mt_team.rank == 0) {
        if (sending)
            consume(0, own, argument);
        pull_all(&senders, consume, argument);
    } else if (known && sending) {
        mt_team_receive(0, NULL, 0);
        mt_team_send_buffer(0, own);
    }
    mt_buffer_free(&senders);
    return known;
}
