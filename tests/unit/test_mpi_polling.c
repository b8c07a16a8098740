/* Polling loops on a simulated clock, which counts nanoseconds. */
#include "base/random.h"
#include "mpi/tally/polling.h"
#include "tests/unit/unit.h"

enum { SITES = 2, CLOCK_COST = 10 };

struct thread {
    struct mt_polling polling;
    struct mt_polls polls[SITES];
    uint64_t now, calls, seed;
    double truth[SITES], timed[SITES];
};

static struct thread thread_with(uint64_t seed)
{
    return (struct thread){mt_polling_start(seed, 1000, CLOCK_COST), .now = seed, .seed = seed};
}

/* Up to twice the mean. */
static uint64_t about(struct thread *thread, uint64_t mean)
{
    return mt_random(&thread->seed) % (2 * mean + 1);
}

static void poll_for(struct thread *thread, size_t site, uint64_t ns, bool found)
{
    uint64_t start = thread->now;
    bool untimed = mt_polling_skips(&thread->polling, &thread->polls[site]);
    ns += untimed ? 0 : CLOCK_COST;
    thread->now += ns;
    thread->calls++;
    thread->truth[site] += (double)ns;
    if (!untimed) {
        thread->timed[site] += (double)ns;
        mt_polling_timed(&thread->polling, &thread->polls[site], start, thread->now, found);
    } else if (found) {
        mt_polling_interrupt(&thread->polling, thread->now, true);
    }
}

/* A program repeats a burst of fruitless polls, a last poll, and some work. */
struct loop {
    uint64_t polls, gap_ns, last_ns;
    bool found;
    uint64_t work_ns;
};

static void run(struct thread *thread, struct loop loop, uint64_t calls)
{
    for (calls += thread->calls; thread->calls < calls;) {
        for (uint64_t left = about(thread, loop.polls); left; left--) {
            poll_for(thread, left % SITES, about(thread, left % SITES ? 30 : 90), false);
            thread->now += about(thread, loop.gap_ns);
        }
        poll_for(thread, 0, about(thread, loop.last_ns), loop.found);
        thread->now += about(thread, loop.work_ns);
    }
    mt_polling_interrupt(&thread->polling, thread->now, false);
}

struct verdict {
    double untimed_share, error, missed, total, by_site[SITES];
};

static struct verdict judge(const struct thread *thread)
{
    struct mt_poll_estimate estimate = {0};
    for (size_t site = 0; site < SITES; site++)
        mt_poll_estimate_add(&estimate, &thread->polling, &thread->polls[site]);
    struct verdict verdict = {.untimed_share = (double)estimate.untimed / (double)thread->calls,
                              .error = mt_poll_estimate_error(&estimate, &thread->polling)};
    for (size_t site = 0; site < SITES; site++) {
        double units =
            thread->timed[site] + mt_polls_units(&estimate, &thread->polling, &thread->polls[site]);
        verdict.by_site[site] = units / thread->truth[site];
        verdict.missed += thread->truth[site] - units;
        verdict.total += units;
    }
    return verdict;
}

static const struct loop SPINNING = {100000, 0, 100, true, 0},
                         OVERLAPPING = {500, 100, 2000, true, 50000},
                         PHASES = {5000, 20, 50, false, 2000000},
                         LARGE_MESSAGES = {2000, 5, 400000, true, 0},
                         HIDDEN_PROGRESS = {2000, 5, 2000000, false, 0};

TEST(rapid_polls_mostly_go_untimed_and_each_site_gets_its_own_time)
{
    const struct loop loops[] = {SPINNING, OVERLAPPING, PHASES};
    for (size_t i = 0; i < MT_LENGTH(loops); i++) {
        struct thread thread = thread_with(i + 1);
        run(&thread, loops[i], 1000000);
        struct verdict verdict = judge(&thread);
        assert_true(verdict.untimed_share > 0.8);
        for (size_t site = 0; site < SITES; site++)
            assert_near(verdict.by_site[site], 1, 0.1);
    }
}

TEST(the_error_covers_the_truth_and_polls_never_outlast_the_run)
{
    const struct loop loops[] = {SPINNING, OVERLAPPING, PHASES, LARGE_MESSAGES, HIDDEN_PROGRESS};
    unsigned covered = 0, runs = 0;
    for (uint64_t seed = 1; seed <= 100; seed++, runs++) {
        struct thread thread = thread_with(seed);
        run(&thread, loops[seed % MT_LENGTH(loops)], 100000);
        run(&thread, loops[seed / MT_LENGTH(loops) % MT_LENGTH(loops)], 100000);
        struct verdict verdict = judge(&thread);
        covered += fabs(verdict.missed) <= verdict.error;
        assert_true(verdict.total <= (double)(thread.now - seed) + 1);
    }
    assert_true(covered >= runs * 95 / 100);
}

TEST(polls_that_stall_are_timed_even_after_a_phase_in_which_they_did_not)
{
    const struct loop loops[] = {LARGE_MESSAGES, HIDDEN_PROGRESS};
    for (size_t i = 0; i < MT_LENGTH(loops); i++) {
        struct thread thread = thread_with(i + 1);
        run(&thread, PHASES, 200000);
        run(&thread, loops[i], 4000000);
        struct verdict verdict = judge(&thread);
        assert_near(verdict.missed / verdict.total, 0, 0.05);
    }
}

TEST(a_preemption_early_in_the_run_does_not_have_later_polls_timed)
{
    struct thread thread = thread_with(1);
    run(&thread, SPINNING, 100000);
    for (int i = 0; i < 1000; i++)
        poll_for(&thread, 0, i == 500 ? 4000000 : 50, false);
    run(&thread, SPINNING, 1000000);
    struct verdict verdict = judge(&thread);
    assert_true(verdict.untimed_share > 0.95 && fabs(verdict.missed) <= verdict.error);
}

TEST(interrupts_are_not_blamed_on_the_polls_that_find_something)
{
    struct thread thread = thread_with(1);
    for (int i = 0; i < 8000000; i++) {
        poll_for(&thread, 0, about(&thread, 50), about(&thread, 150) == 0);
        thread.now += about(&thread, 2500) == 0 ? 60000 : 50;
    }
    struct verdict verdict = judge(&thread);
    assert_true(verdict.untimed_share > 0.95 && fabs(verdict.missed) <= verdict.error);
}

TEST(our_own_windows_are_not_taken_for_stalls)
{
    struct thread thread = thread_with(1);
    for (int i = 1; i < 20000000; i++) {
        poll_for(&thread, 0, about(&thread, 50), false);
        thread.now += i % 100000 ? 50 : 1000000;
        thread.polling.traced |= i % 100000 == 0;
    }
    struct verdict verdict = judge(&thread);
    assert_true(verdict.untimed_share > 0.98 && fabs(verdict.missed) <= verdict.error);
}

TEST(slow_polls_few_polls_and_a_zeroed_state_are_timed_exactly)
{
    struct thread slow = thread_with(1), few = thread_with(2), zeroed = {.now = 1};
    run(&slow, (struct loop){1000, 5000, 100, true, 0}, 200000);
    run(&few, (struct loop){100, 0, 100, true, 0}, 5000);
    run(&zeroed, SPINNING, 200000);
    const struct thread *threads[] = {&slow, &few, &zeroed};
    for (size_t i = 0; i < MT_LENGTH(threads); i++) {
        struct verdict verdict = judge(threads[i]);
        assert_true(verdict.untimed_share == 0 && verdict.missed == 0 && verdict.error == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rapid_polls_mostly_go_untimed_and_each_site_gets_its_own_time),
        cmocka_unit_test(the_error_covers_the_truth_and_polls_never_outlast_the_run),
        cmocka_unit_test(polls_that_stall_are_timed_even_after_a_phase_in_which_they_did_not),
        cmocka_unit_test(a_preemption_early_in_the_run_does_not_have_later_polls_timed),
        cmocka_unit_test(interrupts_are_not_blamed_on_the_polls_that_find_something),
        cmocka_unit_test(our_own_windows_are_not_taken_for_stalls),
        cmocka_unit_test(slow_polls_few_polls_and_a_zeroed_state_are_timed_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
