#include "tools/trace/find.h"

#include "base/sort.h"
#include "output/trace/format.h"
#include "tools/cli/bundle.h"
#include "tools/cli/cli.h"
#include "tools/cli/load.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *mt_with_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(mt_base_name(path), '.');
    return mt_sprintf("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, ending);
}

static struct mt_trace_file examine(char *path)
{
    struct mt_trace_file found = {.path = path};
    struct mt_trace_header header;
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return found;
    found.modified = mt_modified_at(path);
    found.ours = fread(&header, sizeof header, 1, file) == 1 &&
                 memcmp(header.magic, MT_TRACE_MAGIC, sizeof header.magic) == 0;
    found.token = found.ours ? header.token : 0;
    found.rank = found.ours ? header.rank : 0;
    fclose(file);
    return found;
}

static int is_trace(const struct dirent *entry)
{
    return fnmatch("*.trace", entry->d_name, FNM_CASEFOLD | FNM_PERIOD) == 0;
}

static struct mt_trace_file *list_folder(const char *folder, size_t *count)
{
    struct dirent **names;
    int found = scandir(folder, &names, is_trace, alphasort);
    if (found < 0)
        mt_fail("cannot read %s: %s", folder, strerror(errno));
    struct mt_trace_file *files = mt_allocate(*count = (size_t)found, sizeof *files);
    for (int i = 0; i < found; i++) {
        const char *slash = *mt_base_name(folder) ? "/" : "";
        files[i] = examine(mt_sprintf("%s%s%s", folder, slash, names[i]->d_name));
        free(names[i]);
    }
    free(names);
    return files;
}

static int by_rank(const void *a, const void *b)
{
    return MT_COMPARE(((const struct mt_trace_file *)a)->rank,
                      ((const struct mt_trace_file *)b)->rank);
}

static size_t keep_job(struct mt_trace_file *files, size_t count, uint64_t token)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (files[i].ours && files[i].token == token)
            files[kept++] = files[i];
        else
            free(files[i].path);
    qsort(files, kept, sizeof *files, by_rank);
    return kept;
}

static size_t keep_newest(struct mt_trace_file *files, size_t count, const char *folder)
{
    const struct mt_trace_file *newest = NULL;
    for (size_t i = 0; i < count; i++)
        if (files[i].ours && (!newest || files[i].modified > newest->modified))
            newest = &files[i];
    if (!newest && count > 1)
        mt_fail("%s holds %zu traces; name one of them", folder, count);
    size_t kept = newest ? keep_job(files, count, newest->token) : count;
    if (kept < count)
        mt_remark("%s holds traces of several runs; this is the newest, that of %s", folder,
                  mt_base_name(files[0].path));
    return kept;
}

static struct mt_trace_file *beside_data_file(const char *path, size_t *count)
{
    struct mt_profile profile;
    mt_load(&profile, path);
    char *folder = mt_beside(path, ".");
    struct mt_trace_file *files = list_folder(folder, count);
    *count = keep_job(files, *count, mt_profile_job(&profile)->token);
    free(folder);
    mt_profile_free(&profile);
    return files;
}

struct mt_trace_file *mt_find_traces(const char *path, size_t *count)
{
    struct stat status;
    struct mt_trace_file *files;
    path = mt_unbundled(path);
    if (stat(path, &status) != 0)
        mt_fail("cannot read %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode)) {
        files = list_folder(path, count);
        *count = keep_newest(files, *count, path);
    } else if (fnmatch("memtrace.*.data", mt_base_name(path), 0) == 0) {
        files = beside_data_file(path, count);
    } else if (S_ISREG(status.st_mode)) {
        files = mt_allocate(*count = 1, sizeof *files);
        *files = examine(mt_sprintf("%s", path));
    } else {
        mt_fail("%s is not a file; a trace is read several times, so it cannot be piped", path);
    }
    if (!*count)
        mt_fail("%s has no saved trace; make one with: memtrace run --save-trace PROGRAM",
                strcmp(path, ".") == 0 ? "the current folder" : path);
    return files;
}

void mt_free_traces(struct mt_trace_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(files[i].path);
    free(files);
}
