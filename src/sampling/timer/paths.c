#include "sampling/timer/paths.h"

#include "arch/context.h"
#include "base/pages.h"
#include "base/settings.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"

#include <string.h>
#include <unistd.h>

enum { MOST_NODES = 65536 };

/* An mt_path has its node's index + 1 in the low bits. The high bits are its thread's index + 1, or
 * 0 for the tree of the threads that were asleep. */
enum { NODE_BITS = 17, NODE_MASK = (1 << NODE_BITS) - 1, MOST_TREES = 1 << (32 - NODE_BITS) };

/* What a sample can lack: the outer frames, for a reason in mt_path_end, or the inner ones. */
enum { TREE_FULL = MT_PATH_ENDS, LOSSES };

static const char *const loss_notes[LOSSES] = {
    [MT_PATH_LOST] = "call paths lack their outer frames where a sample was in a coroutine, or in "
                     "code without valid unwind tables",
    [MT_PATH_TOO_DEEP] = "call paths that were too deep lack their outer frames",
    [MT_PATH_REFUSED] = "the system refused process_vm_readv, so samples have no call paths",
    [TREE_FULL] = "a thread's table of call paths was full, so further paths lack their inner "
                  "frames",
};

struct paths {
    unsigned generation;
    uint64_t losses[LOSSES];
    struct mt_path_tree tree;
    struct mt_unwound frames[MT_DEEPEST_PATH];
    struct mt_unwinder unwinder;
};

MT_THREAD_LOCAL const void *volatile mt_paths_mpi_caller;

static struct paths *_Atomic sleepers;

/* How many of the innermost frames lie within the wrapper of an MPI call. */
static size_t frames_in_mpi(const struct mt_thread *thread, const struct mt_unwound *frames,
                            size_t count)
{
    for (size_t i = count; thread->depth && i-- > 1;)
        if (frames[i].address + 1 == (uintptr_t)mt_paths_mpi_caller)
            return i - 1;
    return 0;
}

static struct paths *made_current(struct paths *paths)
{
    if (paths && (!paths->tree.nodes.row_size || paths->generation != mt_session.generation)) {
        mt_path_tree_reset(&paths->tree, MOST_NODES);
        memset(paths->losses, 0, sizeof paths->losses);
        paths->generation = mt_session.generation;
    }
    return paths;
}

static struct paths *own_paths(struct mt_thread *thread)
{
    return made_current(mt_thread_slot(thread, MT_SLOT_PATHS, sizeof(struct paths)));
}

struct mt_path_tree *mt_paths_own(struct mt_thread *thread)
{
    struct paths *paths = own_paths(thread);
    return paths ? &paths->tree : NULL;
}

static bool unwinds(void)
{
    return MT_CAN_UNWIND && mt_settings.call_paths;
}

/* These three fill paths->frames, and return how many there are. */
static size_t only_instruction(struct paths *paths, uintptr_t pc)
{
    paths->frames[0] = (struct mt_unwound){.place = mt_loadmap_place(pc)};
    return 1;
}

/* A path that is not whole gets an outermost frame without a place. */
static size_t mark_lost_frames(struct paths *paths, size_t count, enum mt_path_end end)
{
    if (end != MT_PATH_WHOLE && paths->frames[count - 1].place)
        paths->frames[count++] = (struct mt_unwound){0};
    return count;
}

static size_t unwind(struct paths *paths, int tid, const ucontext_t *context, enum mt_path_end *end)
{
    *end = MT_PATH_WHOLE;
    if (!unwinds())
        return only_instruction(paths, mt_context_pc(context));
    size_t count =
        mt_unwind(&paths->unwinder, tid, context, paths->frames, MT_DEEPEST_PATH - 1, end);
    return mark_lost_frames(paths, count, *end);
}

static void stack_sample(struct mt_thread *thread, const ucontext_t *context, uint64_t cpu_ns)
{
    struct paths *paths = own_paths(thread);
    if (!paths)
        return;
    enum mt_path_end end;
    size_t count = unwind(paths, thread->tid, context, &end);
    size_t skipped = frames_in_mpi(thread, paths->frames, count);
    paths->losses[end] += end != MT_PATH_WHOLE;
    if (!mt_path_tree_add(&paths->tree, paths->frames + skipped, count - skipped, cpu_ns))
        paths->losses[TREE_FULL]++;
}

static const struct paths *current_paths(const struct mt_thread *thread)
{
    const struct paths *paths = thread->slots[MT_SLOT_PATHS];
    return paths && paths->generation == mt_session.generation ? paths : NULL;
}

const struct mt_path_tree *mt_paths_of(const struct mt_thread *thread)
{
    const struct paths *paths = current_paths(thread);
    return paths ? &paths->tree : NULL;
}

static mt_path latest_of(const struct paths *paths, unsigned tree)
{
    uint32_t node = paths ? mt_path_tree_latest(&paths->tree) : 0;
    return node && tree < MOST_TREES ? tree << NODE_BITS | node : 0;
}

mt_path mt_paths_latest(const struct mt_thread *thread)
{
    return latest_of(current_paths(thread), thread->index + 1);
}

mt_path mt_paths_take(struct mt_thread *thread, const ucontext_t *context)
{
    struct paths *paths = own_paths(thread);
    if (!paths)
        return 0;
    enum mt_path_end end;
    size_t count = unwind(paths, thread->tid, context, &end);
    size_t skipped = frames_in_mpi(thread, paths->frames, count);
    mt_path_tree_reach(&paths->tree, paths->frames + skipped, count - skipped);
    return mt_paths_latest(thread);
}

mt_path mt_paths_take_asleep(uintptr_t pc, uintptr_t sp)
{
    if (!sleepers)
        sleepers = mt_pages_get(sizeof *sleepers);
    struct paths *paths = made_current(sleepers);
    if (!paths)
        return 0;
    enum mt_path_end end = MT_PATH_WHOLE;
    size_t count = unwinds() ? mt_unwind_sleeper(&paths->unwinder, gettid(), pc, sp, paths->frames,
                                                 MT_DEEPEST_PATH - 1, &end)
                             : only_instruction(paths, pc);
    count = mark_lost_frames(paths, count, end);
    mt_path_tree_reach(&paths->tree, paths->frames, count);
    return latest_of(paths, 0);
}

static const struct mt_path_tree *tree_of(mt_path path)
{
    const struct paths *paths = path >> NODE_BITS ? NULL : sleepers;
    MT_EACH_THREAD(thread)
        if (thread->index + 1 == path >> NODE_BITS)
            paths = thread->slots[MT_SLOT_PATHS];
    return path && paths && paths->generation == mt_session.generation ? &paths->tree : NULL;
}

size_t mt_paths_places(mt_path path, mt_place *places, size_t most)
{
    const struct mt_path_tree *tree = tree_of(path);
    size_t count = 0;
    for (size_t node = path & NODE_MASK; tree && node && node <= tree->nodes.count && count < most;
         node = mt_path_tree_caller(tree, node - 1))
        places[count++] = mt_path_tree_node(tree, node - 1)->place;
    return count;
}

uint64_t mt_paths_export(struct mt_profile *profile, mt_path path)
{
    const struct mt_path_tree *tree = tree_of(path);
    return tree ? mt_path_tree_export_path(tree, path & NODE_MASK, profile) : 0;
}

static void collect(struct mt_profile *profile)
{
    uint64_t losses[LOSSES] = {0};
    MT_EACH_THREAD(thread) {
        const struct paths *paths = current_paths(thread);
        if (!paths || !unwinds())
            continue;
        mt_path_tree_export(&paths->tree, profile);
        for (size_t i = 0; i < LOSSES; i++)
            losses[i] += paths->losses[i];
    }
    for (size_t i = 0; i < LOSSES; i++)
        mt_note_add(profile, losses[i], loss_notes[i]);
}

MT_MODULE(paths) = {.stack_sample = stack_sample, .collect = collect};
