#include "tools/view/allocations.h"

#include "tools/cli/cli.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

/* One step of an allocation path; an inlined call is a step too. */
struct step {
    struct mt_frame frame;
    enum mt_owner owner;
    mt_text module;
    uint64_t offset;
    size_t index; /* of its return address */
};

struct path {
    struct step steps[MT_OBJECT_FRAMES * MT_MOST_FRAMES];
    size_t count;
};

/* What all paths together show of one step, or of one function. */
struct step_facts {
    const void *id;
    const void *caller; /* a step: the last one seen to call it */
    uint64_t has_several_callers;
    uint64_t steps; /* a function: how many of its lines lead to allocations */
};

/* A wrapper may allocate a header and its data. A function with more steps has arrays of its own.
 */
enum { MOST_WRAPPER_STEPS = 2 };

#define MATCHES(text, ...) matches(text, (const char *const[]){__VA_ARGS__, NULL})

static bool matches(const char *text, const char *const *patterns)
{
    for (; text && *patterns; patterns++)
        if (fnmatch(*patterns, text, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* Functions that exist only to stand in for malloc. */
static bool is_allocator(const struct step *step)
{
    return MATCHES(step->frame.function, "operator new*", "std::*", "__gnu_cxx::*", "*alloc",
                   "*malloc*", "*calloc*", "*realloc*", "*memalign*", "*allocator*", "*Memory::*",
                   "*alloc_align*");
}

/* A function like new_matrix is a wrapper if it serves several callers; otherwise its line says
 * more than its caller's. */
static bool may_be_wrapper(const struct step *step)
{
    return MATCHES(step->frame.function, "*alloc*", "*new*", "*create*", "*make*", "*grow*",
                   "*resize*", "*zeros*");
}

static bool allocates_on_request(const struct step *step)
{
    return MATCHES(step->frame.function, "*MPI_Alloc_mem*", "*MPI_Win_allocate*");
}

static const char *module_of(const struct mt_view *view, const struct step *step)
{
    return mt_profile_string(view->profile, step->module);
}

static const void *id_of(struct mt_view *view, const struct step *step)
{
    return step->frame.file
               ? mt_view_name(view, "%s:%u", step->frame.file, step->frame.line)
               : mt_view_name(view, "%s+%" PRIx64, module_of(view, step), step->offset);
}

static struct step_facts *facts_of(struct mt_table *facts, const void *id)
{
    return mt_checked(mt_table_get(facts, &id));
}

static struct step_facts *function_of(struct mt_view *view, struct mt_table *facts,
                                      const struct step *step)
{
    const char *function = step->frame.function;
    return facts_of(facts, mt_view_name(view, "%s()", function ? function : ""));
}

/* The language runtimes' frames are never named, so their debug information is not read. */
static void resolve(struct mt_view *view, const mt_text *modules, const uint64_t *offsets,
                    struct path *path)
{
    path->count = 0;
    for (size_t i = 0; i < MT_OBJECT_FRAMES && offsets[i]; i++) {
        enum mt_owner owner = mt_module_owner(mt_profile_string(view->profile, modules[i]));
        struct mt_location location = {.frame_count = 1};
        if (owner != MT_OWNER_LANGUAGE)
            mt_binary_locate(mt_view_binary(view, modules[i]), offsets[i] - 1, &location);
        for (size_t f = 0; f < location.frame_count; f++) {
            struct mt_frame frame = location.frames[f];
            frame.function = frame.function ? frame.function : location.function;
            frame.file = frame.line ? frame.file : NULL;
            path->steps[path->count++] =
                (struct step){frame, owner == MT_OWNER_USER ? mt_frame_owner(&frame) : owner,
                              modules[i], offsets[i], i};
        }
    }
}

static void learn_from(struct mt_view *view, const mt_text *modules, const uint64_t *offsets,
                       struct mt_table *facts)
{
    struct path path;
    resolve(view, modules, offsets, &path);
    for (size_t i = 0; i + 1 < path.count; i++) {
        if (!may_be_wrapper(&path.steps[i]))
            continue;
        const void *id = id_of(view, &path.steps[i]), *caller = id_of(view, &path.steps[i + 1]);
        if (!mt_table_find(facts, &id))
            function_of(view, facts, &path.steps[i])->steps++;
        struct step_facts *known = facts_of(facts, id);
        known->has_several_callers |= known->caller && known->caller != caller;
        known->caller = caller;
    }
}

/* Both tables take part, so that the heap and the objects name an allocation alike. */
static struct mt_table learn_wrappers(struct mt_view *view)
{
    struct mt_table facts = MT_TABLE_OF(struct step_facts, caller, 0);
    MT_EACH_ROW(row, view->profile, object)
        if (row->kind == MT_OBJECT_HEAP)
            learn_from(view, row->modules, row->offsets, &facts);
    MT_EACH_ROW(row, view->profile, heap_path)
        learn_from(view, row->modules, row->offsets, &facts);
    return facts;
}

static bool is_wrapper(struct mt_view *view, struct mt_table *facts, const struct step *step)
{
    return may_be_wrapper(step) && facts_of(facts, id_of(view, step))->has_several_callers &&
           function_of(view, facts, step)->steps <= MOST_WRAPPER_STEPS;
}

/* The step that the allocation is known by, or NULL if none is the user's. Allocators and wrappers
 * are passed over. So are system libraries without lines, if a caller has lines. */
static const struct step *own_step(struct mt_view *view, struct mt_table *facts,
                                   const struct path *path)
{
    const struct step *outermost = NULL, *in_library = NULL;
    for (const struct step *step = path->steps; step < path->steps + path->count; step++) {
        if (step->owner != MT_OWNER_USER)
            continue;
        outermost = step;
        if (is_allocator(step) || is_wrapper(view, facts, step))
            continue;
        if (step->frame.file || (!in_library && !mt_is_system_module(module_of(view, step))))
            return step;
        in_library = in_library ? in_library : step;
    }
    return in_library ? in_library : outermost;
}

static struct mt_allocating_call call_at(struct mt_view *view, const struct step *step)
{
    const struct mt_frame *frame = &step->frame;
    const char *module = module_of(view, step), *base = mt_binary_name(view, module);
    const char *function = frame->function ? frame->function : mt_view_name(view, "(%s)", base);
    const char *name = frame->file ? mt_line_text(view, frame->file, frame->line)
                                   : mt_view_name(view, "%s@0x%" PRIx64,
                                                  frame->function ? function : base, step->offset);
    return (struct mt_allocating_call){{function, frame->file, frame->file ? frame->line : 0},
                                       name,
                                       module,
                                       id_of(view, step),
                                       step->index,
                                       step->offset};
}

/* A path is MPI's if it passes through MPI before it reaches the user's code. */
static enum mt_owner owner_of(const struct path *path, const struct step *own)
{
    enum mt_owner owner = own ? MT_OWNER_USER : MT_OWNER_LANGUAGE;
    for (const struct step *step = path->steps; step < (own ? own : path->steps + path->count);
         step++) {
        if (allocates_on_request(step))
            return MT_OWNER_USER;
        if (step->owner == MT_OWNER_MPI)
            owner = MT_OWNER_MPI;
    }
    return owner;
}

static void describe(struct mt_view *view, struct mt_table *facts, const mt_text *modules,
                     const uint64_t *offsets, struct mt_allocation *allocation)
{
    struct path path;
    resolve(view, modules, offsets, &path);
    const struct step *own = own_step(view, facts, &path), *end = path.steps + path.count;
    allocation->owner = owner_of(&path, own);
    if (!own && path.count)
        allocation->calls[allocation->count++] = call_at(view, end - 1);
    for (; own && own < end && allocation->count < MT_MOST_ALLOCATING_CALLS; own++)
        if (own->owner == MT_OWNER_USER)
            allocation->calls[allocation->count++] = call_at(view, own);
}

struct mt_allocation *mt_object_allocations(struct mt_view *view)
{
    struct mt_table facts = learn_wrappers(view);
    struct mt_allocation *all = mt_allocate(MT_ROW_COUNT(view->profile, object), sizeof *all);
    MT_EACH_ROW(row, view->profile, object)
        if (row->kind == MT_OBJECT_HEAP)
            describe(view, &facts, row->modules, row->offsets,
                     &all[row - MT_ROWS(view->profile, object)]);
    mt_table_free(&facts);
    return all;
}

struct mt_allocation *mt_heap_path_allocations(struct mt_view *view)
{
    struct mt_table facts = learn_wrappers(view);
    struct mt_allocation *all = mt_allocate(MT_ROW_COUNT(view->profile, heap_path), sizeof *all);
    struct mt_allocation *allocation = all;
    MT_EACH_ROW(row, view->profile, heap_path) {
        describe(view, &facts, row->modules, row->offsets, allocation);
        /* What is allocated while MPI starts is recorded without a path. */
        if (!allocation->count && row->traits & MT_HEAP_IN_MPI)
            allocation->owner =
                mt_profile_job(view->profile)->uses_mpi ? MT_OWNER_MPI : MT_OWNER_MEMTRACE;
        allocation++;
    }
    mt_table_free(&facts);
    return all;
}

size_t mt_allocations_fork(const struct mt_allocation *const *allocations, size_t count)
{
    for (size_t depth = 1; depth < MT_MOST_ALLOCATING_CALLS; depth++) {
        const void *seen = NULL;
        for (size_t i = 0; i < count; i++) {
            if (depth >= allocations[i]->count)
                continue;
            if (seen && seen != allocations[i]->calls[depth].id)
                return depth;
            seen = allocations[i]->calls[depth].id;
        }
    }
    return 0;
}
