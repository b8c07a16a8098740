#include "sampling/sharing/coverage.h"

#include "base/clock.h"

static _Atomic uint64_t traced_ns; /* of all threads, in windows */

void mt_coverage_advance(struct mt_coverage *coverage, bool counts)
{
    uint64_t now_ns = mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    traced_ns += coverage->thread_ns ? now_ns - coverage->thread_ns : 0;
    coverage->thread_ns = now_ns;
    if (counts && !coverage->process_ns) {
        coverage->process_ns = mt_clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
        coverage->traced_ns = traced_ns;
    }
}

void mt_coverage_end(struct mt_coverage *coverage, struct mt_tally *tally)
{
    if (coverage->process_ns) {
        mt_coverage_advance(coverage, true);
        tally->busy_ns += mt_clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - coverage->process_ns;
        tally->traced_ns += traced_ns - coverage->traced_ns;
    }
    *coverage = (struct mt_coverage){0};
}
