#include "tools/view/view.h"

#include "base/random.h"
#include "base/sort.h"
#include "profile/identity.h"
#include "tools/cli/cli.h"
#include "tools/cli/load.h"
#include "tools/cli/progress.h"
#include "tools/view/objects.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* The row of each of the view's tables. Its value is on the heap, so that it never moves. */
struct slot {
    uint64_t key[2];
    void *value;
    size_t count; /* if the value is an array */
};

static struct slot *slot_for(struct mt_table *table, uint64_t first, uint64_t second)
{
    return mt_checked(mt_table_get(table, (uint64_t[]){first, second}));
}

static const struct slot *find_slot(const struct mt_table *table, uint64_t first)
{
    static const struct slot none;
    const struct slot *slot = mt_table_find(table, (uint64_t[]){first, 0});
    return slot ? slot : &none;
}

static void free_slots(struct mt_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(((struct slot *)mt_table_at(table, i))->value);
    mt_table_free(table);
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
        struct slot *slot = slot_for(&view->names, hash, collisions);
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
    struct slot *slot = slot_for(&view->binaries, module, 0);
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

static void choose_frame(struct mt_place *place, const char *module,
                         const struct mt_location *location)
{
    const struct mt_frame *chosen = location->frames;
    place->owner = mt_module_owner(module);
    if (place->owner == MT_OWNER_USER) {
        const struct mt_frame *end = location->frames + location->frame_count;
        while (chosen < end && mt_frame_owner(chosen) != MT_OWNER_USER)
            chosen++;
        chosen = chosen < end ? chosen : location->frames;
        place->owner = mt_frame_owner(chosen);
    }
    if (chosen->file && chosen->line)
        place->frame = *chosen;
    if (!place->frame.function)
        place->frame.function = place->function;
}

struct mt_place *mt_view_place(struct mt_view *view, mt_text module, uint64_t offset)
{
    struct slot *slot = slot_for(&view->places, module, offset);
    if (slot->value)
        return slot->value;
    struct mt_location location = {0};
    if (module)
        mt_binary_locate(mt_view_binary(view, module), offset, &location);
    if (module && !location.function)
        location.function = saved_function(view, module, offset);
    struct mt_place *place = slot->value = mt_allocate(1, sizeof *place);
    *place = (struct mt_place){.module = module, .offset = offset, .function = location.function};
    const char *holder = module ? mt_profile_string(view->profile, module) : "code in no file";
    if (!place->function)
        place->function = mt_view_name(view, "(%s)", mt_base_name(holder));
    choose_frame(place, holder, &location);
    return place;
}

size_t mt_view_place_count(const struct mt_view *view)
{
    return view->places.count;
}

struct mt_place *mt_view_place_at(const struct mt_view *view, size_t index)
{
    return ((struct slot *)mt_table_at(&view->places, index))->value;
}

struct mt_entry *mt_view_object(const struct mt_view *view, mt_text object)
{
    return find_slot(&view->object_keys, object)->value;
}

struct mt_entry *const *mt_view_regions(const struct mt_view *view, mt_text context, size_t *count)
{
    const struct slot *slot = find_slot(&view->contexts, context);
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

/* The entry with this key, which starts as a copy of `label`. */
static struct mt_entry *entry_for(struct mt_entries *entries, const void *first, uint64_t second,
                                  const struct mt_entry *label)
{
    struct slot *slot = slot_for(&entries->index, (uintptr_t)first, second);
    if (!slot->value)
        slot->value = memcpy(mt_allocate(1, sizeof *label), label, sizeof *label);
    return slot->value;
}

static struct mt_entry *region_for(struct mt_view *view, mt_text name)
{
    return entry_for(&view->regions, NULL, name,
                     &(struct mt_entry){.name = mt_profile_string(view->profile, name)});
}

static void list_regions(struct mt_view *view)
{
    MT_EACH_ROW(row, view->profile, region)
        region_for(view, row->name)->region = row;
    MT_EACH_ROW(row, view->profile, mpi_region)
        if (!row->is_context)
            region_for(view, row->name)->mpi_s += row->time_s;
    MT_EACH_ROW(row, view->profile, context) {
        struct slot *slot = slot_for(&view->contexts, row->context, 0);
        struct mt_entry **members = mt_reallocate(slot->value, slot->count + 1, sizeof(void *));
        members[slot->count++] = region_for(view, row->region);
        slot->value = members;
    }
}

static void list_objects(struct mt_view *view)
{
    struct mt_entry *labels = mt_allocate(MT_ROW_COUNT(view->profile, object), sizeof *labels);
    struct mt_entry *label = labels;
    mt_label_objects(view, labels);
    MT_EACH_ROW(row, view->profile, object) {
        label->kind = (enum mt_object_kind)MT_MIN(row->kind, (uint64_t)MT_OBJECT_NAMED);
        /* Two static variables of one name are still two objects. */
        uint64_t scope = row->kind == MT_OBJECT_STATIC ? row->object : (uintptr_t)label->file;
        struct mt_entry *entry = entry_for(&view->objects, label->name, scope, label);
        entry->allocations += row->allocations;
        entry->bytes += row->bytes;
        if (row->object)
            slot_for(&view->object_keys, row->object, 0)->value = entry;
        label++;
    }
    free(labels);
}

struct mt_entry *mt_view_line(struct mt_view *view, const struct mt_place *place)
{
    if (!place->frame.file)
        return NULL;
    struct mt_entries *lines = &view->lines;
    struct mt_entry *line =
        entry_for(lines, place->frame.file, place->frame.line,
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

static struct mt_place *costed_place(struct mt_view *view, mt_text module, uint64_t offset)
{
    struct mt_place *place = mt_view_place(view, module, offset);
    if (place->cost)
        return place;
    place->cost = mt_allocate(1, sizeof *place->cost);
    struct mt_entry label = {.name = place->function,
                             .module = mt_profile_string(view->profile, module)};
    place->function_entry = entry_for(&view->functions, place->function, module, &label);
    place->line_entry = mt_view_line(view, place);
    return place;
}

static void charge(struct mt_view *view, mt_text module, uint64_t offset, mt_text object,
                   mt_text context, const struct mt_cost *cost)
{
    struct mt_place *place = costed_place(view, module, offset);
    struct mt_entry *entries[] = {place->function_entry, place->line_entry,
                                  mt_view_object(view, object)};
    mt_cost_add(&view->total, cost);
    mt_cost_add(place->cost, cost);
    for (size_t i = 0; i < MT_LENGTH(entries); i++)
        if (entries[i])
            mt_cost_add(&entries[i]->cost, cost);
    size_t count;
    struct mt_entry *const *regions = mt_view_regions(view, context, &count);
    for (size_t i = 0; i < count; i++)
        mt_cost_add(&regions[i]->cost, cost);
}

static void charge_rows(struct mt_view *view)
{
    static const char task[] = "Finding source lines";
    const struct mt_profile *profile = view->profile;
    size_t done = 0, total = MT_ROW_COUNT(profile, pc) + MT_ROW_COUNT(profile, memory);
    MT_EACH_ROW(row, profile, pc) {
        mt_progress(task, done++, total);
        charge(view, row->module, row->offset, 0, row->context,
               &(struct mt_cost){.samples = row->samples, .cpu_s = row->cpu_s});
    }
    MT_EACH_ROW(row, profile, memory) {
        mt_progress(task, done++, total);
        charge(view, row->module, row->offset, row->object, row->context,
               &(struct mt_cost){.memory = row->locality});
    }
    MT_EACH_ROW(row, profile, latency)
        charge(view, row->module, row->offset, row->object, row->context,
               &(struct mt_cost){.latency_samples = row->samples, .latency_cycles = row->cycles});
    mt_progress_end();
}

static void offer_stride(struct mt_entry *entry, const struct mt_place *place)
{
    /* Among instructions that never miss, the busiest. */
    double weight = mt_far_accesses(&place->cost->memory) + 1e-9 * place->stride_accesses;
    if (entry && weight > entry->stride_weight) {
        entry->stride = place->stride;
        entry->stride_weight = weight;
    }
}

static void find_strides(struct mt_view *view)
{
    MT_EACH_ROW(row, view->profile, stride) {
        struct mt_place *place = mt_view_place(view, row->module, row->offset);
        if (row->accesses > place->stride_accesses) {
            place->stride = (int64_t)row->bytes;
            place->stride_accesses = row->accesses;
        }
    }
    for (size_t i = 0; i < mt_view_place_count(view); i++) {
        const struct mt_place *place = mt_view_place_at(view, i);
        if (place->cost && place->stride &&
            mt_locality_pattern(&place->cost->memory) == MT_PATTERN_STRIDED) {
            offer_stride(place->function_entry, place);
            offer_stride(place->line_entry, place);
        }
    }
}

static int by_cost(const void *left, const void *right)
{
    const struct mt_entry *a = *(struct mt_entry *const *)left;
    const struct mt_entry *b = *(struct mt_entry *const *)right;
    int order = MT_COMPARE(b->region ? b->region->total_s : 0, a->region ? a->region->total_s : 0);
    order = order ? order : MT_COMPARE(b->cost.samples, a->cost.samples);
    if (order)
        return order;
    order = MT_COMPARE(mt_far_accesses(&b->cost.memory), mt_far_accesses(&a->cost.memory));
    order = order ? order : MT_COMPARE(b->cost.memory.accesses, a->cost.memory.accesses);
    order = order ? order : MT_COMPARE(b->cost.latency_cycles, a->cost.latency_cycles);
    order = order ? order : MT_COMPARE(b->bytes, a->bytes);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : MT_COMPARE(a->line, b->line);
}

static void sort_entries(struct mt_entries *entries)
{
    entries->count = entries->index.count;
    entries->items = mt_allocate(entries->count, sizeof(void *));
    for (size_t i = 0; i < entries->count; i++)
        entries->items[i] = ((struct slot *)mt_table_at(&entries->index, i))->value;
    qsort(entries->items, entries->count, sizeof(void *), by_cost);
    for (size_t i = 0; i < entries->count; i++)
        entries->items[i]->index = i;
}

static void find_busiest_lines(struct mt_view *view)
{
    const struct mt_entry **busiest = mt_allocate(view->functions.count, sizeof(void *));
    for (size_t i = 0; i < mt_view_place_count(view); i++) {
        const struct mt_place *place = mt_view_place_at(view, i);
        struct mt_entry *function = place->function_entry, *line = place->line_entry;
        if (line && (!busiest[function->index] || line->index < busiest[function->index]->index)) {
            busiest[function->index] = line;
            function->file = line->file;
            function->line = line->line;
        }
    }
    free(busiest);
}

struct mt_view *mt_view_open(const struct mt_profile *profile,
                             const struct mt_symbols_options *options)
{
    struct mt_view *view = mt_allocate(1, sizeof *view);
    struct mt_entries *lists[] = {&view->functions, &view->lines, &view->objects, &view->regions};
    const struct mt_table empty = MT_TABLE_OF(struct slot, value, 0);
    view->profile = profile;
    view->symbols =
        mt_checked(mt_symbols_open(options ? options : &(struct mt_symbols_options){0}));
    mt_symbols_set_run(view->symbols, mt_profile_job(profile)->started, NULL);
    view->places = view->object_keys = view->contexts = view->names = view->binaries = empty;
    for (size_t i = 0; i < MT_LENGTH(lists); i++)
        lists[i]->index = empty;
    list_regions(view);
    list_objects(view);
    charge_rows(view);
    find_strides(view);
    for (size_t i = 0; i < MT_LENGTH(lists); i++)
        sort_entries(lists[i]);
    find_busiest_lines(view);
    return view;
}

void mt_view_close(struct mt_view *view)
{
    struct mt_entries *lists[] = {&view->functions, &view->lines, &view->objects, &view->regions};
    for (size_t i = 0; i < MT_LENGTH(lists); i++) {
        free(lists[i]->items);
        free_slots(&lists[i]->index);
    }
    for (size_t i = 0; i < mt_view_place_count(view); i++)
        free(mt_view_place_at(view, i)->cost);
    free_slots(&view->places);
    free_slots(&view->contexts);
    free_slots(&view->names);
    mt_table_free(&view->object_keys);
    mt_table_free(&view->binaries);
    mt_table_free(&view->callers);
    mt_symbols_close(view->symbols);
    free(view);
}

struct mt_view *mt_view_load(const char *path, const char *search_path)
{
    struct mt_profile *profile = mt_allocate(1, sizeof *profile);
    mt_load(profile, path);
    return mt_view_open(profile, &(struct mt_symbols_options){.search_path = search_path});
}

void mt_view_unload(struct mt_view *view)
{
    struct mt_profile *profile = (struct mt_profile *)view->profile;
    mt_view_close(view);
    mt_profile_free(profile);
    free(profile);
}
