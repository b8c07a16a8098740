#include "sampling/timer/host_limits.h"

#include "base/file.h"
#include "base/format.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEXT = 1024 };

/* The text is empty if the file cannot be read. */
static char *read_in(const char *folder, const char *name, char text[static LONGEST_TEXT])
{
    char path[PATH_MAX];
    mt_format(path, sizeof path, "%s/%s", folder, name);
    if (mt_file_read_line(path, text, LONGEST_TEXT) != 0)
        text[0] = '\0';
    return text;
}

/* How many members of a list such as "0-3,8" are below `limit`. */
static uint64_t count_below(char *list, uint64_t limit)
{
    uint64_t count = 0;
    while (*list >= '0' && *list <= '9') {
        uint64_t first = strtoull(list, &list, 10);
        uint64_t last = *list == '-' ? strtoull(list + 1, &list, 10) : first;
        count += first < limit && first <= last ? MT_MIN(last + 1, limit) - first : 0;
        list += *list == ',';
    }
    return count;
}

/* In version 2 the file holds "QUOTA PERIOD" or "max PERIOD". Version 1 has -1 for no limit. */
static double quota_in(const char *folder)
{
    char text[LONGEST_TEXT], *rest = read_in(folder, "cpu.max", text);
    if (!*rest)
        read_in(folder, "cpu.cfs_quota_us", text);
    if (*rest < '0' || *rest > '9')
        return 0;
    double quota = (double)strtoull(rest, &rest, 10);
    uint64_t period = strtoull(*rest ? rest : read_in(folder, "cpu.cfs_period_us", text), NULL, 10);
    return period ? quota / (double)period : 0;
}

/* Goes up from the process's cgroup to the top of the hierarchy at `mount`. In a container the
 * lower folders may not exist, since the top is then the container's own cgroup. */
static void read_hierarchy(struct mt_host_limits *limits, const char *root, const char *mount,
                           const char *group)
{
    char folder[PATH_MAX], text[LONGEST_TEXT];
    size_t top =
        mt_format(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, *mount ? "/" : "", mount);
    mt_format(folder + top, sizeof folder - top, "%s", group);
    for (char *slash = folder + strlen(folder); slash && slash >= folder + top;
         slash = strrchr(folder, '/')) {
        *slash = '\0';
        double quota = quota_in(folder);
        if (quota > 0 && (limits->quota_cpus == 0 || quota < limits->quota_cpus)) {
            limits->quota_cpus = quota;
            mt_format(limits->limited_folder, sizeof limits->limited_folder, "%s", folder);
        }
        if (!*read_in(folder, "cpuset.cpus.effective", text))
            read_in(folder, "cpuset.effective_cpus", text);
        uint64_t cpus = count_below(text, UINT64_MAX);
        if (cpus && (!limits->cpus || cpus < limits->cpus))
            limits->cpus = cpus;
    }
}

void mt_host_limits_read(struct mt_host_limits *limits, const char *root)
{
    char text[LONGEST_TEXT], path[PATH_MAX];
    struct mt_buffer groups = {0};
    *limits = (struct mt_host_limits){
        .cpus = count_below(read_in(root, "sys/devices/system/cpu/online", text), UINT64_MAX)};
    limits->has_several_nodes =
        count_below(read_in(root, "sys/devices/system/node/online", text), UINT64_MAX) > 1;
    mt_format(path, sizeof path, "%s/proc/self/cgroup", root);
    /* Each line is "NUMBER:CONTROLLERS:PATH". Version 2 names no controllers. */
    char *rest = mt_file_read(path, &groups) == 0 ? (char *)groups.bytes : NULL;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && (!*controllers || strstr(controllers, "cpu")))
            read_hierarchy(limits, root, controllers, line);
    }
    mt_buffer_free(&groups);
}

double mt_host_limits_throttled_s(const struct mt_host_limits *limits)
{
    static const char in_us[] = "throttled_usec ", in_ns[] = "throttled_time ";
    char text[LONGEST_TEXT];
    if (limits->quota_cpus == 0)
        return 0;
    const char *found = strstr(read_in(limits->limited_folder, "cpu.stat", text), in_us);
    if (found)
        return 1e-6 * (double)strtoull(found + strlen(in_us), NULL, 10);
    found = strstr(text, in_ns);
    return found ? 1e-9 * (double)strtoull(found + strlen(in_ns), NULL, 10) : 0;
}

/* A node's file lists its distances to the nodes that are online, in their order. */
uint64_t mt_numa_distance(const char *root, unsigned from, unsigned to)
{
    char text[LONGEST_TEXT], name[64];
    uint64_t position = count_below(read_in(root, "sys/devices/system/node/online", text), to);
    mt_format(name, sizeof name, "sys/devices/system/node/node%u/distance", from);
    char *rest = read_in(root, name, text);
    uint64_t distance = strtoull(rest, &rest, 10);
    while (position--)
        distance = strtoull(rest, &rest, 10);
    return distance;
}
