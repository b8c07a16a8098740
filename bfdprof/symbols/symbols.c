/* The symboliser's memory: each string, demangled name, binary and source file is read once. */
#include "bfdprof/symbols/symbols.h"

#include "base/file.h"
#include "base/texts.h"
#include "bfdprof/symbols/binary.h"
#include "bfdprof/symbols/demangle.h"
#include "bfdprof/symbols/search.h"
#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

struct source {
    char *text; /* NULL if the file was not found */
    const char **lines;
    size_t count;
};

/* A string, and what is known about it as a name or a path. */
struct entry {
    mt_text number;
    char *string;
    const char *demangled;
    struct mt_binary *binary;
    struct source *source;
};

struct mt_symbols {
    const char *search_path;
    enum mt_demangling demangling;
    struct mt_texts numbers;
    struct mt_table entries;
};

/* Valid until the next call. */
static struct entry *entry_of(struct mt_symbols *symbols, const char *string)
{
    mt_text number = mt_texts_add(&symbols->numbers, string);
    struct entry *entry =
        mt_checked(number || !*string ? mt_table_get(&symbols->entries, &number) : NULL);
    if (!entry->string)
        entry->string = mt_checked(strdup(string));
    return entry;
}

const char *mt_symbols_store(struct mt_symbols *symbols, const char *string)
{
    return string ? entry_of(symbols, string)->string : NULL;
}

struct mt_symbols *mt_symbols_open(const struct mt_symbols_options *options)
{
    struct mt_symbols *symbols = mt_checked(malloc(sizeof *symbols));
    *symbols = (struct mt_symbols){.demangling = options->demangling,
                                   .entries = MT_TABLE_OF(struct entry, string, 0)};
    symbols->search_path = mt_symbols_store(symbols, options->search_path);
    return symbols;
}

void mt_symbols_close(struct mt_symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->entries.count; i++) {
        struct entry *entry = mt_table_at(&symbols->entries, i);
        if (entry->binary)
            mt_binary_close(entry->binary);
        if (entry->source) {
            free(entry->source->text);
            free(entry->source->lines);
        }
        free(entry->binary);
        free(entry->source);
        free(entry->string);
    }
    mt_table_free(&symbols->entries);
    mt_texts_free(&symbols->numbers);
    free(symbols);
}

struct mt_binary *mt_symbols_binary(struct mt_symbols *symbols, const char *path,
                                    const char *build_id)
{
    struct entry *entry = entry_of(symbols, path);
    if (!entry->binary) {
        entry->binary = mt_checked(malloc(sizeof *entry->binary));
        *entry->binary = (struct mt_binary){.symbols = symbols, .path = entry->string};
        mt_binary_open(entry->binary, symbols->search_path, build_id);
    }
    return entry->binary;
}

const char *mt_symbols_demangle(struct mt_symbols *symbols, const char *name)
{
    const char *demangled = entry_of(symbols, name)->demangled;
    if (demangled)
        return demangled;
    char *fresh = mt_checked(mt_demangle(name, symbols->demangling));
    demangled = mt_symbols_store(symbols, fresh);
    free(fresh);
    entry_of(symbols, name)->demangled = demangled;
    return demangled;
}

static void split_lines(struct source *source, size_t size)
{
    char *end = source->text + size;
    size_t most = 1;
    for (size_t i = 0; i < size; i++)
        most += source->text[i] == '\n';
    source->lines = mt_checked(calloc(most, sizeof *source->lines));
    for (char *line = source->text, *stop; line < end; line = stop + 1) {
        stop = memchr(line, '\n', (size_t)(end - line));
        stop = stop ? stop : end;
        *stop = '\0';
        if (stop > line && stop[-1] == '\r')
            stop[-1] = '\0';
        source->lines[source->count++] = line;
    }
}

static bool read_source(const char *path, void *context)
{
    struct source *source = context;
    struct mt_buffer contents = {0};
    if (mt_file_read(path, &contents) == 0) {
        source->text =
            memcpy(mt_checked(malloc(contents.size + 1)), contents.bytes, contents.size + 1);
        split_lines(source, contents.size);
    }
    mt_buffer_free(&contents);
    return source->text;
}

const char *const *mt_symbols_source(struct mt_symbols *symbols, const char *file, size_t *count)
{
    struct entry *entry = entry_of(symbols, file);
    if (!entry->source) {
        entry->source = mt_checked(calloc(1, sizeof *entry->source));
        mt_search(symbols->search_path, file, read_source, entry->source);
    }
    *count = entry->source->count;
    return entry->source->lines;
}
