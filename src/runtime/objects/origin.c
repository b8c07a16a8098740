/* Unwinding is slow, so each thread remembers where on its stack the return addresses of recent
 * paths lay. If it is at the same depth again, and those words are the same, so is the path. */
#include "runtime/objects/origin.h"

#include "base/random.h"
#include "runtime/objects/ranges.h"
#include "runtime/unwind/unwind.h"

#include <sys/auxv.h>

enum {
    MOST_MPI_FRAMES = 30, /* between an allocation within MPI and our wrapper of the MPI call */
    MOST_REMEMBERED = 24, /* return addresses of one path */
    /* All the vectors that one C++ function makes have the same depth and the same first caller,
     * operator new. So a set has many ways. */
    SETS = 32,
    WAYS = 16,
};

struct known_path {
    struct mt_object *object;
    size_t count;
    struct {
        const uintptr_t *slot;
        uintptr_t address;
    } returns[MOST_REMEMBERED];
};

/* A thread's slot MT_SLOT_HEAP_PATHS. */
struct path_cache {
    uint64_t keys[SETS][WAYS];
    unsigned next_victim;
    struct known_path paths[SETS][WAYS];
    /* Not on the stack, of which the application may have little left. */
    struct mt_unwound frames[MOST_MPI_FRAMES + MT_OBJECT_FRAMES];
};

/* Only the thread's own stack is sure to be readable from the stack pointer to its end; a
 * coroutine's stack is not. objects.c records its extent. */
static bool is_on_own_stack(const struct mt_thread *thread, const void *address)
{
    const struct mt_range *stack = thread->slots[MT_SLOT_OBJECTS];
    return stack && stack->low <= (uintptr_t)address && (uintptr_t)address < stack->high;
}

__attribute__((no_sanitize("address"))) static bool is_current(const struct known_path *path)
{
    for (size_t i = 0; i < path->count; i++)
        if (*path->returns[i].slot != path->returns[i].address)
            return false;
    return true;
}

/* Fills in `path` from the frames. False if it could not be recognised again by them. */
static bool describe(const struct mt_thread *thread, const struct mt_unwound *frames, size_t count,
                     struct known_path *path)
{
    if (count > MOST_REMEMBERED)
        return false;
    path->count = count;
    for (size_t i = 0; i < count; i++) {
        path->returns[i].slot = (const uintptr_t *)frames[i].sp - 1;
        path->returns[i].address = frames[i].address + 1;
        if (!is_on_own_stack(thread, path->returns[i].slot))
            return false;
    }
    return is_current(path);
}

/* MPI's inner functions say nothing to the user, and differ between the rank that creates an RMA
 * window and those that attach to it. So a path through MPI begins at the MPI routine that our
 * wrapper called. Returns that frame's index, or 0 if no wrapper can be told. */
static size_t skip_mpi(const struct mt_unwound *frames, size_t count)
{
    uint32_t ours = mt_place_module(mt_loadmap_place((uintptr_t)skip_mpi));
    if (ours == mt_place_module(mt_loadmap_place(getauxval(AT_ENTRY))))
        return 0;
    for (size_t at = 1; at < count; at++)
        if (mt_place_module(frames[at].place) == ours)
            return at - 1;
    return 0;
}

/* Without its path, a block still counts for the heap. */
static struct mt_object *intern(const struct mt_object *wanted)
{
    mt_lock(&mt_objects_lock);
    struct mt_object *object = mt_object_intern(wanted);
    if (!object)
        object =
            mt_object_intern(&(struct mt_object){.kind = MT_OBJECT_HEAP, .traits = wanted->traits});
    mt_unlock(&mt_objects_lock);
    return object;
}

/* Returns the object, and sets `path` to it too if the path can be remembered. */
static struct mt_object *unwind(struct mt_thread *thread, struct path_cache *cache,
                                uintptr_t caller, unsigned traits, struct known_path *path)
{
    struct mt_object wanted = {.kind = MT_OBJECT_HEAP, .traits = traits};
    struct mt_unwound *frames = cache->frames;
    bool in_mpi = traits & MT_HEAP_IN_MPI;
    frames[0].place = mt_loadmap_place(caller - 1);
    size_t count = 1 + mt_unwind_beyond((const void *)caller, frames + 1,
                                        (in_mpi ? MOST_MPI_FRAMES : 0) + MT_OBJECT_FRAMES - 1);
    size_t at = in_mpi ? skip_mpi(frames, count) : 0;
    for (size_t i = 0; i < MT_OBJECT_FRAMES && at < count && frames[at].place; i++)
        wanted.places[i] = frames[at++].place + 1;
    struct mt_object *object = intern(&wanted);
    path->object = at && describe(thread, frames + 1, at - 1, path) ? object : NULL;
    return object;
}

struct mt_object *mt_origin(struct mt_thread *thread, uintptr_t caller, unsigned traits)
{
    struct path_cache *cache =
        caller ? mt_thread_slot(thread, MT_SLOT_HEAP_PATHS, sizeof *cache) : NULL;
    if (!cache)
        return intern(&(struct mt_object){
            .kind = MT_OBJECT_HEAP, .traits = traits, .name = caller ? NULL : "(start-up)"});

    void *depth = __builtin_frame_address(0);
    uint64_t circumstances =
        (uint64_t)thread->tid << 40 | (uint64_t)mt_loadmap_generation << 8 | traits;
    uint64_t key = mt_hash(mt_hash(mt_hash(circumstances) + caller) + (uintptr_t)depth);
    size_t set = key % SETS, way = 0;
    bool readable = is_on_own_stack(thread, depth);
    for (; readable && way < WAYS; way++)
        if (cache->keys[set][way] == key && is_current(&cache->paths[set][way]))
            return cache->paths[set][way].object;

    for (way = 0; way < WAYS && cache->keys[set][way];)
        way++;
    if (way == WAYS)
        way = mt_hash(cache->next_victim++) % WAYS;
    struct mt_object *object = unwind(thread, cache, caller, traits, &cache->paths[set][way]);
    cache->keys[set][way] = cache->paths[set][way].object ? key : 0;
    return object;
}
