#include "sampling/timer/paths.h"

#include "base/settings.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"

#include <string.h>

enum { MOST_NODES = 65536 };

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

/* How many of the innermost frames lie within the wrapper of an MPI call. */
static size_t frames_in_mpi(const struct mt_thread *thread, const struct mt_unwound *frames,
                            size_t count)
{
    for (size_t i = count; thread->depth && i-- > 1;)
        if (frames[i].address + 1 == (uintptr_t)mt_paths_mpi_caller)
            return i - 1;
    return 0;
}

struct mt_path_tree *mt_paths_own(struct mt_thread *thread)
{
    struct paths *paths = mt_thread_slot(thread, MT_SLOT_PATHS, sizeof *paths);
    if (paths && (!paths->tree.nodes.row_size || paths->generation != mt_session.generation)) {
        mt_path_tree_reset(&paths->tree, MOST_NODES);
        memset(paths->losses, 0, sizeof paths->losses);
        paths->generation = mt_session.generation;
    }
    return paths ? &paths->tree : NULL;
}

static void stack_sample(struct mt_thread *thread, const ucontext_t *context, uint64_t cpu_ns)
{
    if (!MT_CAN_UNWIND || !mt_settings.call_paths || !mt_paths_own(thread))
        return;
    struct paths *paths = thread->slots[MT_SLOT_PATHS];
    enum mt_path_end end;
    struct mt_unwound *frames = paths->frames;
    size_t count =
        mt_unwind(&paths->unwinder, thread->tid, context, frames, MT_DEEPEST_PATH - 1, &end);
    size_t skipped = frames_in_mpi(thread, frames, count);
    paths->losses[end] += end != MT_PATH_WHOLE;
    if (end != MT_PATH_WHOLE && frames[count - 1].place)
        frames[count++] = (struct mt_unwound){0};
    if (!mt_path_tree_add(&paths->tree, frames + skipped, count - skipped, cpu_ns))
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

static void collect(struct mt_profile *profile)
{
    uint64_t losses[LOSSES] = {0};
    MT_EACH_THREAD(thread) {
        const struct paths *paths = current_paths(thread);
        if (!paths)
            continue;
        mt_path_tree_export(&paths->tree, profile);
        for (size_t i = 0; i < LOSSES; i++)
            losses[i] += paths->losses[i];
    }
    for (size_t i = 0; i < LOSSES; i++)
        mt_note_add(profile, losses[i], loss_notes[i]);
}

MT_MODULE(paths) = {.stack_sample = stack_sample, .collect = collect};
