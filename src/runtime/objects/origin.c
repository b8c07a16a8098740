#include "runtime/objects/origin.h"

#include "runtime/objects/ranges.h"
#include "runtime/unwind/own_path.h"

#include <sys/auxv.h>

/* Between an allocation within MPI and our wrapper of the MPI call. */
enum { MOST_MPI_FRAMES = 30 };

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

static uintptr_t object_of(const struct mt_unwound *frames, size_t *count, uint64_t traits)
{
    struct mt_object wanted = {.kind = MT_OBJECT_HEAP, .traits = (unsigned)traits};
    size_t at = traits & MT_HEAP_IN_MPI ? skip_mpi(frames, *count) : 0;
    for (size_t i = 0; i < MT_OBJECT_FRAMES && at < *count && frames[at].place; i++)
        wanted.places[i] = frames[at++].place + 1;
    *count = at;
    return (uintptr_t)intern(&wanted);
}

struct mt_object *mt_origin(uintptr_t caller, unsigned traits)
{
    if (!caller)
        return intern(
            &(struct mt_object){.kind = MT_OBJECT_HEAP, .traits = traits, .name = "(start-up)"});
    size_t most = (traits & MT_HEAP_IN_MPI ? MOST_MPI_FRAMES : 0) + MT_OBJECT_FRAMES;
    return (struct mt_object *)mt_path_label((const void *)caller, most, object_of, traits);
}
