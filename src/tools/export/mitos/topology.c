#include "tools/export/mitos/topology.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/export/mitos/folder.h"

#include <inttypes.h>
#include <stdlib.h>

#ifdef HAVE_HWLOC
#include <hwloc.h>
#endif

/* The elements around a CPU, from the outside in: its NUMA node, and its L3, L2 and L1 caches. */
enum { DEPTHS = 4, CACHE_LEVELS = 3 };

struct placed_cpu {
    int64_t parts[DEPTHS]; /* equal for CPUs that share that element */
    int64_t number;
    uint64_t bytes[DEPTHS];
};

static struct placed_cpu assumed_place(int64_t cpu, const struct mt_caches *caches)
{
    /* The negative numbers are not those of any real cache. */
    struct placed_cpu placed = {.parts = {0, -1, -2 - cpu, -2 - cpu}, .number = cpu};
    for (size_t i = 0; i < caches->count; i++)
        if (caches->levels[i].level >= 1 && caches->levels[i].level <= CACHE_LEVELS)
            placed.bytes[DEPTHS - caches->levels[i].level] = caches->levels[i].bytes;
    return placed;
}

#ifdef HAVE_HWLOC
static void find_places(struct placed_cpu *cpus, size_t count, const char *host)
{
    hwloc_topology_t topology = mt_mitos_load_topology(host);
    for (struct placed_cpu *cpu = cpus; cpu < cpus + count; cpu++) {
        hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(topology, (unsigned)cpu->number);
        if (!unit)
            continue;
        cpu->parts[0] = MT_MAX(hwloc_bitmap_first(unit->nodeset), 0);
        hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(topology, (unsigned)cpu->parts[0]);
        cpu->bytes[0] = node ? node->attr->numanode.local_memory / 1024 : 0; /* KiB, in MemAxes */
        for (hwloc_obj_t above = unit; above; above = above->parent)
            if (hwloc_obj_type_is_dcache(above->type) && above->attr->cache.depth <= CACHE_LEVELS) {
                cpu->parts[DEPTHS - above->attr->cache.depth] = above->logical_index;
                cpu->bytes[DEPTHS - above->attr->cache.depth] = above->attr->cache.size;
            }
    }
    hwloc_topology_destroy(topology);
}
#else
static void find_places(struct placed_cpu *cpus, size_t count, const char *host)
{
    (void)cpus, (void)count;
    mt_remark("this build has no hwloc, so hardware.xml only assumes which caches %s shares", host);
}
#endif

static int by_place(const void *left, const void *right)
{
    const struct placed_cpu *a = left, *b = right;
    for (size_t depth = 0; depth < DEPTHS; depth++)
        if (a->parts[depth] != b->parts[depth])
            return MT_COMPARE(a->parts[depth], b->parts[depth]);
    return MT_COMPARE(a->number, b->number);
}

/* How many elements two CPUs share. Either may be NULL. */
static int shared_depth(const struct placed_cpu *a, const struct placed_cpu *b)
{
    int depth = 0;
    while (a && b && depth < DEPTHS && a->parts[depth] == b->parts[depth])
        depth++;
    return depth;
}

static void put_cpu(FILE *stream, const struct placed_cpu *cpu, int already_open, int staying_open)
{
    for (int depth = already_open; depth < DEPTHS; depth++)
        fprintf(stream, "%*s<%s id=\"%" PRId64 "\" size=\"%" PRIu64 "\">\n", 2 * depth + 2, "",
                depth ? "Cache" : "NUMA", depth ? DEPTHS - depth : cpu->parts[0],
                cpu->bytes[depth]);
    fprintf(stream, "%*s<CPU id=\"%" PRId64 "\"/>\n", 2 * DEPTHS + 2, "", cpu->number);
    for (int depth = DEPTHS; depth-- > staying_open;)
        fprintf(stream, "%*s</%s>\n", 2 * depth + 2, "", depth ? "Cache" : "NUMA");
}

void mt_memaxes_write_topology(const char *folder, const char *host, const struct mt_caches *caches,
                               const int64_t *cpus, size_t count)
{
    /* MemAxes needs one CPU even if there are no samples. */
    struct placed_cpu *placed = mt_allocate(count, sizeof *placed);
    for (size_t i = 0; i == 0 || i < count; i++)
        placed[i] = assumed_place(count ? cpus[i] : 0, caches);
    count = MT_MAX(count, 1);
    find_places(placed, count, host);
    qsort(placed, count, sizeof *placed, by_place);
    char *path = mt_sprintf("%s/hardware.xml", folder);
    FILE *stream = mt_mitos_create(path);
    fputs("<Hardware id=\"0\">\n", stream);
    for (size_t i = 0; i < count; i++)
        put_cpu(stream, &placed[i], shared_depth(i ? &placed[i - 1] : NULL, &placed[i]),
                shared_depth(&placed[i], i + 1 < count ? &placed[i + 1] : NULL));
    fputs("</Hardware>\n", stream);
    mt_close_output(stream, path);
    free(path);
    free(placed);
}
