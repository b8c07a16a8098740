#include "tools/view/view.h"

#include "base/random.h"
#include "profile/identity.h"
#include "tools/cli/cli.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct mt_view_slot *mt_view_slot(struct mt_table *table, uint64_t first, uint64_t second)
{
    return mt_checked(mt_table_get(table, (uint64_t[]){first, second}));
}

static const struct mt_view_slot *find_slot(const struct mt_table *table, uint64_t first)
{
    static const struct mt_view_slot none;
    const struct mt_view_slot *slot = mt_table_find(table, (uint64_t[]){first, 0});
    return slot ? slot : &none;
}

const char *mt_view_name(struct mt_view *view, const char *format, ...)
{
    char *name;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&name, format, arguments);
    va_end(arguments);
    uint64_t hash = mt_hash_bytes(mt_checked(length < 0 ? NULL : name), (size_t)length);
    for (uint64_t collisions = 0;; collisions++) {
        struct mt_view_slot *slot = mt_view_slot(&view->names, hash, collisions);
        if (!slot->value)
            return slot->value = name;
        if (strcmp(slot->value, name) == 0) {
            free(name);
            return slot->value;
        }
    }
}

struct mt_binary *mt_view_binary(struct mt_view *view, mt_text module)
{
    struct mt_view_slot *slot = mt_view_slot(&view->binaries, module, 0);
    if (!slot->value) {
        slot->value = mt_symbols_binary(view->symbols, mt_profile_string(view->profile, module),
                                        mt_module_identity(view->profile, module));
    }
    return slot->value;
}

bool mt_view_has_opened(const struct mt_view *view, mt_text module)
{
    return find_slot(&view->binaries, module)->value;
}

mt_text mt_view_module(const struct mt_view *view, const char *path)
{
    MT_EACH_ROW(row, view->profile, module)
        if (strcmp(mt_profile_string(view->profile, row->module), path) == 0)
            return row->module;
    return 0;
}

/* The name that the run itself saved, for a binary that is now missing or rebuilt; or NULL. */
static const char *saved_function(struct mt_view *view, mt_text module, uint64_t offset)
{
    if (mt_binary_state(mt_view_binary(view, module)) < MT_BINARY_MISSING)
        return NULL;
    MT_EACH_ROW(row, view->profile, symbol)
        if (row->module == module && offset - row->offset < row->size)
            return mt_symbols_demangle(view->symbols, mt_profile_string(view->profile, row->name));
    return NULL;
}

/* Matching patterns is slow, so the answer is kept for each module, file and name. */
static enum mt_owner owner_of(struct mt_view *view, mt_text module, const struct mt_frame *frame)
{
    const char *subject = !frame ? NULL : frame->file ? frame->file : frame->function;
    struct mt_view_slot *slot = mt_view_slot(&view->owners, module, (uintptr_t)subject);
    if (!slot->count)
        slot->count = 1 + (frame ? mt_frame_owner(frame)
                                 : mt_module_owner(mt_profile_string(view->profile, module)));
    return (enum mt_owner)(slot->count - 1);
}

enum mt_owner mt_view_frame_owner(struct mt_view *view, const struct mt_frame *frame)
{
    return owner_of(view, 0, frame);
}

static void choose_frame(struct mt_view *view, struct mt_place *place)
{
    const struct mt_frame *chosen = place->frames, *end = place->frames + place->frame_count;
    place->owner = owner_of(view, place->module, NULL);
    if (place->owner == MT_OWNER_USER) {
        while (chosen < end && mt_view_frame_owner(view, chosen) != MT_OWNER_USER)
            chosen++;
        chosen = chosen < end ? chosen : place->frames;
        place->owner = mt_view_frame_owner(view, chosen);
    }
    if (chosen->file && chosen->line)
        place->frame = *chosen;
}

const char *mt_binary_name(struct mt_view *view, const char *path)
{
    const char *name = mt_base_name(path), *tag = strstr(name, ".cpython-");
    return tag ? mt_view_name(view, "%.*s.so", (int)(tag - name), name) : name;
}

/* Telling the functions of a stripped runtime apart would only scatter its time. */
static const char *nameless_function(struct mt_view *view, const struct mt_place *place)
{
    if (!place->module)
        return mt_view_name(view, "(code in no file)");
    const char *binary = mt_binary_name(view, mt_profile_string(view->profile, place->module));
    return place->function_size && (place->owner == MT_OWNER_USER || view->shows_internals)
               ? mt_view_name(view, "(%s+0x%" PRIx64 ")", binary, place->function_start)
               : mt_view_name(view, "(%s)", binary);
}

static void note_file(const char *path, void *context)
{
    struct mt_view *view = context;
    const char *name = mt_symbols_store(view->symbols, mt_base_name(path));
    struct mt_view_slot *slot = mt_view_slot(&view->file_names, (uintptr_t)name, 0);
    const char **paths = slot->value;
    for (size_t i = 0; i < slot->count; i++)
        if (paths[i] == path)
            return;
    slot->value = paths = mt_reallocate(paths, slot->count + 1, sizeof *paths);
    paths[slot->count++] = path;
}

const char *mt_view_short_path(struct mt_view *view, const char *file)
{
    const char *shortest = mt_base_name(file);
    const struct mt_view_slot *slot =
        find_slot(&view->file_names, (uintptr_t)mt_symbols_store(view->symbols, shortest));
    const char *const *paths = slot->value;
    for (size_t i = 0; i < slot->count; i++)
        if (strcmp(paths[i], file) != 0)
            shortest = MT_MIN(shortest, mt_distinct_tail(file, paths[i]));
    return shortest;
}

struct inlined_line {
    const char *holder, *file;
    uint64_t line;
    const char *function;
};

static void note_inlined_line(struct mt_view *view, const struct mt_place *place)
{
    if (!view->inlined_lines.row_size)
        view->inlined_lines = (struct mt_table)MT_TABLE_OF(struct inlined_line, function, 0);
    struct inlined_line key = {place->function, place->frame.file, place->frame.line, NULL};
    ((struct inlined_line *)mt_checked(mt_table_get(&view->inlined_lines, &key)))->function =
        place->frame.function;
}

const char *mt_view_source_function(const struct mt_view *view, const char *holder,
                                    const char *file, unsigned line)
{
    struct inlined_line key = {holder, file, line, NULL};
    const struct inlined_line *known =
        view->inlined_lines.count ? mt_table_find(&view->inlined_lines, &key) : NULL;
    return known ? known->function : holder;
}

static void resolve(struct mt_view *view, struct mt_place *place)
{
    struct mt_location location = {.frame_count = 1};
    if (place->module) {
        struct mt_binary *binary = mt_view_binary(view, place->module);
        /* Its count says whether the binary's source files have been noted. */
        struct mt_view_slot *known = mt_view_slot(&view->binaries, place->module, 0);
        if (!known->count++ && owner_of(view, place->module, NULL) == MT_OWNER_USER)
            mt_binary_each_source(binary, note_file, view);
        mt_binary_locate(binary, place->offset, &location);
    }
    if (place->module && !location.function)
        location.frames[0].function = location.function =
            saved_function(view, place->module, place->offset);
    /* To the user, the copies of MPI_Send that serve different MPIs are one function. */
    if (location.bare_function && !view->shows_internals &&
        owner_of(view, place->module, NULL) != MT_OWNER_USER)
        location.frames[location.frame_count - 1].function = location.function =
            location.bare_function;
    size_t size = location.frame_count * sizeof *place->frames;
    place->frames = memcpy(mt_allocate(1, size), location.frames, size);
    place->frame_count = location.frame_count;
    place->symbol = location.symbol;
    place->function_start = location.start;
    place->function_size = location.size;
    place->is_openmp_body = location.is_openmp_body;
    choose_frame(view, place);
    place->function = location.function ? location.function : nameless_function(view, place);
    if (!place->frame.function)
        place->frame.function = place->function;
    if (place->frame.function != place->function)
        note_inlined_line(view, place);
    if (place->frame.file && place->owner == MT_OWNER_USER)
        note_file(place->frame.file, view);
}

struct mt_place *mt_view_place(struct mt_view *view, mt_text module, uint64_t offset)
{
    struct mt_view_slot *slot = mt_view_slot(&view->places, module, offset);
    if (slot->value)
        return slot->value;
    struct mt_place *place = slot->value = mt_allocate(1, sizeof *place);
    *place = (struct mt_place){.module = module, .offset = offset};
    resolve(view, place);
    return place;
}

struct mt_place *mt_view_owner_place(struct mt_view *view, enum mt_owner owner, mt_text module)
{
    /* No module has such a number, so the key is no instruction's. */
    struct mt_view_slot *slot = mt_view_slot(&view->places, UINT64_MAX, owner);
    if (!slot->value) {
        const char *name = mt_view_name(view, "(%s)", mt_owner_name(owner));
        struct mt_place *place = slot->value = mt_allocate(1, sizeof *place);
        *place = (struct mt_place){.module = module,
                                   .function = name,
                                   .frame.function = name,
                                   .owner = owner,
                                   .frame_count = 1,
                                   .frames = mt_allocate(1, sizeof *place->frames)};
        place->frames[0] = place->frame;
    }
    return slot->value;
}

size_t mt_view_place_count(const struct mt_view *view)
{
    return view->places.count;
}

struct mt_place *mt_view_place_at(const struct mt_view *view, size_t index)
{
    return ((struct mt_view_slot *)mt_table_at(&view->places, index))->value;
}

struct mt_entry *mt_view_object(const struct mt_view *view, mt_text object)
{
    return find_slot(&view->object_keys, object)->value;
}

struct mt_entry *const *mt_view_regions(const struct mt_view *view, mt_text context, size_t *count)
{
    const struct mt_view_slot *slot = find_slot(&view->contexts, context);
    *count = slot->count;
    return slot->value;
}

double mt_view_time_share(const struct mt_view *view, const struct mt_cost *cost)
{
    return view->total.samples ? (double)cost->samples / (double)view->total.samples : 0;
}

const char *mt_object_kind_name(enum mt_object_kind kind)
{
    static const char *const names[] = {"heap", "static", "stack", "named"};
    return names[kind];
}

double mt_far_accesses(const struct mt_locality *locality)
{
    return mt_locality_misses(locality, MT_LINE_BYTES << (MT_FAR_BIN - 1));
}

void mt_cost_add(struct mt_cost *sum, const struct mt_cost *term)
{
    sum->samples += term->samples;
    sum->cpu_s += term->cpu_s;
    sum->latency_samples += term->latency_samples;
    sum->latency_cycles += term->latency_cycles;
    if (term->memory.accesses != 0)
        mt_locality_add(&sum->memory, &term->memory);
}

struct mt_entry *mt_entry_for(struct mt_entries *entries, const void *first, uint64_t second,
                              const struct mt_entry *label)
{
    struct mt_view_slot *slot = mt_view_slot(&entries->index, (uintptr_t)first, second);
    if (!slot->value)
        slot->value = memcpy(mt_allocate(1, sizeof *label), label, sizeof *label);
    return slot->value;
}

struct mt_entry *mt_view_line(struct mt_view *view, const struct mt_place *place)
{
    if (!place->frame.file)
        return NULL;
    struct mt_entries *lines = &view->lines;
    struct mt_entry *line =
        mt_entry_for(lines, place->frame.file, place->frame.line,
                     &(struct mt_entry){.name = place->frame.function,
                                        .module = mt_profile_string(view->profile, place->module),
                                        .file = place->frame.file,
                                        .line = place->frame.line});
    /* Until the view is open, there is no list to add it to. */
    if (lines->items && lines->count < lines->index.count) {
        lines->items = mt_reallocate(lines->items, lines->count + 1, sizeof(void *));
        line->index = lines->count;
        lines->items[lines->count++] = line;
    }
    return line;
}
