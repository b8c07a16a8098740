#include "core/objects.h"

_Atomic unsigned mt_objects_generation;

struct mt_object_span mt_object_find(struct mt_thread *thread, uintptr_t address)
{
    (void)thread, (void)address;
    return (struct mt_object_span){0, UINTPTR_MAX, 0};
}

mt_text mt_object_export(struct mt_profile *profile, uint32_t object)
{
    (void)profile, (void)object;
    return 0;
}
