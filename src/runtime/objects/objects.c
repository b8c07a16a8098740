/* Makes stacks and static variables known as a session meets them. */
#include "runtime/objects/objects.h"

#include "runtime/objects/blocks.h"
#include "runtime/objects/heap.h"
#include "runtime/objects/statics.h"
#include "runtime/session/module.h"
#include "runtime/session/notes.h"

#include <sys/auxv.h>

struct mt_object_span mt_object_find(struct mt_thread *thread, uintptr_t address)
{
    (void)thread;
    struct mt_object_span span;
    mt_label_find(address, &span);
    return span;
}

static void start(void)
{
    mt_heap_configure();
    uintptr_t entry = getauxval(AT_ENTRY);
    if (!mt_heap_is_followed())
        return;
    mt_statics_notice(entry, mt_loadmap_place(entry));
    if (!mt_heap_sees_malloc())
        mt_note("Heap blocks are not followed, because another malloc comes before memtrace's. "
                "If that is in a library, preload or link memtrace first.");
}

static void thread_start(struct mt_thread *thread)
{
    struct mt_range *stack =
        mt_heap_is_followed() ? mt_thread_slot(thread, MT_SLOT_OBJECTS, sizeof *stack) : NULL;
    if (!stack || !mt_thread_find_stack(thread))
        return;
    stack->low = thread->stack_low;
    stack->high = thread->stack_high;
    mt_lock(&mt_objects_lock);
    stack->value = mt_object_intern(&(struct mt_object){.kind = MT_OBJECT_STACK, .name = "stack"});
    stack->weight = stack->counted = MT_WEIGHT_ONE;
    mt_block_add(MT_BLOCKS_WHOLE, *stack);
    mt_unlock(&mt_objects_lock);
}

static void thread_stop(struct mt_thread *thread)
{
    struct mt_range *stack = thread->slots[MT_SLOT_OBJECTS];
    if (!stack)
        return;
    mt_blocks_remove(stack->low, stack->high, UINT64_MAX);
    *stack = (struct mt_range){0};
}

static void pc_sample(struct mt_thread *thread, uintptr_t pc, uint64_t cpu_ns)
{
    (void)cpu_ns;
    if (!thread->depth && mt_heap_is_followed())
        mt_statics_notice(pc, mt_loadmap_place(pc));
}

/* The exact mode may end before the timer has seen a library. */
static void accesses(struct mt_thread *thread, const struct mt_accesses *batch)
{
    (void)thread;
    if (!batch->count)
        return;
    const struct mt_site *site = &batch->sites[mt_entry_site(batch->entries[batch->count - 1])];
    mt_statics_notice(site->pc, site->place);
}

MT_MODULE(objects) = {.start = start,
                      .thread_start = thread_start,
                      .thread_stop = thread_stop,
                      .pc_sample = pc_sample,
                      .accesses = accesses};
