#include "runtime/objects/heap.h"

#include "base/clock.h"
#include "base/flavour.h"
#include "base/random.h"
#include "base/settings.h"
#include "runtime/objects/origin.h"
#include "runtime/objects/usage.h"
#include "runtime/session/sanitizers.h"
#include "runtime/session/state.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    LARGEST_SMALL_SIZE = 4096, /* from here on blocks are few, and too large to sample by bytes */
    PATHLESS_BYTES = 256 << 10,
    OFFERS_PER_CLOCK = 8, /* reading the clock costs as much as the rest of turning a block down */
    MOST_SOURCES = 16384,
    SIZE_CLASSES = 64,
    IDLE_COUNTDOWN = 16 << 20, /* while the heap is not followed: when to look at that again */
    LARGEST_COST_NS = 100000,  /* a block that takes longer has had its thread descheduled */
};

/* What is too short to time, as tests/bench/heap.sh measured it: an allocation and its free that
 * are passed over at once, and one that is turned down by its source. */
enum { PASSED_OVER_NS = 1, TURNED_DOWN_NS = 20 };

struct heap_source {
    uint64_t key;
    struct mt_block_source choice;
    /* Its latest block, if that does not count for all that it stands for yet. */
    uintptr_t pending_block;
    uint64_t pending_serial;
};

/* A thread's slot MT_SLOT_HEAP. */
struct heap_thread {
    uint64_t uncharged_ns; /* spent on blocks that were not followed */
    struct mt_heap_allowance allowance;
    struct mt_table sources;
    struct heap_source *latest;               /* of those, the one that was used last; or NULL */
    struct heap_source by_size[SIZE_CLASSES]; /* for blocks that get no source of their own */
};

/* A block that the first step of the choice has let through. */
struct offered_block {
    uintptr_t low, caller;
    size_t size;
    mt_weight weight;
    unsigned traits;
};

size_t mt_heap_large_size = LARGEST_SMALL_SIZE;
MT_THREAD_LOCAL struct mt_byte_sampler mt_heap_bytes;

static size_t object_size = LARGEST_SMALL_SIZE;
static bool configured;
static MT_THREAD_LOCAL volatile bool busy, was_offered;

void mt_heap_configure(void)
{
    /* Load samples name their objects too, and are taken even when there are no windows. */
    bool sampled = mt_settings_sample_memory() || mt_settings.source == MT_SOURCE_LDLAT;
    object_size = (size_t)mt_settings.object_size;
    mt_heap_large_size = sampled ? MT_MIN(object_size, (size_t)LARGEST_SMALL_SIZE) : SIZE_MAX;
    configured = true;
}

bool mt_heap_may_be_object(size_t size)
{
    return size >= object_size || object_size <= LARGEST_SMALL_SIZE;
}

/* A child's heap is followed again only if it begins a session of its own. */
static void stop_in_child(void)
{
    mt_heap_large_size = SIZE_MAX;
}

__attribute__((constructor(102))) static void configure_early(void)
{
    int saved = errno;
    mt_settings_load(false);
    mt_heap_configure();
    if (mt_heap_is_followed())
        pthread_atfork(NULL, NULL, stop_in_child);
    errno = saved;
}

static bool is_active(void)
{
    return mt_heap_is_followed() && (configured || mt_flavour == MT_FLAVOUR_memtrace) &&
           !mt_sanitizer_forbids_calls();
}

/* The depth of the stack tells apart most callers of one operator new. For blocks that are sampled
 * by bytes, and for MPI's thousands of callers as it starts, that is not worth the room. */
static struct heap_source *source_of(struct mt_thread *thread, struct heap_thread *state,
                                     const struct offered_block *block)
{
    unsigned size_class = mt_bit_length(block->size);
    uint64_t depth =
        block->weight == MT_WEIGHT_ONE ? (uintptr_t)__builtin_frame_address(0) % 4096 : 0;
    uint64_t key = block->caller ^ depth << 46 ^ (uint64_t)size_class << 58;
    if (mt_origin_is_start_up(thread))
        return &state->by_size[size_class];
    if (!state->latest || state->latest->key != key)
        state->latest = mt_table_get(&state->sources, &key);
    return state->latest ? state->latest : &state->by_size[size_class];
}

/* A source that is thinned out for its haste mostly frees each block before it allocates the next,
 * so a chosen block that stood for thousands would raise a peak that never was. Such a block
 * therefore counts for the others only if it is still alive when the source's next one is chosen.
 */
static void keep(struct heap_source *source, const struct offered_block *offered,
                 struct mt_object *object, struct mt_followed *followed)
{
    mt_weight counted = offered->weight << source->choice.crowd_shift;
    struct mt_range block = {.low = offered->low,
                             .high = offered->low + offered->size,
                             .value = object,
                             .weight = counted << source->choice.haste_shift,
                             .counted = counted};
    bool whole = block.weight == MT_WEIGHT_ONE && offered->size >= object_size;
    mt_lock(&mt_objects_lock);
    if (source->pending_serial)
        mt_block_count_fully(source->pending_block, source->pending_serial);
    uint64_t serial = mt_block_add(whole ? MT_BLOCKS_WHOLE : MT_BLOCKS_SAMPLED, block);
    followed->object_bytes = object->held.bytes;
    followed->heap_bytes = mt_usage_bytes();
    followed->frees = object->usage.frees;
    mt_unlock(&mt_objects_lock);
    source->pending_block = block.low;
    source->pending_serial = source->choice.haste_shift ? serial : 0;
}

/* A preloaded library also lands in shells and launchers, which never begin a session. Their few
 * small blocks are not worth reading the load map for. */
static bool needs_path(const struct mt_thread *thread, const struct offered_block *block)
{
    return !mt_origin_is_start_up(thread) &&
           (mt_session.running || block->size >= mt_heap_large_size ||
            mt_usage_bytes() >= PATHLESS_BYTES);
}

/* Removing the block will cost no more than adding it, so the time is charged twice. */
static __attribute__((noinline)) void follow(struct mt_thread *thread, struct heap_thread *state,
                                             struct heap_source *source,
                                             const struct offered_block *block)
{
    int saved = errno;
    unsigned traits = block->traits | (thread->depth ? MT_HEAP_IN_MPI : 0);
    uintptr_t caller = needs_path(thread, block) ? block->caller : 0;
    mt_thread_enter(thread);
    uint64_t began_ns = mt_clock_ns();
    struct mt_object *object = mt_origin(caller, traits);
    if (object) {
        struct mt_followed followed = {.size = block->size,
                                       .drawn_bytes = mt_weighted(block->size, block->weight)};
        keep(source, block, object, &followed);
        followed.now_ns = mt_clock_ns();
        followed.cost_ns = 2 * MT_MIN(followed.now_ns - began_ns, (uint64_t)LARGEST_COST_NS);
        mt_source_adapt(&source->choice, &mt_heap_bytes, &state->allowance, &followed);
        if (mt_session.collecting)
            mt_thread_charge(thread, followed.cost_ns + state->uncharged_ns);
        state->uncharged_ns = 0;
    }
    mt_thread_leave(thread);
    errno = saved;
}

static struct heap_thread *state_of(struct mt_thread *thread)
{
    struct heap_thread *state = thread->slots[MT_SLOT_HEAP];
    if (MT_UNLIKELY(!state) && (state = mt_thread_slot(thread, MT_SLOT_HEAP, sizeof *state)))
        state->sources = (struct mt_table)MT_TABLE_OF(struct heap_source, choice, MOST_SOURCES);
    return state;
}

static void offer(const struct offered_block *block)
{
    busy = true;
    struct mt_thread *thread = mt_thread_self();
    struct heap_thread *state = thread ? state_of(thread) : NULL;
    if (state) {
        struct heap_source *source = source_of(thread, state, block);
        if (source->choice.haste_shift && source->choice.offers % OFFERS_PER_CLOCK == 0)
            mt_source_relax(&source->choice, &state->allowance,
                            mt_clock_read_ns(CLOCK_MONOTONIC_COARSE));
        state->uncharged_ns += TURNED_DOWN_NS + mt_weighted(PASSED_OVER_NS, block->weight);
        if (mt_source_chooses(&source->choice, (uintptr_t)source))
            follow(thread, state, source, block);
    }
    busy = false;
}

/* How many blocks of its size a small one stands for. */
static mt_weight draw_small(size_t size)
{
    if (!mt_heap_bytes.random)
        mt_heap_bytes.random = mt_hash((uintptr_t)&mt_heap_bytes + mt_clock_ns());
    uint64_t bytes = mt_byte_sampler_draw(&mt_heap_bytes, mt_usage_bytes());
    return size ? bytes * MT_WEIGHT_ONE / size : 0;
}

void *mt_heap_add(void *block, size_t size, uintptr_t caller)
{
    was_offered = true;
    if (!block)
        mt_heap_bytes.countdown = MT_MAX(mt_heap_bytes.countdown, 0);
    else if (!is_active())
        mt_heap_bytes.countdown = IDLE_COUNTDOWN;
    if (!block || !is_active())
        return block;
    mt_weight weight = size < mt_heap_large_size ? draw_small(size) : MT_WEIGHT_ONE;
    if (weight > 0 && !busy)
        offer(&(struct offered_block){(uintptr_t)block, caller, size, weight, 0});
    return block;
}

void mt_heap_add_mapping(void *low, size_t size, uintptr_t caller, unsigned traits)
{
    if (is_active() && !busy)
        offer(&(struct offered_block){(uintptr_t)low, caller, size, MT_WEIGHT_ONE,
                                      traits | MT_HEAP_MAPPED});
}

bool mt_heap_sees_malloc(void)
{
    was_offered = false;
    busy = true;
    void *volatile probe = malloc(mt_heap_large_size);
    busy = false;
    free(probe);
    return was_offered;
}

struct mt_range mt_heap_find(const void *block)
{
    for (enum mt_followed_set set = 0; set < MT_BLOCK_SETS; set++) {
        struct mt_range found = mt_block_find(set, (uintptr_t)block);
        if (found.value && found.low == (uintptr_t)block)
            return found;
    }
    return (struct mt_range){0};
}

/* Entering pauses the thread's window, so that its accesses so far still find their objects. */
void mt_heap_forget(uintptr_t low, uintptr_t high, uint64_t newest)
{
    int saved = errno;
    struct mt_thread *thread = mt_thread_current;
    if (thread)
        mt_thread_enter(thread);
    mt_blocks_remove(low, high, newest);
    if (thread)
        mt_thread_leave(thread);
    errno = saved;
}

void mt_heap_remove(const void *block)
{
    struct mt_range found = mt_heap_find(block);
    if (found.value)
        mt_heap_forget(found.low, found.high, UINT64_MAX);
}
