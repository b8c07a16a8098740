/* The pure parts of the division of time, against threads that are simulated step by step. */
#include "base/random.h"
#include "model/time/idleness.h"
#include "model/time/instant_log.h"
#include "model/time/slices.h"
#include "unit.h"

#include <stdlib.h>

enum { MS = 1000000 };

static void spend(struct mt_time_reading *clocks, enum mt_time_part part, bool in_mpi, uint64_t ns)
{
    clocks->wall += ns;
    clocks->mpi += in_mpi ? (int64_t)ns : 0;
    clocks->cpu += part == MT_TIME_COMPUTE || part == MT_TIME_SYSTEM ? ns : 0;
    clocks->user_sampled += part == MT_TIME_COMPUTE ? ns : 0;
    clocks->system_sampled += part == MT_TIME_SYSTEM ? ns : 0;
    clocks->run_delay += part == MT_TIME_PREEMPTED ? ns : 0;
}

static struct mt_time_spent divide_once(struct mt_time_reading clocks)
{
    struct mt_divider divider = {.last.has_run_delay = clocks.has_run_delay};
    return mt_divide(&divider, &clocks);
}

TEST(any_readings_give_parts_that_sum_to_the_elapsed_time)
{
    uint64_t seed = 1;
    struct mt_divider divider = {0};
    struct mt_time_reading clocks = {0};
    for (int i = 0; i < 20000; i++) {
        uint64_t wall = mt_random(&seed) % MS;
        clocks.wall += wall;
        clocks.cpu += mt_random(&seed) % MS;
        clocks.user_sampled += mt_random(&seed) % 2 * MS;
        clocks.system_sampled += mt_random(&seed) % 2 * MS;
        clocks.run_delay += mt_random(&seed) % MS;
        clocks.own_threads += mt_random(&seed) % 1000;
        clocks.mpi += (int64_t)(mt_random(&seed) % MS) - MS / 4;
        clocks.has_run_delay = mt_random(&seed) % 8;
        clocks.never_slept = mt_random(&seed) % 2;
        mt_divider_see(&divider, mt_random(&seed) % MT_TIME_MPI, mt_random(&seed) % 2, MS);
        struct mt_time_spent spent = mt_divide(&divider, &clocks);
        assert_near(mt_time_spent_total(&spent), 1e-9 * (double)wall, 1e-12);
        assert_true(spent.compute >= 0 && spent.system >= 0 && spent.blocked >= 0);
        assert_true(spent.preempted >= 0 && spent.off_cpu >= 0 && spent.mpi >= 0);
        assert_true(spent.mpi_preempted <= spent.mpi + 1e-12);
    }
}

/* Steps of a millisecond alternate between MPI and the program, far below the readings' period. The
 * kernel's time is all on one side, and one sample in each period shows which. */
TEST(samples_tell_on_which_side_of_mpi_the_kernel_ran)
{
    for (int kernel_in_mpi = 0; kernel_in_mpi < 2; kernel_in_mpi++) {
        uint64_t seed = 2;
        struct mt_time_reading clocks = {.has_run_delay = true};
        struct mt_divider divider = {.last = clocks};
        struct mt_time_spent sum = {0};
        for (int period = 0; period < 500; period++) {
            for (int step = 0; step < 5; step++) {
                spend(&clocks, MT_TIME_SYSTEM, kernel_in_mpi, MS / 2);
                spend(&clocks, MT_TIME_COMPUTE, kernel_in_mpi, MS / 2);
                spend(&clocks, MT_TIME_COMPUTE, !kernel_in_mpi, MS);
            }
            if (mt_random(&seed) % 4 == 0)
                mt_divider_see(&divider, MT_TIME_SYSTEM, kernel_in_mpi, 10 * MS);
            struct mt_time_spent spent = mt_divide(&divider, &clocks);
            mt_time_spent_add(&sum, &spent, 1);
        }
        assert_near(sum.mpi, 2.5, 1e-9);
        assert_near(sum.system, kernel_in_mpi ? 0 : 1.25, 0.1);
    }
}

TEST(time_off_the_cpu_is_told_apart_only_with_the_run_delay)
{
    struct mt_time_reading clocks = {.has_run_delay = true};
    spend(&clocks, MT_TIME_BLOCKED, false, 3 * MS);
    spend(&clocks, MT_TIME_PREEMPTED, false, 2 * MS);
    assert_near(divide_once(clocks).blocked, 0.003, 1e-12);
    assert_near(divide_once(clocks).preempted, 0.002, 1e-12);
    clocks.never_slept = true; /* so a hypervisor took the rest */
    assert_near(divide_once(clocks).preempted, 0.005, 1e-12);
    clocks.has_run_delay = false;
    assert_near(divide_once(clocks).off_cpu, 0.005, 1e-12);
    assert_near(divide_once(clocks).compute, 0, 1e-12);
}

TEST(slices_keep_all_the_time_in_its_place_however_long_the_run)
{
    static struct mt_slices slices;
    uint64_t seed = 3;
    for (int round = 0; round < 20; round++) {
        uint64_t start = mt_random(&seed) % (1000000ULL * MS), now = start, change = 0;
        uint64_t longest = (uint64_t)MS << (round + 2);
        mt_slices_start(&slices, start);
        for (int i = 0; i < 2000; i++) {
            uint64_t ns = 1 + mt_random(&seed) % longest;
            struct mt_time_spent spent = {0};
            *(i < 700 ? &spent.compute : &spent.blocked) = 1e-9 * (double)ns;
            mt_slices_add(&slices, now, now + ns, &spent, 1);
            now += ns;
            change = i < 700 ? now : change;
        }
        double sum = 0, length = 1e-9 * (double)slices.length_ns;
        assert_in_range(slices.count, MT_MOST_SLICES / 2, MT_MOST_SLICES);
        for (uint64_t i = 0; i < slices.count; i++) {
            const struct mt_time_spent *spent = &slices.items[i].spent;
            sum += mt_time_spent_total(spent);
            if (i && slices.first + i < change / slices.length_ns)
                assert_near(spent->compute, length, 1e-6 * length);
            if (slices.first + i > change / slices.length_ns)
                assert_near(spent->compute, 0, 0);
        }
        assert_near(sum, 1e-9 * (double)(now - start), 1e-6 * sum);
    }
}

TEST(the_log_holds_every_multiple_of_its_stride)
{
    struct mt_instant_log *log = calloc(1, sizeof *log);
    struct mt_instant_state seen;
    for (uint32_t last = 0, end = 1000; end < 20 * MT_INSTANT_LOG_ENTRIES; end = end * 3 / 2) {
        for (; last < end; last++)
            mt_instant_log_put(log, last, (struct mt_instant_state){.path = last});
        uint64_t stride = mt_instant_log_stride(log);
        assert_true(stride == 1 || end / stride >= MT_INSTANT_LOG_ENTRIES / 2);
        for (uint32_t instant = 0; instant < end + 100; instant++) {
            bool held = instant < end && instant % stride == 0;
            assert_int_equal(mt_instant_log_get(log, instant, &seen), held);
            assert_true(!held || seen.path == instant);
        }
    }
    free(log);
}

static struct mt_idleness after_looks(struct mt_team_history *history, int looks,
                                      struct mt_census census)
{
    while (--looks)
        mt_idleness_of(history, census);
    return mt_idleness_of(history, census);
}

TEST(only_threads_that_are_missing_from_the_team_are_idle)
{
    static struct mt_team_history joining, openmp;
    after_looks(&joining, 500, (struct mt_census){.busy = 4, .waiting = 1});
    after_looks(&joining, 1, (struct mt_census){.busy = 5});
    assert_int_equal(after_looks(&joining, 1, (struct mt_census){.busy = 4, .waiting = 1}).idle, 0);
    struct mt_idleness one = after_looks(&joining, 1, (struct mt_census){.busy = 1, .waiting = 4});
    assert_int_equal(one.idle, 3);
    assert_near(one.saving, 0.75, 1e-12);

    struct mt_census serial = {.busy = 1, .waiting = 7, .openmp = 8, .cpus = 2};
    assert_int_equal(after_looks(&openmp, 1, serial).idle, 7);
    assert_near(after_looks(&openmp, 1, serial).saving, 0.5, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_readings_give_parts_that_sum_to_the_elapsed_time),
        cmocka_unit_test(samples_tell_on_which_side_of_mpi_the_kernel_ran),
        cmocka_unit_test(time_off_the_cpu_is_told_apart_only_with_the_run_delay),
        cmocka_unit_test(slices_keep_all_the_time_in_its_place_however_long_the_run),
        cmocka_unit_test(the_log_holds_every_multiple_of_its_stride),
        cmocka_unit_test(only_threads_that_are_missing_from_the_team_are_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
