#include "tools/bundle/collect.h"

#include "base/file.h"
#include "base/pages.h"
#include "bfdprof/symbols/companions.h"
#include "output/text/figures.h"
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

struct collection {
    struct mt_view *view;
    struct mt_bundle_writer *writer;
    struct mt_texts names; /* of the members so far */
    size_t binaries, sources, traces;
};

/* Returns whether it was added. */
static bool add_file(struct collection *collection, const char *folder, const char *wanted,
                     const char *found)
{
    char *name = mt_path_below(folder, wanted);
    size_t size = 0, known = mt_texts_count(&collection->names);
    mt_texts_add(&collection->names, name);
    bool is_new = mt_texts_count(&collection->names) > known;
    const void *bytes = is_new ? mt_file_map(found, &size) : NULL;
    if (bytes)
        mt_bundle_add(collection->writer, name, bytes, size);
    else if (is_new)
        mt_remark("%s is left out of the bundle: %s", found, strerror(errno));
    mt_pages_put((void *)bytes, size);
    free(name);
    return bytes;
}

static void add_profile(struct collection *collection, const char *job)
{
    struct mt_buffer bytes = {0};
    mt_profile_encode(collection->view->profile, &bytes);
    char *name = mt_sprintf(MT_BUNDLE_RUN "/memtrace.%s.data", job);
    mt_bundle_add(collection->writer, name, mt_checked(bytes.failed ? NULL : bytes.bytes),
                  bytes.size);
    free(name);
    mt_buffer_free(&bytes);
}

/* memtrace.JOB.RANK.trace, JOB.trc or JOB.RANK.trc. */
static bool is_trace_of(const char *name, const char *job)
{
    bool is_saved = strncmp(name, "memtrace.", strlen("memtrace.")) == 0;
    name += is_saved ? strlen("memtrace.") : 0;
    return strncmp(name, job, strlen(job)) == 0 &&
           fnmatch(is_saved ? ".+([0-9]).trace" : "?(.+([0-9])).trc", name + strlen(job),
                   FNM_EXTMATCH) == 0;
}

static void add_traces(struct collection *collection, const char *input, const char *job)
{
    struct stat status;
    bool is_folder = stat(input, &status) == 0 && S_ISDIR(status.st_mode);
    char *folder = is_folder ? mt_sprintf("%s", input) : mt_beside(input, ".");
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (is_trace_of(entry->d_name, job)) {
            char *path = mt_sprintf("%s/%s", folder, entry->d_name);
            collection->traces += add_file(collection, MT_BUNDLE_RUN, entry->d_name, path);
            free(path);
        }
    if (listing)
        closedir(listing);
    free(folder);
}

static void add_part_of_binary(const char *wanted, const char *found, void *context)
{
    if (wanted)
        add_file(context, MT_BUNDLE_ROOT, wanted, found);
    else
        mt_remark("%s is left out of the bundle, since it can be read only under that very name",
                  found);
}

static void add_source(const char *file, const char *binary, void *context)
{
    struct collection *collection = context;
    struct mt_symbols *symbols = collection->view->symbols;
    if (mt_module_owner(binary) != MT_OWNER_USER)
        return;
    const char *found = mt_symbols_source_path(symbols, file);
    if (found && mt_symbols_source_is_edited(symbols, file))
        mt_remark("%s is left out of the bundle: it changed after the program was built", file);
    else if (found)
        collection->sources += add_file(collection, MT_BUNDLE_ROOT, file, found);
}

static void add_binaries(struct collection *collection)
{
    struct mt_view *view = collection->view;
    size_t done = 0;
    MT_EACH_ROW(row, view->profile, module) {
        mt_progress("Packing binaries", done++, MT_ROW_COUNT(view->profile, module));
        if (!mt_view_has_opened(view, row->module) &&
            row->module != mt_profile_job(view->profile)->executable)
            continue;
        size_t before = mt_texts_count(&collection->names);
        mt_binary_each_file(mt_view_binary(view, row->module), add_part_of_binary, collection);
        collection->binaries += mt_texts_count(&collection->names) > before;
    }
    mt_progress_end();
}

void mt_write_bundle(const char *path, struct mt_view *view, const char *input)
{
    if (mt_is_run_file(mt_base_name(path)))
        mt_fail_usage(
            "--bundle takes the name of the file to write, and %s is that of a run's data", path);
    struct collection collection = {.view = view, .writer = mt_bundle_create(path)};
    const char *job =
        mt_base_name(mt_profile_string(view->profile, mt_profile_job(view->profile)->id));
    add_profile(&collection, job);
    add_traces(&collection, mt_unbundled(input), job);
    add_binaries(&collection);
    mt_symbols_each_source(view->symbols, add_source, &collection);
    mt_bundle_finish(collection.writer);
    mt_texts_free(&collection.names);
    struct stat status = {0};
    stat(path, &status);
    mt_remark("wrote %s (%s): job %s with %zu %s, %s and %s", path,
              mt_bytes((double)status.st_size).text, job, collection.binaries,
              collection.binaries == 1 ? "binary" : "binaries",
              mt_plural(collection.sources, "source file").text,
              mt_plural(collection.traces, "trace").text);
}
