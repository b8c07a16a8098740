#include "tools/view/objects.h"

#include "base/random.h"
#include "base/sort.h"
#include "bfdprof/symbols/binary.h"
#include "tools/cli/cli.h"
#include "tools/view/allocations.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A row of the object table that is a heap object with a path. */
struct heap_object {
    const struct mt_object_row *row;
    const struct mt_allocation *allocation;
    struct mt_entry *label;
    const void *caller; /* the id of the call that tells it from others of its line, or NULL */
};

/* Objects whose return addresses agree up to some frame, and what they held together. */
struct shared_prefix {
    uint64_t hash, bytes;
};

/* The most that the objects held at a time, as far as it is known. The run measured that for each
 * prefix of a path, and the call at `depth` makes the prefix that matters. */
static uint64_t bytes_of(const struct heap_object *objects, size_t count, size_t depth)
{
    struct mt_table prefixes = MT_TABLE_OF(struct shared_prefix, bytes, 0);
    uint64_t sum = 0;
    for (const struct heap_object *object = objects; object < objects + count; object++) {
        const struct mt_object_row *row = object->row;
        size_t frame =
            object->allocation->calls[MT_MIN(depth, object->allocation->count - 1)].frame;
        if (!row->prefix_bytes[frame] || depth >= object->allocation->count) {
            sum += row->bytes;
            continue;
        }
        uint64_t hash = 0;
        for (size_t i = 0; i <= frame; i++)
            hash = mt_hash(mt_hash(hash + row->modules[i]) + row->offsets[i]);
        struct shared_prefix *prefix = mt_checked(mt_table_get(&prefixes, &hash));
        sum += MT_MAX(prefix->bytes, row->prefix_bytes[frame]) - prefix->bytes;
        prefix->bytes = MT_MAX(prefix->bytes, row->prefix_bytes[frame]);
    }
    mt_table_free(&prefixes);
    return sum;
}

static void label_alike(struct mt_view *view, const struct heap_object *objects, size_t count,
                        size_t depth)
{
    const struct mt_allocation *allocation = objects->allocation;
    const struct mt_allocating_call *call = allocation->calls;
    struct mt_entry label = {.name = call->name,
                             .module = call->module,
                             .file = call->spot.file,
                             .line = (unsigned)call->spot.line,
                             .bytes = bytes_of(objects, count, depth)};
    if (depth && objects->caller)
        label.name = mt_view_name(view, "%s from %s", call->name, allocation->calls[depth].name);
    for (size_t i = 0; i < count; i++) {
        *objects[i].label = label;
        objects[i].label->estimated = objects[i].row->estimated;
    }
}

static int by_line_and_caller(const void *left, const void *right)
{
    const struct heap_object *a = left, *b = right;
    int order =
        MT_COMPARE((uintptr_t)a->allocation->calls->id, (uintptr_t)b->allocation->calls->id);
    return order ? order : MT_COMPARE((uintptr_t)a->caller, (uintptr_t)b->caller);
}

/* How many objects from the first on compare equal to it. */
static size_t run_length(const struct heap_object *objects, size_t count)
{
    size_t length = 1;
    while (length < count && by_line_and_caller(objects, objects + length) == 0)
        length++;
    return length;
}

/* Blocks that one line allocates for different callers are different objects if they were alive
 * together, like the vectors of a solver. If they were not, they are one temporary array. Data
 * files from before prefixes were measured cannot tell. */
static void label_line(struct mt_view *view, struct heap_object *objects, size_t count)
{
    const struct mt_allocation **allocations = mt_allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        allocations[i] = objects[i].allocation;
    size_t depth = objects->row->prefix_bytes[0] ? mt_allocations_fork(allocations, count) : 0;
    for (size_t i = 0; depth && i < count; i++)
        objects[i].caller = depth < allocations[i]->count ? allocations[i]->calls[depth].id : NULL;
    free(allocations);
    qsort(objects, count, sizeof *objects, by_line_and_caller);

    uint64_t largest = 0;
    for (size_t at = 0, length; depth && at < count; at += length) {
        length = run_length(objects + at, count - at);
        label_alike(view, objects + at, length, depth);
        largest = MT_MAX(largest, objects[at].label->bytes);
    }
    if (!depth || bytes_of(objects, count, 0) <= largest)
        label_alike(view, objects, count, 0);
}

static void label_named(struct mt_view *view, const struct mt_object_row *row,
                        struct mt_entry *label)
{
    const char *name = mt_profile_string(view->profile, row->name);
    if (row->kind == MT_OBJECT_STATIC) {
        name = mt_binary_demangle(mt_view_binary(view, row->modules[0]), name);
        label->module = row->modules[0] ? mt_profile_string(view->profile, row->modules[0]) : NULL;
    }
    const char *fallback = row->kind == MT_OBJECT_STACK ? "(stack)" : "(unnamed)";
    label->name = mt_view_name(view, "%s", *name ? name : fallback);
}

/* In a symbol table, the local symbols of each source file follow one that names the file. */
static const char *defining_file(struct mt_view *view, const struct mt_object_row *row)
{
    const struct mt_elf_symbols *elf = &mt_view_binary(view, row->modules[0])->functions;
    const Elf64_Shdr *table = mt_elf_section(elf, ".symtab"),
                     *names = mt_elf_section(elf, ".strtab");
    if (!table || !names || table->sh_offset > elf->file_size || names->sh_offset > elf->file_size)
        return NULL;
    size_t count = MT_MIN(table->sh_size, elf->file_size - table->sh_offset) / sizeof(Elf64_Sym);
    size_t room = MT_MIN(names->sh_size, elf->file_size - names->sh_offset), file = 0;
    for (size_t i = 0; i < count; i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, elf->file + table->sh_offset + i * sizeof symbol, sizeof symbol);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE)
            file = symbol.st_name;
        else if (symbol.st_info == ELF64_ST_INFO(STB_LOCAL, STT_OBJECT) &&
                 symbol.st_value == row->offsets[0] && file && file < room)
            return mt_view_name(view, "%.*s", (int)(room - file),
                                (const char *)elf->file + names->sh_offset + file);
    }
    return NULL;
}

struct name_count {
    const char *name;
    uint64_t count;
};

/* Adds to the name of each static variable that shares it: its source file or binary, or if that
 * has been tried, its address. */
static void tell_statics_apart(struct mt_view *view, struct mt_entry *labels, bool by_address)
{
    const struct mt_object_row *rows = MT_ROWS(view->profile, object);
    struct mt_table counts = MT_TABLE_OF(struct name_count, count, 0);
    for (size_t i = 0; i < MT_ROW_COUNT(view->profile, object); i++)
        if (rows[i].kind == MT_OBJECT_STATIC)
            ((struct name_count *)mt_checked(mt_table_get(&counts, &labels[i].name)))->count++;
    for (size_t i = 0; i < MT_ROW_COUNT(view->profile, object); i++) {
        const struct name_count *known = mt_table_find(&counts, &labels[i].name);
        if (rows[i].kind != MT_OBJECT_STATIC || !labels[i].module || known->count < 2)
            continue;
        const char *where = by_address ? mt_view_name(view, "at 0x%" PRIx64, rows[i].offsets[0])
                                       : defining_file(view, &rows[i]);
        labels[i].name = mt_view_name(view, "%s (%s)", labels[i].name,
                                      where ? where : mt_base_name(labels[i].module));
    }
    mt_table_free(&counts);
}

void mt_label_objects(struct mt_view *view, struct mt_entry *labels)
{
    size_t rows = MT_ROW_COUNT(view->profile, object), count = 0;
    struct mt_allocation *allocations = mt_object_allocations(view);
    struct heap_object *objects = mt_allocate(rows, sizeof *objects);
    for (size_t i = 0; i < rows; i++) {
        const struct mt_object_row *row = &MT_ROWS(view->profile, object)[i];
        if (allocations[i].count)
            objects[count++] = (struct heap_object){row, &allocations[i], &labels[i], NULL};
        else
            label_named(view, row, &labels[i]);
    }
    qsort(objects, count, sizeof *objects, by_line_and_caller);
    for (size_t at = 0, length; at < count; at += length) {
        length = run_length(objects + at, count - at);
        label_line(view, objects + at, length);
    }
    tell_statics_apart(view, labels, false);
    tell_statics_apart(view, labels, true);
    free(objects);
    free(allocations);
}
