#include "bfdprof/symbols/search.h"

#include "bfdprof/symbols/debuginfod.h"
#include "profile/identity.h"
#include "tools/cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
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

static bool offer(char *candidate, mt_file_acceptor *accept, void *context)
{
    bool taken = candidate && is_regular(candidate) && accept(candidate, context);
    free(candidate);
    return taken;
}

bool mt_search(const struct mt_search_path *where, const char *path, mt_file_acceptor *accept,
               void *context)
{
    if ((where->bundle && offer(mt_path_below(where->bundle, path), accept, context)) ||
        offer(mt_sprintf("%s", path), accept, context))
        return true;
    for (const char *tail = path + (*path == '/'); where->folders && tail;
         tail = shorter_tail(tail)) {
        for (const char *folder = where->folders; *folder; folder += strspn(folder, ":")) {
            int length = (int)strcspn(folder, ":");
            if (length && offer(mt_sprintf("%.*s/%s", length, folder, tail), accept, context))
                return true;
            folder += length;
        }
    }
    return false;
}

char *mt_build_id_path(const char *build_id)
{
    return mt_sprintf(MT_SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id,
                      build_id + strnlen(build_id, 2));
}

bool mt_search_debug_file(const struct mt_search_path *where, const char *build_id,
                          mt_file_acceptor *accept, void *context)
{
    if (!mt_is_build_id(build_id))
        return false;
    char *path = mt_build_id_path(build_id);
    bool taken = mt_search(where, path, accept, context) ||
                 offer(mt_fetch_debug_file(build_id), accept, context);
    free(path);
    return taken;
}
