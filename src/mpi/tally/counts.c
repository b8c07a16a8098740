#include "mpi/tally/counts.h"

#include "base/lock.h"
#include "base/pages.h"
#include "runtime/session/session.h"

enum { MOST_GROUPS = 16384 };

bool mt_mpi_concurrent = true;
uint32_t mt_counted_peers;
struct mt_step_count (*mt_peer_counts)[2];
struct mt_table mt_group_counts = MT_TABLE_OF(struct mt_group_count, count, MOST_GROUPS);

struct mt_group_count *mt_group_count(uint32_t id)
{
    static struct mt_lock lock;
    mt_lock(&lock);
    struct mt_group_count *group = mt_table_get(&mt_group_counts, &(uint64_t){id});
    mt_unlock(&lock);
    return group;
}

static void start(void)
{
    if (!mt_session.identity.uses_mpi || mt_peer_counts)
        return;
    mt_peer_counts = mt_pages_get((size_t)mt_session.identity.size * sizeof *mt_peer_counts);
    mt_counted_peers = mt_peer_counts ? (uint32_t)mt_session.identity.size : 0;
}

MT_MODULE(mpi_counts) = {.start = start};
