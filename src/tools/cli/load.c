#include "tools/cli/load.h"

#include "base/file.h"
#include "base/sort.h"
#include "profile/codec.h"
#include "tools/cli/bundle.h"
#include "tools/cli/cli.h"
#include "tools/cli/progress.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A file in a folder, and the job that it belongs to. */
struct candidate {
    char *path;
    const char *problem; /* NULL if it can be read */
    bool is_part;
    uint64_t token, started, rank, modified;
};

/* Merges a file into `profile`. Returns NULL, or what is wrong, to follow the file's name. */
static const char *merge_file(struct mt_profile *profile, const char *path)
{
    struct mt_buffer contents = {0};
    int error = mt_file_read(path, &contents);
    enum mt_decode_status status =
        error ? MT_DECODE_OK : mt_profile_decode(profile, contents.bytes, contents.size);
    mt_buffer_free(&contents);
    if (error)
        return error == EACCES ? "may not be read by this user" : "cannot be read";
    if (status == MT_DECODE_OK && MT_ROW_COUNT(profile, job) != 1)
        status = MT_DECODE_DAMAGED;
    return status == MT_DECODE_OK ? NULL : mt_decode_status_text(status);
}

static void merge_or_fail(struct mt_profile *profile, const char *path)
{
    const char *problem = merge_file(profile, path);
    if (problem)
        mt_fail("%s %s", path, problem);
}

static int is_ours(const struct dirent *entry)
{
    return mt_is_run_file(entry->d_name);
}

static struct candidate examine(const char *folder, const char *name)
{
    struct candidate file = {.path = mt_sprintf("%s/%s", folder, name),
                             .is_part = fnmatch("*.part", name, 0) == 0};
    struct stat status;
    if (stat(file.path, &status) != 0 || !S_ISREG(status.st_mode)) {
        file.problem = "is not a file";
        return file;
    }
    file.modified = mt_modified_at(file.path);
    struct mt_profile profile;
    mt_profile_init(&profile);
    file.problem = merge_file(&profile, file.path);
    file.token = mt_profile_job(&profile)->token;
    file.started = mt_profile_job(&profile)->started;
    file.rank = MT_ROW_COUNT(&profile, rank) ? MT_ROWS(&profile, rank)->rank : 0;
    mt_profile_free(&profile);
    return file;
}

/* Readable files first, job by job: the data file, then the parts by rank, the latest first. */
static int by_job(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = MT_COMPARE(!!a->problem, !!b->problem);
    order = order ? order : MT_COMPARE(a->token, b->token);
    order = order ? order : MT_COMPARE(a->is_part, b->is_part);
    order = order ? order : MT_COMPARE(a->rank, b->rank);
    return order ? order : MT_COMPARE(b->modified, a->modified);
}

/* The first file of the job that started last. */
static size_t newest_job(const struct candidate *files, size_t count, size_t *jobs)
{
    size_t newest = 0;
    *jobs = 1;
    for (size_t i = 1; i < count; i++)
        if (files[i].token != files[i - 1].token) {
            ++*jobs;
            newest = files[i].started > files[newest].started ? i : newest;
        }
    return newest;
}

static void merge_job(struct mt_profile *profile, const struct candidate *files, size_t count)
{
    merge_or_fail(profile, files[0].path);
    for (size_t i = 1; files[0].is_part && i < count && files[i].token == files[0].token; i++) {
        mt_progress("Merging parts", i, count);
        if (files[i].rank != files[i - 1].rank)
            merge_or_fail(profile, files[i].path);
    }
    mt_progress_end();
}

static void load_candidates(struct mt_profile *profile, const char *folder, struct candidate *files,
                            size_t count)
{
    qsort(files, count, sizeof *files, by_job);
    size_t readable = 0, jobs;
    while (readable < count && !files[readable].problem)
        readable++;
    size_t first = newest_job(files, readable, &jobs);
    for (size_t i = readable; i < count; i++) {
        /* An older job must not pass for the one that the user has just run. */
        bool hides_newer =
            !files[i].is_part && !files[first].is_part && files[i].modified > files[first].modified;
        if (!readable || hides_newer)
            mt_fail("%s %s", files[i].path, files[i].problem);
        mt_remark("%s %s, so it is left out", files[i].path, files[i].problem);
    }
    merge_job(profile, files + first, readable - first);
    if (jobs > 1)
        mt_remark("%s holds %zu jobs; this is the newest, job %s", folder, jobs,
                  mt_profile_string(profile, mt_profile_job(profile)->id));
}

static void load_folder(struct mt_profile *profile, const char *folder)
{
    struct dirent **names;
    int count = scandir(folder, &names, is_ours, NULL);
    if (count < 0)
        mt_fail("cannot read %s: %s", folder, strerror(errno));
    if (count == 0)
        mt_fail("%s holds no memtrace.*.data or memtrace.*.part file; "
                "make one with: mpirun memtrace run PROGRAM",
                strcmp(folder, ".") == 0 ? "the current folder" : folder);
    struct candidate *files = mt_allocate((size_t)count, sizeof *files);
    for (int i = 0; i < count; i++) {
        mt_progress("Reading files", (size_t)i, (size_t)count);
        files[i] = examine(folder, names[i]->d_name);
        free(names[i]);
    }
    free(names);
    load_candidates(profile, folder, files, (size_t)count);
    for (int i = 0; i < count; i++)
        free(files[i].path);
    free(files);
}

void mt_load(struct mt_profile *profile, const char *path)
{
    struct stat status;
    mt_profile_init(profile);
    path = mt_unbundled(path);
    if (stat(path, &status) != 0)
        mt_fail("cannot read %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        load_folder(profile, path);
    else if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
        mt_fail("%s %s", path, mt_decode_status_text(MT_DECODE_FOREIGN));
    else
        merge_or_fail(profile, path);
}
