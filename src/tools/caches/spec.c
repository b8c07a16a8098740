#include "tools/caches/spec.h"

#include "output/text/figures.h"
#include "tools/cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#ifdef HAVE_HWLOC
#include <hwloc.h>
#endif

/* The histograms end at 2^35 cache lines. Below 1 KiB, a unit was surely forgotten. */
static const double SMALLEST_BYTES = 1024, LARGEST_BYTES = 0x1p40;
static const char SEPARATORS[] = ",; \t\r\n";

static void add_level(struct mt_caches *caches, uint64_t bytes, uint64_t cpus)
{
    size_t i = caches->count++;
    caches->levels[i] = (struct mt_cache_row){i + 1, bytes, cpus};
    caches->whole_bytes[i] = bytes;
    caches->sharers[i] = 1;
}

/* Reads a size such as "32K", "1.25 MiB" or "L2=1m" and moves `*text` past it. NAN if there is
 * none. Makers of CPUs mean powers of two whether they write KB or KiB, and so does this. */
static double read_size(const char **text, size_t level)
{
    static const char units[] = "kmgt";
    const char *at = *text;
    if (tolower((unsigned char)at[0]) == 'l' && at[1] == (char)('1' + level))
        at += 2 + strspn(at + 2, "dD=: ");
    if (!isdigit((unsigned char)*at) && *at != '.')
        return NAN;
    char *end;
    double size = strtod(at, &end);
    if (end == at)
        return NAN;
    at = end + strspn(end, " ");
    const char *unit = *at ? strchr(units, tolower((unsigned char)*at)) : NULL;
    if (unit) {
        size = ldexp(size, 10 * (int)(unit - units + 1));
        at += 1 + (tolower((unsigned char)at[1]) == 'i');
    }
    at += tolower((unsigned char)*at) == 'b';
    *text = unit || tolower((unsigned char)at[-1]) == 'b' ? at : end;
    return !**text || strchr(SEPARATORS, **text) ? size : NAN;
}

static char *parse_sizes(const char *spec, struct mt_caches *caches)
{
    for (const char *at = spec; *(at += strspn(at, SEPARATORS));) {
        const char *start = at;
        double bytes = read_size(&at, caches->count);
        int length = (int)strcspn(start, ",;");
        if (isnan(bytes))
            return mt_sprintf("'%.*s' is neither a size nor a file; give sizes from the first "
                              "level on, such as 32K,1M,32M, or an XML file from lstopo",
                              length, start);
        if (caches->count == MT_MOST_CACHES)
            return mt_sprintf("there can be %d levels at most", MT_MOST_CACHES);
        if (bytes < SMALLEST_BYTES || bytes > LARGEST_BYTES)
            return mt_sprintf("'%.*s' is not from 1K to 1T; a size needs a unit, as in 32K", length,
                              start);
        if (caches->count && bytes <= (double)caches->whole_bytes[caches->count - 1])
            return mt_sprintf(
                "'%.*s' is no larger than the level before it; give the first level first", length,
                start);
        add_level(caches, (uint64_t)bytes, 1);
    }
    return caches->count ? NULL : mt_sprintf("it is empty; give sizes such as 32K,1M,32M");
}

#ifdef HAVE_HWLOC
/* Takes the caches above the first CPU. Jobs seldom use a core's second thread, so `cpus` counts
 * cores. */
static char *parse_topology(const char *path, struct mt_caches *caches)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return mt_sprintf("hwloc could not start: %s", strerror(errno));
    bool loaded = hwloc_topology_set_xml(topology, path) == 0 && hwloc_topology_load(topology) == 0;
    for (hwloc_obj_t part = loaded ? hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0) : NULL; part;
         part = part->parent)
        if (hwloc_obj_type_is_dcache(part->type) && part->attr->cache.size >= MT_LINE_BYTES &&
            caches->count < MT_MOST_CACHES) {
            int cores =
                hwloc_get_nbobjs_inside_cpuset_by_type(topology, part->cpuset, HWLOC_OBJ_CORE);
            add_level(caches, part->attr->cache.size, (uint64_t)MT_MAX(cores, 1));
        }
    hwloc_topology_destroy(topology);
    if (!loaded)
        return mt_sprintf("%s is not a topology that hwloc can read; make one on that machine with "
                          "'lstopo FILE.xml'",
                          path);
    return caches->count ? NULL : mt_sprintf("the topology in %s has no caches", path);
}
#else
static char *parse_topology(const char *path, struct mt_caches *caches)
{
    (void)caches;
    return mt_sprintf("this memtrace was built without hwloc, so it cannot read %s; give sizes "
                      "such as 32K,1M,32M",
                      path);
}
#endif

char *mt_caches_parse(const char *spec, struct mt_caches *caches)
{
    *caches = (struct mt_caches){.chosen = true};
    char *problem = parse_sizes(spec, caches);
    size_t length = strlen(spec);
    bool named_like_file =
        strchr(spec, '/') || (length > 4 && strcasecmp(spec + length - 4, ".xml") == 0);
    if (!problem || (!named_like_file && access(spec, F_OK) != 0))
        return problem;
    free(problem);
    *caches = (struct mt_caches){.chosen = true};
    return access(spec, R_OK) == 0 ? parse_topology(spec, caches)
                                   : mt_sprintf("cannot read %s: %s", spec, strerror(errno));
}
