#include "bfdprof/symbols/progress.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_NS = 500 * 1000 * 1000, REFRESH_NS = 100 * 1000 * 1000 };

void mt_progress_start(struct mt_progress *progress, bool wanted)
{
    *progress = (struct mt_progress){.enabled = wanted && isatty(STDERR_FILENO),
                                     .due_ns = mt_clock_ns() + QUIET_NS};
}

void mt_progress_step(struct mt_progress *progress)
{
    progress->done++;
    if (!progress->enabled || mt_clock_ns() < progress->due_ns)
        return;
    /* The cursor goes back to the margin, so that whatever is printed next overwrites this. */
    fprintf(stderr, "\033[Ksource lines: %" PRIu64 " addresses\r", progress->done);
    progress->shown = true;
    progress->due_ns = mt_clock_ns() + REFRESH_NS;
}

void mt_progress_clear(struct mt_progress *progress)
{
    if (progress->shown)
        fputs("\033[K", stderr);
    progress->shown = false;
}
