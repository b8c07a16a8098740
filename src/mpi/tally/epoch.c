#include "mpi/tally/epoch.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/format.h"
#include "base/random.h"
#include "mpi/abi/api.h"
#include "mpi/tally/team.h"
#include "mpi/tally/tree.h"
#include "runtime/session/session.h"

#include <string.h>
#include <unistd.h>

enum { ROUND_TRIPS = 16, TAG = 1 };

static bool several_clocks;
static uint64_t longest_trip_ns; /* of those that this rank took its time from */

struct epoch {
    uint64_t clock, ns;
};

/* Equal for processes that read the same CLOCK_MONOTONIC: one boot, and one time namespace. */
static uint64_t clock_identity(void)
{
    char text[256] = {0}, offsets[128] = {0};
    if (mt_file_read_line("/proc/sys/kernel/random/boot_id", text, sizeof text) != 0)
        gethostname(text, sizeof text - 1);
    mt_file_read_line("/proc/self/timens_offsets", offsets, sizeof offsets);
    return mt_hash_bytes(text, strlen(text)) + mt_hash_bytes(offsets, strlen(offsets));
}

/* Blocking calls, since the error is half of the shortest round trip. */
static void tell_time(int child, struct epoch mine)
{
    uint64_t clock = mine.clock;
    mt_team_send(child, &mine, sizeof mine);
    mt_team_receive(child, &clock, sizeof clock);
    for (int i = 0; clock != mine.clock && i < ROUND_TRIPS; i++) {
        PMPI_Recv(NULL, 0, MPI_BYTE, child, TAG, mt_team.comm, MPI_STATUS_IGNORE);
        uint64_t since_epoch = mt_clock_ns() - mine.ns;
        PMPI_Send(&since_epoch, 1, MPI_UINT64_T, child, TAG, mt_team.comm);
    }
}

static uint64_t ask_time(int parent, uint64_t clock)
{
    struct epoch theirs = {clock, mt_clock_ns()};
    mt_team_receive(parent, &theirs, sizeof theirs);
    mt_team_send(parent, &clock, sizeof clock);
    uint64_t epoch = theirs.ns, shortest = UINT64_MAX;
    for (int i = 0; clock != theirs.clock && i < ROUND_TRIPS; i++) {
        uint64_t since_epoch = 0, asked = mt_clock_ns();
        PMPI_Sendrecv(NULL, 0, MPI_BYTE, parent, TAG, &since_epoch, 1, MPI_UINT64_T, parent, TAG,
                      mt_team.comm, MPI_STATUS_IGNORE);
        uint64_t trip = mt_clock_ns() - asked;
        if (trip < shortest) {
            shortest = trip;
            epoch = asked + trip / 2 - since_epoch;
        }
    }
    if (clock != theirs.clock)
        longest_trip_ns = MT_MAX(longest_trip_ns, shortest);
    return epoch;
}

/* Ranks of one host that the tree reached by different ways take the first one's estimate. */
static uint64_t agree_within_host(struct epoch mine)
{
    MPI_Comm host;
    struct epoch first = mine;
    if (PMPI_Comm_split(mt_team.comm, (int)(mine.clock >> 33), 0, &host) == MPI_SUCCESS) {
        PMPI_Bcast(&first, sizeof first, MPI_BYTE, 0, host);
        PMPI_Comm_free(&host);
    }
    return first.clock == mine.clock ? first.ns : mine.ns;
}

static uint64_t carry_epoch(struct epoch mine)
{
    if (mt_team.rank)
        mine.ns = ask_time(mt_tree_parent(mt_team.rank), mine.clock);
    for (int i = mt_tree_children(mt_team.rank, mt_team.size); i--;)
        tell_time(mt_tree_child(mt_team.rank, i), mine);
    return mine.ns;
}

/* A spawned job runs beside its parent, under the same batch job id. */
static struct mt_identity propose_identity(void)
{
    struct mt_identity identity = mt_identity_lead(mt_team.size, true);
    MPI_Comm parent = MPI_COMM_NULL;
    size_t length = strlen(identity.job);
    PMPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        mt_format(identity.job + length, sizeof identity.job - length, ".%d", getpid());
    return identity;
}

struct mt_identity mt_team_identity(void)
{
    uint64_t clock = clock_identity();
    struct {
        struct mt_identity identity;
        uint64_t clock;
    } lead = {.clock = clock};
    if (mt_team.rank == 0)
        lead.identity = propose_identity();
    mt_team_broadcast(&lead, sizeof lead);
    lead.identity.rank = mt_team.rank;
    several_clocks = mt_team_any(lead.clock != clock);
    if (several_clocks)
        lead.identity.epoch_ns = agree_within_host(
            (struct epoch){clock, carry_epoch((struct epoch){clock, lead.identity.epoch_ns})});
    return lead.identity;
}

uint64_t mt_team_clock_tolerance_ns(void)
{
    if (!several_clocks)
        return 0;
    uint64_t first = mt_session.identity.epoch_ns;
    uint64_t again = carry_epoch((struct epoch){clock_identity(), first});
    uint64_t highest[] = {MT_MAX(first, again) - MT_MIN(first, again), longest_trip_ns};
    mt_team_highest(highest, MT_LENGTH(highest));
    /* Two ranks may err in opposite directions, each by half a trip for every level of the tree. */
    return 2 * highest[0] + (uint64_t)mt_tree_children(0, mt_team.size) * highest[1];
}
