#include "bfdprof/symbols/source_path.h"

#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *simplified(const char *path)
{
    char *result = mt_allocate(strlen(path) + 2, 1), *end = result;
    if (*path == '/')
        *end++ = '/';
    const char *root = end; /* ".." cannot remove what comes before this */
    for (size_t length; *path; path += length + strspn(path + length, "/")) {
        length = strcspn(path, "/");
        bool is_up = length == 2 && strncmp(path, "..", 2) == 0;
        if (is_up && end > root) {
            for (end--; end > root && end[-1] != '/';)
                end--;
        } else if (length > 1 || (length == 1 && *path != '.')) {
            end = mempcpy(end, path, length);
            *end++ = '/';
            root = is_up ? end : root;
        }
    }
    end[end > result + 1 ? -1 : 0] = '\0';
    return result;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* A relative name is relative to the folder, unless libdw has already put the folder in front of
 * it. Where the folder is relative too, clang writes names that start from the root of the mapping,
 * as "./include/a.h" beside the folder "./src". */
static bool needs_folder(const char *folder, const char *name, const char *joined)
{
    if (*name == '/' || !*folder)
        return false;
    if (*folder == '/' || exists(joined))
        return true;
    size_t length = strlen(folder);
    return (strncmp(name, folder, length) != 0 || name[length] != '/') &&
           strncmp(name, "./", 2) != 0;
}

/* With such a mapping, gcc and clang may write the folder into the name as well: "./src/./src/a.c".
 */
static const char *without_repeated_folder(const char *folder, const char *name)
{
    size_t length = strlen(folder);
    bool has_folder = length && strncmp(name, folder, length) == 0 && name[length] == '/';
    const char *rest = has_folder ? name + length + 1 : name;
    return has_folder && *folder != '/' && strncmp(rest, "./", 2) == 0 && !exists(name) ? rest
                                                                                        : name;
}

char *mt_source_path(const char *folder, const char *name)
{
    folder = folder ? folder : "";
    name = without_repeated_folder(folder, name);
    char *joined = mt_sprintf("%s/%s", folder, name);
    const char *whole = needs_folder(folder, name, joined) ? joined : name;
    char *result = simplified(whole);
    /* After a symbolic link, ".." does not lead back. */
    if (strstr(whole, "/../") && !exists(result) && exists(whole)) {
        free(result);
        result = mt_sprintf("%s", whole);
    }
    free(joined);
    return result;
}
