#include "bfdprof/symbols/source_file.h"

#include "base/file.h"
#include "bfdprof/symbols/debuginfod.h"
#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

static void split_lines(struct mt_source_file *source, size_t size)
{
    char *end = source->text + size;
    size_t most = 1;
    for (size_t i = 0; i < size; i++)
        most += source->text[i] == '\n';
    source->lines = mt_allocate(most, sizeof *source->lines);
    for (char *line = source->text, *stop; line < end; line = stop + 1) {
        stop = memchr(line, '\n', (size_t)(end - line));
        stop = stop ? stop : end;
        *stop = '\0';
        if (stop > line && stop[-1] == '\r')
            stop[-1] = '\0';
        source->lines[source->count++] = line;
    }
}

struct source_search {
    struct mt_source_file *source;
    const char *refused; /* a path that must not be taken; or NULL */
};

static bool read_source(const char *path, void *context)
{
    const struct source_search *search = context;
    struct mt_source_file *source = search->source;
    struct mt_buffer contents = {0};
    if ((!search->refused || strcmp(path, search->refused) != 0) &&
        mt_file_read(path, &contents) == 0) {
        source->path = mt_sprintf("%s", path);
        source->text = memcpy(mt_allocate(contents.size + 1, 1), contents.bytes, contents.size);
        split_lines(source, contents.size);
    }
    mt_buffer_free(&contents);
    return source->path;
}

/* After -ffile-prefix-map=TOP=. paths start at TOP, and the binary is usually somewhere below it.
 */
static void search_above_binary(struct source_search *search, const char *path, const char *binary)
{
    for (size_t length = strlen(binary); length-- && !search->source->path;)
        if (binary[length] == '/') {
            char *candidate = mt_sprintf("%.*s/%s", (int)length, binary, path);
            mt_search(&(struct mt_search_path){0}, candidate, read_source, search);
            free(candidate);
        }
}

/* Debug information has no checksum that libdw gives us, so the files' times must tell. Copying a
 * tree makes its files a little newer than each other, but it also makes the binary newer than a
 * run that came before the copy. */
static bool is_edited(const char *source, const char *binary, uint64_t run_started)
{
    const uint64_t copying_ns = 5000000000;
    uint64_t written = mt_modified_at(source), linked = mt_modified_at(binary);
    return linked &&
           (written > linked + copying_ns || (linked <= run_started && run_started < written));
}

void mt_source_file_open(struct mt_source_file *source, const char *path,
                         const struct mt_binary *binary, const struct mt_search_path *where,
                         uint64_t run_started)
{
    *source = (struct mt_source_file){0};
    /* What a bundle lacks may be on this machine under the same name, but with other text. */
    struct source_search search = {source, where->bundle ? path : NULL};
    mt_search(where, path, read_source, &search);
    if (!binary || !binary->debug || where->bundle)
        return;
    bool is_original = source->path ? strcmp(source->path, path) == 0 : true;
    if (*path != '/')
        search_above_binary(&search, path, binary->path);
    /* A copy in a folder that the user named is taken on the user's word. */
    if (source->path && is_original)
        source->is_edited =
            is_edited(source->path, bfd_get_filename(binary->image ? binary->image : binary->debug),
                      run_started);
    if (source->path && !source->is_edited)
        return;
    struct mt_source_file other = {0};
    search = (struct source_search){&other, path};
    char *fetched = mt_search(where, path, read_source, &search)
                        ? NULL
                        : mt_fetch_source(binary->identity, path);
    if (fetched)
        read_source(fetched, &search);
    free(fetched);
    if (other.path) {
        mt_source_file_close(source);
        *source = other;
    }
}

void mt_source_file_close(struct mt_source_file *source)
{
    free(source->path);
    free(source->text);
    free(source->lines);
}
