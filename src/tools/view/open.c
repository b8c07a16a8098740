/* Opening a view: the profile's rows are charged to functions, lines, objects and regions. */
#include "base/sort.h"
#include "tools/cli/bundle.h"
#include "tools/cli/cli.h"
#include "tools/cli/load.h"
#include "tools/cli/progress.h"
#include "tools/view/call_path.h"
#include "tools/view/objects.h"
#include "tools/view/sampled.h"
#include "tools/view/votes.h"

#include <stdlib.h>
#include <string.h>

/* Accesses are recorded without their callers. Those of a runtime's function, such as memcpy, go to
 * one of the user's lines only if it has this share of the function's time. */
static const double CLEAR_MAJORITY = 0.9;

static const char TASK[] = "Finding source lines";

static bool shows_internals;

void mt_views_show_internals(void)
{
    shows_internals = true;
}

static struct mt_entry *region_for(struct mt_view *view, mt_text name)
{
    return mt_entry_for(&view->regions, NULL, name,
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
        struct mt_view_slot *slot = mt_view_slot(&view->contexts, row->context, 0);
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
        struct mt_entry *entry = mt_entry_for(&view->objects, label->name, scope, label);
        entry->allocations += row->allocations;
        entry->bytes = label->bytes ? label->bytes : entry->bytes + row->bytes;
        entry->estimated |= label->estimated;
        if (row->object)
            mt_view_slot(&view->object_keys, row->object, 0)->value = entry;
        label++;
    }
    free(labels);
}

static struct mt_entry *function_for(struct mt_view *view, const struct mt_place *place)
{
    /* Each binary has a PLT of its own, which is of no interest. */
    mt_text module = strcmp(place->function, MT_PLT_NAME) == 0 ? 0 : place->module;
    return mt_entry_for(&view->functions, place->function, module,
                        &(struct mt_entry){.name = place->function,
                                           .symbol = place->symbol,
                                           .module = mt_profile_string(view->profile, module)});
}

/* Each function of the user's that was inlined at this place gets the cost once, even if it was
 * inlined into itself. */
static void charge_inlined(struct mt_view *view, const struct mt_place *place,
                           const struct mt_cost *cost)
{
    for (size_t i = 0; place->owner == MT_OWNER_USER && i + 1 < place->frame_count; i++) {
        const struct mt_frame *frame = &place->frames[i];
        bool is_new = frame->function;
        for (size_t inner = 0; is_new && inner < i; inner++)
            is_new = place->frames[inner].function != frame->function ||
                     place->frames[inner].file != frame->file;
        if (!is_new || mt_view_frame_owner(view, frame) != MT_OWNER_USER)
            continue;
        struct mt_entry label = {.name = frame->function,
                                 .module = mt_profile_string(view->profile, place->module),
                                 .file = frame->file,
                                 .line = frame->first_line};
        mt_cost_add(&mt_entry_for(&view->inlined, label.name, (uintptr_t)label.file, &label)->cost,
                    cost);
    }
}

/* What the call paths say of each function that is not the user's: the function and the line that
 * its samples were folded into. */
struct folding {
    bool charges_time; /* the paths give the functions and lines their time, not the pc table */
    struct mt_table functions, lines;
};

/* They do not if paths were off, or if a thread met more frames than it had room for. */
static bool paths_hold_every_sample(const struct mt_profile *profile)
{
    uint64_t samples = 0;
    MT_EACH_ROW(row, profile, pc)
        samples += row->samples;
    MT_EACH_ROW(row, profile, frame) {
        if (row->samples && !row->module && row->caller)
            return false;
        samples -= row->samples;
    }
    return samples == 0;
}

/* Time in a language's runtime is the work of the line that called it. Time in MPI or in the OpenMP
 * runtime is mostly waiting, which has tables of its own. memtrace's frames are those of MPI calls,
 * or of the allocator's if the path goes on into the C library. */
static const struct mt_place *working_line(const struct mt_place *sampled,
                                           const struct mt_call_path *path)
{
    const struct mt_place *called = path->places[0];
    if (called->owner == MT_OWNER_USER)
        return called;
    bool is_work = called->owner == MT_OWNER_LANGUAGE ||
                   (called->owner == MT_OWNER_MEMTRACE && sampled->owner == MT_OWNER_LANGUAGE);
    return is_work && path->count > 1 ? path->places[1] : NULL;
}

static void fold_path(struct mt_view *view, const struct mt_frame_row *row, struct folding *folding)
{
    struct mt_call_path path;
    mt_view_call_path(view, row, &path);
    const struct mt_place *sampled = mt_sampled_place(view, row->module, row->offset);
    const struct mt_place *worker = working_line(sampled, &path);
    struct mt_entry *function = function_for(view, path.places[0]);
    struct mt_entry *line = worker ? mt_view_line(view, worker) : NULL;
    if (sampled->owner != MT_OWNER_USER) {
        mt_vote(&folding->functions, sampled, function, row->samples);
        mt_vote(&folding->lines, sampled, line, row->samples);
    }
    if (!folding->charges_time)
        return;
    struct mt_cost cost = {.samples = row->samples, .cpu_s = row->cpu_s};
    mt_cost_add(&function->cost, &cost);
    if (line)
        mt_cost_add(&line->cost, &cost);
    if (worker)
        charge_inlined(view, worker, &cost);
}

/* A function that no user calls by this name, such as _IO_file_xsputn. If no sample shows which
 * call it served, a row of its own would only puzzle. */
static bool is_private_to_runtime(const struct mt_view *view, const struct mt_place *place)
{
    return place->owner != MT_OWNER_USER &&
           (strcmp(place->function, MT_PLT_NAME) == 0 ||
            (strchr("_(", *place->function) &&
             mt_module_owner(mt_profile_string(view->profile, place->module)) != MT_OWNER_USER));
}

static void choose_entries(struct mt_view *view, struct mt_place *place,
                           const struct folding *folding)
{
    if (place->owner != MT_OWNER_USER) {
        place->function_entry = mt_votes_winner(&folding->functions, place, CLEAR_MAJORITY);
        place->line_entry = mt_votes_winner(&folding->lines, place, CLEAR_MAJORITY);
    }
    if (!place->function_entry && folding->charges_time && is_private_to_runtime(view, place))
        place->function_entry =
            function_for(view, mt_view_owner_place(view, place->owner, place->module));
    if (!place->function_entry)
        place->function_entry = function_for(view, place);
    if (!place->line_entry && (place->owner == MT_OWNER_USER || view->shows_internals))
        place->line_entry = mt_view_line(view, place);
}

static void charge(struct mt_view *view, struct mt_place *place, mt_text object, mt_text context,
                   const struct mt_cost *cost, const struct folding *folding)
{
    if (!place->cost) {
        place->cost = mt_allocate(1, sizeof *place->cost);
        choose_entries(view, place, folding);
    }
    mt_cost_add(&view->total, cost);
    mt_cost_add(place->cost, cost);
    if (mt_view_object(view, object))
        mt_cost_add(&mt_view_object(view, object)->cost, cost);
    size_t count;
    struct mt_entry *const *regions = mt_view_regions(view, context, &count);
    for (size_t i = 0; i < count; i++)
        mt_cost_add(&regions[i]->cost, cost);
    if (cost->samples && folding->charges_time)
        return;
    mt_cost_add(&place->function_entry->cost, cost);
    if (place->line_entry)
        mt_cost_add(&place->line_entry->cost, cost);
    charge_inlined(view, place, cost);
}

static void charge_rows(struct mt_view *view)
{
    const struct mt_profile *profile = view->profile;
    struct folding folding = {.charges_time =
                                  !view->shows_internals && paths_hold_every_sample(profile)};
    size_t done = 0, total = MT_ROW_COUNT(profile, frame) + MT_ROW_COUNT(profile, pc) +
                             MT_ROW_COUNT(profile, memory);
    MT_EACH_ROW(row, profile, frame) {
        mt_progress(TASK, done++, total);
        if (row->samples && !view->shows_internals)
            fold_path(view, row, &folding);
    }
    MT_EACH_ROW(row, profile, pc) {
        mt_progress(TASK, done++, total);
        charge(view, mt_sampled_place(view, row->module, row->offset), 0, row->context,
               &(struct mt_cost){.samples = row->samples, .cpu_s = row->cpu_s}, &folding);
    }
    MT_EACH_ROW(row, profile, memory) {
        mt_progress(TASK, done++, total);
        charge(view, mt_view_place(view, row->module, row->offset), row->object, row->context,
               &(struct mt_cost){.memory = row->locality}, &folding);
    }
    MT_EACH_ROW(row, profile, latency)
        charge(view, mt_view_place(view, row->module, row->offset), row->object, row->context,
               &(struct mt_cost){.latency_samples = row->samples, .latency_cycles = row->cycles},
               &folding);
    mt_progress_end();
    mt_table_free(&folding.functions);
    mt_table_free(&folding.lines);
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
        entries->items[i] = ((struct mt_view_slot *)mt_table_at(&entries->index, i))->value;
    qsort(entries->items, entries->count, sizeof(void *), by_cost);
    for (size_t i = 0; i < entries->count; i++)
        entries->items[i]->index = i;
}

/* Such as those inside MPI, whose time went to the call. They are sorted last, and stay in the
 * index, since places refer to them. */
static void drop_empty_functions(struct mt_view *view)
{
    for (struct mt_entries *functions = &view->functions; functions->count; functions->count--) {
        const struct mt_cost *cost = &functions->items[functions->count - 1]->cost;
        if (cost->samples || cost->cpu_s > 0 || cost->memory.accesses != 0 || cost->latency_samples)
            return;
    }
}

static void find_busiest_lines(struct mt_view *view)
{
    const struct mt_entry **busiest = mt_allocate(view->functions.index.count, sizeof(void *));
    for (size_t i = 0; i < mt_view_place_count(view); i++) {
        const struct mt_place *place = mt_view_place_at(view, i);
        struct mt_entry *function = place->function_entry, *line = place->line_entry;
        if (place->owner != MT_OWNER_USER && !view->shows_internals)
            continue;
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
    struct mt_entries *lists[] = {&view->functions, &view->inlined, &view->lines, &view->objects,
                                  &view->regions};
    const struct mt_table empty = MT_TABLE_OF(struct mt_view_slot, value, 0);
    view->profile = profile;
    view->symbols =
        mt_checked(mt_symbols_open(options ? options : &(struct mt_symbols_options){0}));
    mt_symbols_set_run_start(view->symbols, mt_profile_job(profile)->started);
    view->places = view->object_keys = view->contexts = view->names = view->binaries = empty;
    view->skids = view->owners = view->file_names = empty;
    view->shows_internals = shows_internals;
    for (size_t i = 0; i < MT_LENGTH(lists); i++)
        lists[i]->index = empty;
    list_regions(view);
    list_objects(view);
    charge_rows(view);
    find_strides(view);
    for (size_t i = 0; i < MT_LENGTH(lists); i++)
        sort_entries(lists[i]);
    drop_empty_functions(view);
    find_busiest_lines(view);
    return view;
}

static void free_slots(struct mt_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(((struct mt_view_slot *)mt_table_at(table, i))->value);
    mt_table_free(table);
}

void mt_view_close(struct mt_view *view)
{
    struct mt_entries *lists[] = {&view->functions, &view->inlined, &view->lines, &view->objects,
                                  &view->regions};
    for (size_t i = 0; i < MT_LENGTH(lists); i++) {
        free(lists[i]->items);
        free_slots(&lists[i]->index);
    }
    for (size_t i = 0; i < mt_view_place_count(view); i++) {
        free(mt_view_place_at(view, i)->cost);
        free(mt_view_place_at(view, i)->frames);
    }
    free_slots(&view->skids);
    free_slots(&view->file_names);
    mt_table_free(&view->owners);
    mt_table_free(&view->inlined_lines);
    mt_table_free(&view->region_starts);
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
    return mt_view_open(profile, &(struct mt_symbols_options){.search_path = search_path,
                                                              .bundle = mt_bundle_root(path)});
}

void mt_view_unload(struct mt_view *view)
{
    struct mt_profile *profile = (struct mt_profile *)view->profile;
    mt_view_close(view);
    mt_profile_free(profile);
    free(profile);
}
