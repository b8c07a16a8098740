#include "tools/cli/scratch.h"

#include "tools/cli/cli.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct doomed_path {
    char *path;
    struct doomed_path *earlier;
};

static struct doomed_path *_Atomic latest;

static void remove_all(void)
{
    for (const struct doomed_path *doomed = latest; doomed; doomed = doomed->earlier)
        if (unlink(doomed->path) != 0)
            rmdir(doomed->path);
}

static void remove_and_die(int number)
{
    remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

void mt_remove_at_end(const char *path)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    if (!latest) {
        atexit(remove_all);
        for (size_t i = 0; i < MT_LENGTH(signals); i++)
            if (signal(signals[i], remove_and_die) == SIG_IGN)
                signal(signals[i], SIG_IGN);
    }
    struct doomed_path *doomed = mt_allocate(1, sizeof *doomed);
    *doomed = (struct doomed_path){mt_sprintf("%s", path), latest};
    latest = doomed;
}
