/* A walk is slow, but its result depends only on where it starts and on the words of the stack that
 * it reads. So a thread remembers those words for its recent paths. If it is at the same depth
 * again and they have not changed, it is on the same path. */
#include "runtime/unwind/own_path.h"

#include "base/random.h"
#include "runtime/session/thread.h"

enum {
    MOST_OWN_FRAMES = 12, /* between an entry point of the library and this file */
    /* All the vectors that one C++ function makes have the same depth and the same first caller,
     * operator new. So a set has many ways. */
    SETS = 32,
    WAYS = 16,
};

struct known_path {
    uintptr_t label;
    size_t count;
    struct mt_stack_word words[MT_MOST_STACK_WORDS];
};

/* A thread's slot MT_SLOT_UNWIND. It is kept off the stack, of which the application may have
 * little left. */
struct own_walk {
    volatile bool busy; /* a signal handler of the application's may enter the library again */
    unsigned next_victim;
    struct mt_unwinder unwinder;
    struct mt_unwound frames[MOST_OWN_FRAMES + MT_DEEPEST_CALLPATH];
    uint64_t keys[SETS][WAYS];
    struct known_path paths[SETS][WAYS];
};

/* The part of a walk that starts at the caller. */
struct path {
    const struct mt_unwound *frames;
    size_t count;
};

/* Sets `busy`, which the caller must clear. NULL if the thread cannot walk now. */
static struct own_walk *begin_walk(struct mt_thread *thread)
{
    struct own_walk *own = thread ? mt_thread_slot(thread, MT_SLOT_UNWIND, sizeof *own) : NULL;
    if (!own || own->busy)
        return NULL;
    own->busy = true;
    return own;
}

static struct mt_unwound frame_of(const void *caller)
{
    uintptr_t address = (uintptr_t)caller - 1;
    return (struct mt_unwound){.address = address, .place = mt_loadmap_place(address)};
}

/* If the walk does not reach `caller`, the path is that frame alone. */
static struct path walk_to(struct own_walk *own, int tid, const struct mt_own_registers *registers,
                           const void *caller, size_t most)
{
    size_t limit = MOST_OWN_FRAMES + MT_MIN(most, (size_t)MT_DEEPEST_CALLPATH), found = 0;
    own->unwinder.word_count = 0;
    if (most > 1)
        found = mt_unwind_own(&own->unwinder, tid, registers, own->frames, limit);
    for (size_t at = 0; at < found; at++)
        if (own->frames[at].address == (uintptr_t)caller - 1)
            return (struct path){own->frames + at, MT_MIN(found - at, most)};
    own->frames[0] = frame_of(caller);
    own->frames[0].words = own->unwinder.word_count;
    return (struct path){own->frames, 1};
}

size_t mt_callpath(const void *caller, uintptr_t *addresses, size_t most)
{
    if (!most)
        return 0;
    *addresses = (uintptr_t)caller;
    struct mt_thread *thread = mt_thread_self();
    struct own_walk *own = most > 1 ? begin_walk(thread) : NULL;
    if (!own)
        return 1;
    struct mt_own_registers registers;
    registers.known = mt_registers_here(registers.values);
    struct path path = walk_to(own, thread->tid, &registers, caller, most);
    for (size_t i = 1; i < path.count; i++)
        addresses[i] = path.frames[i].address + 1;
    own->busy = false;
    return path.count;
}

/* Only the thread's own stack is sure to be readable from the stack pointer to its end. A
 * coroutine's stack is not. */
static bool is_on_own_stack(const struct mt_thread *thread, uintptr_t sp, uintptr_t address)
{
    return thread->stack_low <= sp && sp <= address && address < thread->stack_high &&
           address % sizeof(uintptr_t) == 0;
}

/* It stops at the first word that differs, and so reads nothing that a walk would not. */
__attribute__((no_sanitize("address"))) static bool is_current(const struct known_path *path)
{
    for (size_t i = 0; i < path->count; i++)
        if (*(const volatile uintptr_t *)path->words[i].address != path->words[i].value)
            return false;
    return true;
}

/* Remembers the label of the last walk, which depends on the first `count` words that it read. */
static void remember(struct own_walk *own, const struct mt_thread *thread, uintptr_t sp,
                     uint64_t key, uintptr_t label, size_t count)
{
    const struct mt_stack_word *words = own->unwinder.words;
    if (!label || count > MT_MOST_STACK_WORDS)
        return;
    for (size_t i = 0; i < count; i++)
        if (!is_on_own_stack(thread, sp, words[i].address))
            return;
    size_t set = key % SETS, way = 0;
    while (way < WAYS && own->keys[set][way])
        way++;
    if (way == WAYS)
        way = mt_hash(own->next_victim++) % WAYS;
    struct known_path *path = &own->paths[set][way];
    own->keys[set][way] = key;
    path->label = label;
    path->count = count;
    for (size_t i = 0; i < count; i++)
        path->words[i] = words[i];
}

static uintptr_t recall(const struct own_walk *own, uint64_t key)
{
    size_t set = key % SETS;
    for (size_t way = 0; way < WAYS && own->keys[set][way]; way++)
        if (own->keys[set][way] == key && is_current(&own->paths[set][way]))
            return own->paths[set][way].label;
    return 0;
}

uintptr_t mt_path_label(const void *caller, size_t most, mt_path_labeller *labeller,
                        uint64_t circumstances)
{
    struct mt_thread *thread = mt_thread_self();
    struct own_walk *own = begin_walk(thread);
    if (!own) {
        struct mt_unwound frame = frame_of(caller);
        return labeller(&frame, &(size_t){1}, circumstances);
    }
    struct mt_own_registers registers;
    registers.known = mt_registers_here(registers.values);
    uintptr_t sp = MT_CAN_UNWIND ? registers.values[MT_DWARF_SP] : 0;
    uint64_t era = (uint64_t)thread->tid << 32 | mt_loadmap_generation;
    uint64_t question = mt_hash(mt_hash((uintptr_t)labeller + circumstances) + most) + era;
    uint64_t key = mt_hash(mt_hash(mt_hash(question) + (uintptr_t)caller) + sp);
    uintptr_t label = recall(own, key);
    if (!label) {
        struct path path = walk_to(own, thread->tid, &registers, caller, most);
        size_t count = path.count;
        label = labeller(path.frames, &count, circumstances);
        /* That a path ends early also depends on the words that were read after its last frame. */
        bool ended = count == path.count && count < most;
        if (count)
            remember(own, thread, sp, key, label,
                     ended ? own->unwinder.word_count : path.frames[count - 1].words);
    }
    own->busy = false;
    return label;
}
