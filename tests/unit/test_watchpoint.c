/* Real debug registers. The tests skip where the kernel offers none. */
#include "unit.h"

#include "runtime/signals/signals.h"
#include "sampling/watchpoint.h"

#include <unistd.h>

static struct mt_watchpoint point;
static volatile uint64_t words[2];
static volatile int signals;

static void count_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)context;
    signals += mt_watchpoint_sent(&point, info);
}

static void open_or_skip(void)
{
    static uint64_t unused;
    struct sigaction action = {.sa_sigaction = count_signal, .sa_flags = SA_SIGINFO};
    sigaction(MT_SIGNAL, &action, NULL);
    signals = 0;
    mt_watchpoint_close(&point);
    if (mt_watchpoint_arm(&point, gettid(), (uintptr_t)&unused, MT_WATCH_STORES) != 0)
        skip();
}

TEST(only_the_watched_word_and_kind_hit)
{
    open_or_skip();
    assert_int_equal(mt_watchpoint_arm(&point, gettid(), (uintptr_t)&words[0] + 3, MT_WATCH_STORES),
                     0);
    words[1] = words[0];
    assert_false(mt_watchpoint_disarm(&point));
    assert_int_equal(mt_watchpoint_arm(&point, gettid(), (uintptr_t)&words[0], MT_WATCH_ACCESSES),
                     0);
    words[1] = words[0];
    assert_true(mt_watchpoint_disarm(&point));
    assert_int_equal(signals, 1);
}

TEST(each_arming_gives_two_signals_at_most_however_often_it_was_moved)
{
    open_or_skip();
    for (int round = 1; round <= 3; round++) {
        for (int move = 0; move < 4; move++)
            mt_watchpoint_arm(&point, gettid(), (uintptr_t)&words[move % 2], MT_WATCH_STORES);
        for (int store = 0; store < 100; store++)
            words[1] = 1;
        assert_int_equal(signals, 2 * round);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_watched_word_and_kind_hit),
        cmocka_unit_test(each_arming_gives_two_signals_at_most_however_often_it_was_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
