#include "base/clock.h"

#include "base/file.h"
#include "base/words.h"

#include <string.h>
#include <time.h>

bool mt_clock_counter_reliable;

struct reading {
    uint64_t ns, units;
};
static struct reading origin;

uint64_t mt_clock_read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t mt_clock_ns(void)
{
    return mt_clock_read_ns(CLOCK_MONOTONIC);
}

/* Both clocks at one instant: the tightest of a few tries, since any one may be preempted. */
static struct reading read_both(void)
{
    struct reading best = {0, 0};
    uint64_t best_gap = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        uint64_t before = mt_clock_now(), ns = mt_clock_ns(), gap = mt_clock_now() - before;
        if (gap < best_gap) {
            best_gap = gap;
            best = (struct reading){ns, before + gap / 2};
        }
    }
    return best;
}

/* The kernel withdraws the counter from this list when it finds it unsteady. */
static bool kernel_trusts_counter(void)
{
    char sources[256], name[32];
    mt_file_read_line("/sys/devices/system/clocksource/clocksource0/available_clocksource", sources,
                      sizeof sources);
    for (const char *list = sources; mt_next_word(&list, name, sizeof name);)
        if (strcmp(name, MT_COUNTER_NAME) == 0)
            return true;
    return false;
}

void mt_clock_init(void)
{
    if (origin.ns)
        return;
    mt_clock_counter_reliable = kernel_trusts_counter();
    origin = read_both();
}

double mt_clock_seconds_per_unit(void)
{
    enum { SHORTEST_NS = 100000 };
    if (!mt_clock_counter_reliable)
        return 1e-9;
    struct reading now;
    do
        now = read_both();
    while (now.ns - origin.ns < SHORTEST_NS);
    return 1e-9 * (double)(now.ns - origin.ns) / (double)(now.units - origin.units);
}
