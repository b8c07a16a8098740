#include "tools/view/objects.h"

#include "tools/cli/cli.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

/* One step of an allocation path; an inlined call is a step too. */
struct step {
    const char *function, *file, *module;
    unsigned line;
    uint64_t offset;
};

struct path {
    struct step steps[MT_OBJECT_FRAMES * MT_MOST_FRAMES];
    size_t count;
};

/* Over all objects: who calls a step, or how many steps a function has. */
struct callers {
    uint64_t step;
    uint64_t caller, several, steps;
};

/* A wrapper may allocate a header and its data. A function with more steps has arrays of its own.
 */
enum { MOST_WRAPPER_STEPS = 2 };

static bool matches(const char *text, const char *const *patterns)
{
    for (; text && *patterns; patterns++)
        if (fnmatch(*patterns, text, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* Language and MPI run-time code, and functions that exist only to stand in for malloc. */
static bool is_allocator(const struct step *step)
{
    static const char *const modules[] = {
        "libc.so*",        "libstdc++*", "libc++*",     "libgfortran*", "libgomp*", "libmpi.so*",
        "libmpi_*",        "libmpich*",  "libmpifort*", "libopen-pal*", "mca_*",    "libmca_*",
        "libmemtrace.so*", NULL};
    static const char *const files[] = {"/usr/include/*", "*/include/c++/*", NULL};
    static const char *const functions[] = {
        "operator new*", "std::*",          "__gnu_cxx::*",       "*alloc",      "*malloc*",
        "*calloc*",      "*realloc*",       "*memalign*",         "*allocator*", "*Memory::*",
        "*alloc_align*", "*MPI_Alloc_mem*", "*MPI_Win_allocate*", NULL};
    return matches(mt_base_name(step->module), modules) || matches(step->file, files) ||
           matches(step->function, functions);
}

/* A function like new_matrix is a wrapper if it serves several callers; otherwise its line says
 * more than its caller's. */
static bool may_be_wrapper(const struct step *step)
{
    static const char *const functions[] = {"*alloc*", "*new*",    "*create*", "*make*",
                                            "*grow*",  "*resize*", "*zeros*",  NULL};
    return matches(step->function, functions);
}

static uint64_t identity(struct mt_view *view, const struct step *step)
{
    return (uintptr_t)(step->file ? mt_view_name(view, "%s:%u", step->file, step->line)
                                  : mt_view_name(view, "%s+%" PRIx64, step->module, step->offset));
}

static struct callers *function_of(struct mt_view *view, const struct step *step,
                                   struct mt_table *callers)
{
    uint64_t key = (uintptr_t)mt_view_name(view, "%s()", step->function ? step->function : "");
    return mt_checked(mt_table_get(callers, &key));
}

static void resolve_path(struct mt_view *view, const struct mt_object_row *row, struct path *path)
{
    path->count = 0;
    for (size_t i = 0; i < MT_OBJECT_FRAMES && row->offsets[i]; i++) {
        struct mt_location location;
        mt_binary_locate(mt_view_binary(view, row->modules[i]), row->offsets[i] - 1, &location);
        for (size_t f = 0; f < location.frame_count; f++) {
            const struct mt_frame *frame = &location.frames[f];
            path->steps[path->count++] =
                (struct step){.function = frame->function ? frame->function : location.function,
                              .file = frame->line ? frame->file : NULL,
                              .module = mt_profile_string(view->profile, row->modules[i]),
                              .line = frame->line,
                              .offset = row->offsets[i]};
        }
    }
}

static void note_callers(struct mt_view *view, const struct path *path, struct mt_table *callers)
{
    for (size_t i = 0; i + 1 < path->count; i++) {
        uint64_t step = identity(view, &path->steps[i]);
        uint64_t caller = identity(view, &path->steps[i + 1]);
        if (!mt_table_find(callers, &step))
            function_of(view, &path->steps[i], callers)->steps++;
        struct callers *known = mt_checked(mt_table_get(callers, &step));
        known->several |= known->caller && known->caller != caller;
        known->caller = caller;
    }
}

static const struct step *own_step(struct mt_view *view, const struct path *path,
                                   struct mt_table *callers)
{
    const struct step *step = path->steps;
    for (; step + 1 < path->steps + path->count; step++) {
        const struct callers *known = mt_table_find(callers, &(uint64_t){identity(view, step)});
        bool wraps = may_be_wrapper(step) && known && known->several &&
                     function_of(view, step, callers)->steps <= MOST_WRAPPER_STEPS;
        if (!is_allocator(step) && !wraps)
            break;
    }
    return step;
}

static void label_heap(struct mt_view *view, const struct step *step, struct mt_entry *label)
{
    label->module = step->module;
    label->file = step->file;
    label->line = step->file ? step->line : 0;
    if (step->file)
        label->name = mt_view_name(view, "%s:%u", mt_base_name(step->file), step->line);
    else
        label->name = mt_view_name(view, "%s@0x%" PRIx64,
                                   step->function ? step->function : mt_base_name(step->module),
                                   step->offset);
}

static void label_named(struct mt_view *view, const struct mt_object_row *row,
                        struct mt_entry *label)
{
    const char *name = mt_profile_string(view->profile, row->name);
    if (row->kind == MT_OBJECT_STATIC) {
        name = mt_symbols_demangle(view->symbols, name);
        label->module = row->modules[0] ? mt_profile_string(view->profile, row->modules[0]) : NULL;
    }
    const char *fallback = row->kind == MT_OBJECT_STACK ? "(stack)" : "(unnamed)";
    label->name = mt_view_name(view, "%s", *name ? name : fallback);
}

void mt_label_objects(struct mt_view *view, struct mt_entry *labels)
{
    struct mt_table callers = MT_TABLE_OF(struct callers, caller, 0);
    struct path path;
    MT_EACH_ROW(row, view->profile, object)
        if (row->kind == MT_OBJECT_HEAP) {
            resolve_path(view, row, &path);
            note_callers(view, &path, &callers);
        }
    MT_EACH_ROW(row, view->profile, object) {
        path.count = 0;
        if (row->kind == MT_OBJECT_HEAP)
            resolve_path(view, row, &path);
        if (path.count)
            label_heap(view, own_step(view, &path, &callers), labels++);
        else
            label_named(view, row, labels++);
    }
    mt_table_free(&callers);
}
