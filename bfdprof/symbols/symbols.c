/* The symboliser's memory: each binary and source file is read once. */
#include "bfdprof/symbols/symbols.h"

#include "bfdprof/symbols/binary.h"
#include "bfdprof/symbols/source_file.h"
#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

/* What is known of a path. The key is a stored string. */
struct known_file {
    const char *path;
    struct mt_binary *binary;
    const struct mt_binary *compiled_into;
    struct mt_source_file *source;
};

struct mt_symbols {
    struct mt_search_path where;
    uint64_t run_started;
    struct mt_names names;
    struct mt_table files;
};

/* Valid until the next call. */
static struct known_file *file_at(struct mt_symbols *symbols, const char *stored_path)
{
    return mt_checked(mt_table_get(&symbols->files, &stored_path));
}

const char *mt_symbols_store(struct mt_symbols *symbols, const char *string)
{
    return mt_names_store(&symbols->names, string);
}

struct mt_symbols *mt_symbols_open(const struct mt_symbols_options *options)
{
    struct mt_symbols *symbols = mt_allocate(1, sizeof *symbols);
    *symbols = (struct mt_symbols){.files = MT_TABLE_OF(struct known_file, binary, 0)};
    mt_names_open(&symbols->names, options->demangling);
    symbols->where.folders = mt_symbols_store(symbols, options->search_path);
    symbols->where.bundle = mt_symbols_store(symbols, options->bundle);
    return symbols;
}

void mt_symbols_set_run_start(struct mt_symbols *symbols, uint64_t started)
{
    symbols->run_started = started;
}

void mt_symbols_close(struct mt_symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->files.count; i++) {
        struct known_file *file = mt_table_at(&symbols->files, i);
        if (file->binary)
            mt_binary_close(file->binary);
        if (file->source)
            mt_source_file_close(file->source);
        free(file->binary);
        free(file->source);
    }
    mt_table_free(&symbols->files);
    mt_names_close(&symbols->names);
    free(symbols);
}

struct mt_binary *mt_symbols_binary(struct mt_symbols *symbols, const char *path,
                                    const char *identity)
{
    struct known_file *file = file_at(symbols, mt_symbols_store(symbols, path));
    if (!file->binary) {
        file->binary = mt_allocate(1, sizeof *file->binary);
        *file->binary = (struct mt_binary){.symbols = symbols,
                                           .names = &symbols->names,
                                           .path = file->path,
                                           .identity = mt_symbols_store(symbols, identity)};
        mt_binary_open(file->binary, &symbols->where);
    }
    return file->binary;
}

enum mt_binary_state mt_binary_state(const struct mt_binary *binary)
{
    return binary->state == MT_BINARY_OK && binary->debug_info.missing ? MT_BINARY_PARTIAL
                                                                       : binary->state;
}

const char *mt_binary_problem(const struct mt_binary *binary)
{
    static const char *const problems[] = {
        [MT_BINARY_OK] = "has debug information.",
        [MT_BINARY_NO_LINES] = "has no debug information, so it has no source lines: compile it "
                               "with -g, or install its debug package.",
        [MT_BINARY_MISSING] = "was not found, or is not an executable or library: if it has moved, "
                              "name its folder with --search-path.",
        [MT_BINARY_REBUILT] = "was rebuilt since the run, so it is not used: run again, or name "
                              "the old one's folder with --search-path.",
    };
    const char *path = *binary->path ? binary->path : "Generated code";
    char *sentence;
    if (!*binary->path || *binary->path == '[')
        sentence = mt_sprintf("%s has no file, so it has no functions or source lines.", path);
    else if (mt_binary_state(binary) == MT_BINARY_PARTIAL)
        sentence = mt_sprintf("%s keeps part of its debug information in %s, which was not found "
                              "or is of another build, so inlined functions are not named: put it "
                              "back where the build left it.",
                              path, binary->debug_info.missing);
    else
        sentence = mt_sprintf("%s %s", path, problems[binary->state]);
    return mt_names_take(binary->names, sentence);
}

void mt_binary_locate(struct mt_binary *binary, uint64_t offset, struct mt_location *location)
{
    mt_binary_resolve(binary, offset, location);
    for (size_t i = 0; i < location->frame_count; i++)
        if (location->frames[i].file)
            file_at(binary->symbols, location->frames[i].file)->compiled_into = binary;
}

void mt_binary_each_source(struct mt_binary *binary, void (*visit)(const char *path, void *context),
                           void *context)
{
    struct mt_compiled_unit *units = (struct mt_compiled_unit *)binary->debug_info.units.bytes;
    for (size_t i = 0; i < binary->debug_info.units.size / sizeof *units; i++) {
        const char *path = mt_unit_source(&units[i]);
        if (path)
            visit(path, context);
    }
}

unsigned mt_binary_machine(const struct mt_binary *binary)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)binary->functions.file;
    return binary->functions.file_size >= sizeof *header ? header->e_machine : EM_NONE;
}

uint8_t *mt_binary_code(struct mt_binary *binary, uint64_t offset, size_t *size)
{
    bfd *image = binary->image;
    asection *section = image ? mt_image_code_at(image, offset) : NULL;
    *size = section ? MT_MIN(*size, section->vma + section->size - offset) : 0;
    /* A damaged file may claim any size. */
    *size = section && *size <= (size_t)bfd_get_file_size(image) ? *size : 0;
    uint8_t *code = mt_allocate(*size, 1);
    if (*size &&
        !bfd_get_section_contents(image, section, code, (file_ptr)(offset - section->vma), *size))
        *size = 0;
    return code;
}

const char *mt_symbols_demangle(struct mt_symbols *symbols, const char *name)
{
    return mt_names_demangle(&symbols->names, name);
}

const char *mt_binary_demangle(struct mt_binary *binary, const char *symbol)
{
    return mt_binary_plain_name(binary, symbol);
}

static const struct mt_source_file *source_at(struct mt_symbols *symbols, const char *path)
{
    struct known_file *file = file_at(symbols, mt_symbols_store(symbols, path));
    if (!file->source) {
        file->source = mt_allocate(1, sizeof *file->source);
        mt_source_file_open(file->source, path, file->compiled_into, &symbols->where,
                            symbols->run_started);
    }
    return file->source;
}

const char *const *mt_symbols_source(struct mt_symbols *symbols, const char *file, size_t *count)
{
    const struct mt_source_file *source = source_at(symbols, file);
    *count = source->count;
    return source->lines;
}

bool mt_symbols_source_is_edited(struct mt_symbols *symbols, const char *file)
{
    return source_at(symbols, file)->is_edited;
}

void mt_symbols_each_source(struct mt_symbols *symbols,
                            void (*visit)(const char *file, const char *binary, void *context),
                            void *context)
{
    for (size_t i = 0; i < symbols->files.count; i++) {
        const struct known_file *file = mt_table_at(&symbols->files, i);
        if (file->compiled_into)
            visit(file->path, file->compiled_into->path, context);
    }
}

const char *mt_symbols_source_path(struct mt_symbols *symbols, const char *file)
{
    return source_at(symbols, file)->path;
}
