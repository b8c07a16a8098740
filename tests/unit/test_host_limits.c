/* Reading a machine's limits. Made-up copies of /sys and /proc stand in for containers, batch
 * systems and NUMA machines. */
#include "sampling/timer/host_limits.h"
#include "tools/cli/cli.h"
#include "unit.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>

static char root[32];
static struct mt_host_limits limits;

static void put(const char *name, const char *text)
{
    char *path = mt_sprintf("%s/%s", root, name);
    char *folder = mt_sprintf("%.*s", (int)(strrchr(path, '/') - path), path);
    assert_int_equal(mt_make_folder(folder), 0);
    FILE *stream = mt_open_output(path);
    fprintf(stream, "%s\n", text);
    mt_close_output(stream, path);
    free(folder);
    free(path);
}

static int make_root(__attribute__((unused)) void **state)
{
    memcpy(root, "/tmp/memtrace-XXXXXX", sizeof "/tmp/memtrace-XXXXXX");
    return !mkdtemp(root);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_root(__attribute__((unused)) void **state)
{
    return nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

TEST(nothing_is_known_without_the_files)
{
    mt_host_limits_read(&limits, root);
    assert_true(!limits.cpus && limits.quota_cpus == 0 && !limits.has_several_nodes);
    assert_int_equal(mt_numa_distance(root, 0, 1), 0);
}

TEST(the_tightest_limit_of_version_2_counts)
{
    put("sys/devices/system/cpu/online", "0-63");
    put("proc/self/cgroup", "0::/job/step");
    put("sys/fs/cgroup/job/cpu.max", "250000 100000");
    put("sys/fs/cgroup/job/cpu.stat", "usage_usec 9\nthrottled_usec 1500000");
    put("sys/fs/cgroup/job/step/cpu.max", "max 100000");
    put("sys/fs/cgroup/job/step/cpuset.cpus.effective", "0-3,32-35,40");
    mt_host_limits_read(&limits, root);
    assert_int_equal(limits.cpus, 9);
    assert_near(limits.quota_cpus, 2.5, 1e-12);
    assert_near(mt_host_limits_throttled_s(&limits), 1.5, 1e-12);
}

TEST(a_container_of_version_1_sees_its_own_cgroup_at_the_top)
{
    put("sys/devices/system/cpu/online", "0-15");
    put("proc/self/cgroup", "5:memory:/docker/a\n4:cpu,cpuacct:/docker/a\n3:cpuset:/docker/a");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.stat", "nr_periods 3\nthrottled_time 2000000000");
    put("sys/fs/cgroup/cpuset/cpuset.effective_cpus", "0-7");
    mt_host_limits_read(&limits, root);
    assert_int_equal(limits.cpus, 8);
    assert_near(limits.quota_cpus, 2, 1e-12);
    assert_near(mt_host_limits_throttled_s(&limits), 2, 1e-12);
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
    mt_host_limits_read(&limits, root);
    assert_near(limits.quota_cpus, 0, 0);
}

TEST(nodes_need_not_be_numbered_in_a_row)
{
    put("sys/devices/system/node/online", "0,8,252-253");
    put("sys/devices/system/node/node8/distance", "40 10 80 90");
    mt_host_limits_read(&limits, root);
    assert_true(limits.has_several_nodes);
    assert_int_equal(mt_numa_distance(root, 8, 0), 40);
    assert_int_equal(mt_numa_distance(root, 8, 8), 10);
    assert_int_equal(mt_numa_distance(root, 8, 253), 90);
}

#define IN_A_TREE(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_TREE(nothing_is_known_without_the_files),
        IN_A_TREE(the_tightest_limit_of_version_2_counts),
        IN_A_TREE(a_container_of_version_1_sees_its_own_cgroup_at_the_top),
        IN_A_TREE(nodes_need_not_be_numbered_in_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
