#include "bfdprof/symbols/search.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Paths come from data files and debug information. Opening a pipe or a device could block. */
static bool is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static const char *shorter_tail(const char *tail)
{
    const char *slash = strchr(tail, '/');
    return slash ? slash + 1 : NULL;
}

bool mt_search(const char *search_path, const char *path,
               bool (*accept)(const char *candidate, void *context), void *context)
{
    if (is_regular(path) && accept(path, context))
        return true;
    for (const char *tail = path + (*path == '/'); search_path && tail; tail = shorter_tail(tail)) {
        for (const char *folder = search_path; *folder; folder += strspn(folder, ":")) {
            int length = (int)strcspn(folder, ":");
            char candidate[PATH_MAX];
            if (length &&
                snprintf(candidate, PATH_MAX, "%.*s/%s", length, folder, tail) < PATH_MAX &&
                is_regular(candidate) && accept(candidate, context))
                return true;
            folder += length;
        }
    }
    return false;
}
