#include "base/folder.h"

#include "base/format.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int mt_folder_resolve(const char *typed, char path[static PATH_MAX])
{
    const char *home = getenv("HOME"), *start = "", *separator = "";
    char current[PATH_MAX];
    if (typed[0] == '~' && (!typed[1] || typed[1] == '/') && home && *home) {
        start = home;
        typed++;
    } else if (*typed != '/') {
        start = getcwd(current, sizeof current) ? current : ".";
        separator = *typed ? "/" : "";
    }
    return mt_format(path, PATH_MAX, "%s%s%s", start, separator, typed) < PATH_MAX - 1
               ? 0
               : ENAMETOOLONG;
}

int mt_folder_make(const char *path)
{
    char parent[PATH_MAX];
    struct stat status;
    /* Thousands of ranks may do this at once, so the usual case only looks. */
    if (stat(path, &status) != 0) {
        mt_format(parent, sizeof parent, "%s", path);
        for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
            *slash = '\0';
            mkdir(parent, 0777); /* a failure that matters shows in the last step */
            *slash = '/';
        }
        if ((mkdir(path, 0777) != 0 && errno != EEXIST) || stat(path, &status) != 0)
            return errno;
    }
    if (!S_ISDIR(status.st_mode))
        return ENOTDIR;
    return access(path, W_OK | X_OK) == 0 ? 0 : errno;
}
