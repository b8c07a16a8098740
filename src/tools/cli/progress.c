#include "tools/cli/progress.h"

#include "base/clock.h"
#include "base/printable.h"

#include <stdio.h>
#include <unistd.h>

enum { FIRST_DELAY_NS = 500000000, INTERVAL_NS = 100000000 };

static uint64_t due_ns;
static bool showing;

void mt_progress(const char *task, size_t done, size_t total)
{
    uint64_t now = mt_clock_ns();
    if (!due_ns)
        due_ns = now + FIRST_DELAY_NS;
    if (now < due_ns)
        return;
    due_ns = now + INTERVAL_NS;
    showing = isatty(STDERR_FILENO);
    char label[64];
    if (showing)
        fprintf(stderr, "\r%s: %.0f%%\033[K", mt_printable(label, sizeof label, task),
                total ? 100.0 * (double)done / (double)total : 0);
}

void mt_progress_end(void)
{
    if (showing)
        fputs("\r\033[K", stderr);
    showing = false;
}
