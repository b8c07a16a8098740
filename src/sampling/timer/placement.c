#include "sampling/timer/placement.h"

#include "base/file.h"
#include "base/format.h"
#include "base/lock.h"
#include "runtime/objects/objects.h"
#include "runtime/session/session.h"
#include "sampling/timer/host_limits.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_NUMA_ROWS = 4096 };

struct numa_count {
    uint32_t cpu_node, memory_node;
    uint64_t object;
    uint64_t samples;
};

static struct mt_host_limits limits;
static double throttled_before_s;
static const char *launcher = "";
static struct mt_lock lock; /* for `numa` */
static struct mt_table numa = MT_TABLE_OF(struct numa_count, samples, MOST_NUMA_ROWS);

/* Open MPI's and Hydra's come first, since under Slurm their ranks have Slurm's variables too. */
static const char *find_launcher(void)
{
    if (getenv("OMPI_COMM_WORLD_RANK"))
        return "openmpi";
    if (getenv("MPI_LOCALRANKID"))
        return "hydra";
    return getenv("SLURM_PROCID") ? "slurm" : "";
}

void mt_placement_prepare(void)
{
    mt_host_limits_read(&limits, "");
    throttled_before_s = mt_host_limits_throttled_s(&limits);
    launcher = find_launcher();
}

/* Looks up the first access of each window. The page may not have been touched yet; then it has no
 * node, and the sample is dropped. */
static void accesses(struct mt_thread *thread, const struct mt_accesses *batch)
{
    if (!limits.has_several_nodes || batch->position || !batch->count)
        return;
    uintptr_t address = mt_entry_address(batch->entries[0]);
    struct numa_count key = {.object = mt_object_find(thread, address).object};
    int node = -1;
    if (syscall(SYS_getcpu, NULL, &key.cpu_node, NULL) != 0 ||
        syscall(SYS_move_pages, 0, 1UL, &address, NULL, &node, 0) != 0 || node < 0)
        return;
    key.memory_node = (uint32_t)node;
    mt_lock(&lock);
    struct numa_count *count = mt_table_get(&numa, &key);
    if (count)
        count->samples++;
    mt_unlock(&lock);
}

void mt_placement_collect(struct mt_profile *profile, struct mt_placement_row *row)
{
    row->host_cpus = limits.cpus;
    row->quota_cpus = limits.quota_cpus;
    row->throttled_s = mt_host_limits_throttled_s(&limits) - throttled_before_s;
    row->launcher = mt_profile_text(profile, launcher);
    for (size_t i = 0; i < numa.count; i++) {
        const struct numa_count *count = mt_table_at(&numa, i);
        MT_PROFILE_ADD(profile, numa, .cpu_node = count->cpu_node,
                       .memory_node = count->memory_node,
                       .object = mt_object_export(profile, (uint32_t)count->object),
                       .distance = mt_numa_distance("", count->cpu_node, count->memory_node),
                       .samples = count->samples);
    }
}

static void reset(void)
{
    mt_lock(&lock);
    mt_table_clear(&numa);
    mt_unlock(&lock);
    throttled_before_s = mt_host_limits_throttled_s(&limits);
}

MT_MODULE(placement) = {.reset = reset, .accesses = accesses};
