/* libdebuginfod is loaded on demand, as libdw does it, because it needs libcurl and some thirty
 * other libraries that would otherwise be loaded by each rank's `memtrace run`. */
#include "bfdprof/symbols/debuginfod.h"

#include "profile/identity.h"
#include "tools/cli/cli.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From elfutils/debuginfod.h. A length of 0 says that the build id is hexadecimal. They return a
 * descriptor, or a negative errno value. */
typedef int file_finder(void *client, const char *build_id, int length, char **path);
typedef int source_finder(void *client, const char *build_id, int length, const char *source,
                          char **path);

static void *library, *client;

static bool can_ask(const char *build_id)
{
    static bool tried;
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!mt_is_build_id(build_id) || !urls || !urls[strspn(urls, " ")])
        return false;
    if (!tried) {
        tried = true;
        library = dlopen("libdebuginfod.so.1", RTLD_LAZY);
        client = library ? ((void *(*)(void))dlsym(library, "debuginfod_begin"))() : NULL;
        if (!client)
            mt_remark("DEBUGINFOD_URLS is set, but elfutils' libdebuginfod.so.1 is not installed");
    }
    return client;
}

/* A server that does not answer would cost its time-out for every binary, so it is asked once. */
static char *outcome(int fd, char *path)
{
    if (fd >= 0) {
        close(fd);
        return path;
    }
    if (fd != -ENOENT) {
        mt_remark("no debug information comes from DEBUGINFOD_URLS: %s", strerror(-fd));
        ((void (*)(void *))dlsym(library, "debuginfod_end"))(client);
        client = NULL;
    }
    return NULL;
}

static char *fetch(const char *function, const char *build_id)
{
    if (!can_ask(build_id))
        return NULL;
    char *path = NULL;
    int fd = ((file_finder *)dlsym(library, function))(client, build_id, 0, &path);
    return outcome(fd, path);
}

char *mt_fetch_debug_file(const char *build_id)
{
    return fetch("debuginfod_find_debuginfo", build_id);
}

char *mt_fetch_binary(const char *build_id)
{
    return fetch("debuginfod_find_executable", build_id);
}

char *mt_fetch_source(const char *build_id, const char *source)
{
    if (*source != '/' || !can_ask(build_id))
        return NULL;
    char *path = NULL;
    int fd = ((source_finder *)dlsym(library, "debuginfod_find_source"))(client, build_id, 0,
                                                                         source, &path);
    return outcome(fd, path);
}
