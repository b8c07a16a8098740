/* Mitos' named arrays, and what it tells of a sample. */
#include "compat/mitos/names.h"
#include "compat/mitos/sampler.h"
#include "runtime/session/notes.h"

static bool make_shape(struct mt_shape *shape, const size_t *dimensions)
{
    uint64_t bytes = shape->element_size, end;
    for (size_t i = 0; i < shape->dimensions; i++) {
        if (!dimensions || __builtin_mul_overflow(bytes, dimensions[i], &bytes))
            return false;
        shape->extents[MT_MIN(i, MT_INDICES - 1)] *= dimensions[i];
    }
    return !__builtin_add_overflow(shape->base, bytes, &end);
}

MT_EXPORT void Mitos_add_symbol(const char *name, void *base, size_t element_size,
                                size_t *dimensions, unsigned dimension_count)
{
    struct mt_shape shape = {(uintptr_t)base, element_size, dimension_count, {1, 1, 1}};
    struct mt_thread *thread = mt_thread_self();
    if (!thread)
        return;
    mt_thread_enter(thread);
    /* An empty array is no mistake: some rank often has no share of one. */
    if (!name || !*name || !make_shape(&shape, dimensions) || (!base && mt_shape_bytes(&shape)))
        mt_warn("Mitos_add_symbol needs a name, an address and dimensions that fit in memory.");
    else if (mt_shape_bytes(&shape) && !mt_array_add(name, &shape))
        mt_warn("Mitos_add_symbol was given more than %d arrays; the later ones stay unnamed.",
                MT_MOST_ARRAYS);
    mt_thread_leave(thread);
}

MT_EXPORT void Mitos_remove_symbol(const char *name)
{
    struct mt_thread *thread = name ? mt_thread_self() : NULL;
    if (!thread)
        return;
    mt_thread_enter(thread);
    mt_array_remove(name);
    mt_thread_leave(thread);
}

MT_EXPORT void Mitos_resolve_symbol(struct perf_event_sample *sample)
{
    mt_mitos_resolve(sample, mt_mitos_recall(sample).label.array);
}

MT_EXPORT long Mitos_x_index(struct perf_event_sample *sample)
{
    return (long)sample->access_index[0];
}

MT_EXPORT long Mitos_y_index(struct perf_event_sample *sample)
{
    return (long)sample->access_index[1];
}

MT_EXPORT long Mitos_z_index(struct perf_event_sample *sample)
{
    return (long)sample->access_index[2];
}

MT_EXPORT const char *Mitos_hit_type(struct perf_event_sample *sample)
{
    return mt_mitos_hit_name(sample->data_src);
}

MT_EXPORT const char *Mitos_data_source(struct perf_event_sample *sample)
{
    return mt_mitos_level_name(sample->data_src);
}
