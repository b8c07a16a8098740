/* Following a block costs microseconds, most of them for its call path. Blocks that stay alive are
 * limited in number, so they are all followed. Only a source of blocks that keeps allocating can
 * cost without limit; such sources share an allowance of time, and past it their blocks are left
 * out. A source is a return address, a stack depth and a power of two of size. */
#include "runtime/objects/heap.h"

#include "base/clock.h"
#include "base/flavour.h"
#include "base/random.h"
#include "base/settings.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"
#include "runtime/unwind/unwind.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    SOURCE_BITS = 12,
    FREE_REPEATS = 16,       /* blocks that a source may allocate after frees, at no charge */
    CHARGE_PER_NS = 500,     /* adding and removing, twice the first, get 0.4% of the time */
    LARGEST_COST_NS = 50000, /* more means that the thread was descheduled */
    SKIPS_PER_CHECK = 64,
    MOST_OWN_FRAMES = 6,
};
#define ALLOWANCE_NS (UINT64_C(2000000) * CHARGE_PER_NS)

size_t mt_heap_least_size = 4096;

static bool configured;
static _Atomic uint64_t skipped, paid_until_ns;
static struct source {
    _Atomic uint32_t turnover_seen, repeats;
} sources[1 << SOURCE_BITS];

static MT_THREAD_LOCAL volatile bool busy, was_offered;
static MT_THREAD_LOCAL unsigned skips_left;

void mt_heap_configure(void)
{
    bool sampled = mt_settings.source < 0 ? mt_flavour == MT_FLAVOUR_memtrace
                                          : mt_settings.source != MT_SOURCE_NONE;
    mt_heap_least_size = sampled ? (size_t)mt_settings.object_size : SIZE_MAX;
    configured = true;
}

/* Another thread may have been changing our tables when the child was made. */
static void stop_in_child(void)
{
    mt_heap_least_size = SIZE_MAX;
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

static struct source *source_of(uintptr_t caller, size_t size)
{
    uint64_t depth = (uintptr_t)__builtin_frame_address(0) % 4096;
    uint64_t key = caller + (depth << 44) + ((uint64_t)mt_bit_length(size) << 56);
    return &sources[mt_hash(key) >> (64 - SOURCE_BITS)];
}

/* Whether the source keeps allocating while followed blocks are being freed. */
static bool is_churning(struct source *source)
{
    if (source->repeats >= FREE_REPEATS)
        return true;
    uint32_t now = mt_block_turnover;
    source->repeats += atomic_exchange(&source->turnover_seen, now) != now;
    return false;
}

static bool within_allowance(void)
{
    if (skips_left && --skips_left)
        return false;
    if (paid_until_ns <= mt_clock_ns() + ALLOWANCE_NS)
        return true;
    skips_left = SKIPS_PER_CHECK;
    skipped += SKIPS_PER_CHECK;
    return false;
}

static void charge(uint64_t began_ns)
{
    uint64_t now = mt_clock_ns(), paid = paid_until_ns;
    uint64_t price = MT_MIN(now - began_ns, (uint64_t)LARGEST_COST_NS) * CHARGE_PER_NS;
    while (!atomic_compare_exchange_weak(&paid_until_ns, &paid, MT_MAX(paid, now) + price))
        ;
}

/* This unwinder takes no lock and loads nothing, so it is safe wherever malloc is called: within
 * dlopen, say, or before any constructor. */
static size_t unwind_from_here(struct mt_thread *thread, struct mt_unwound *frames, size_t most)
{
    ucontext_t here;
    enum mt_path_end end;
    if (getcontext(&here) != 0)
        return 0;
    struct mt_unwinder *unwinder = mt_thread_slot(thread, MT_SLOT_HEAP, sizeof *unwinder);
    return unwinder ? mt_unwind(unwinder, thread->tid, &here, frames, most, &end) : 0;
}

/* The return addresses beyond `caller`. */
static void find_callers(struct mt_thread *thread, uintptr_t caller, mt_place *places, size_t most)
{
    struct mt_unwound frames[MOST_OWN_FRAMES + MT_OBJECT_FRAMES];
    size_t count = unwind_from_here(thread, frames, MT_LENGTH(frames)), at = 0;
    while (at < count && frames[at].address != caller - 1)
        at++;
    while (++at < count && frames[at].place && most--)
        *places++ = frames[at].place + 1;
}

static __attribute__((noinline)) void follow(uintptr_t block, size_t size, uintptr_t caller,
                                             bool charged)
{
    int saved = errno;
    busy = true;
    struct mt_thread *thread = mt_thread_self();
    if (thread) {
        mt_thread_enter(thread);
        uint64_t began_ns = mt_clock_ns();
        struct mt_object owner = {.kind = MT_OBJECT_HEAP, .places = {mt_loadmap_place(caller)}};
        find_callers(thread, caller, owner.places + 1, MT_OBJECT_FRAMES - 1);
        mt_block_add(block, size, &owner);
        if (charged)
            charge(began_ns);
        mt_thread_leave(thread);
    }
    busy = false;
    errno = saved;
}

/* Within MPI calls only MPI_Alloc_mem and its kin matter, and those come after MPI_Init. */
static bool is_starting_mpi(void)
{
    const struct mt_thread *thread = mt_thread_current;
    return thread && thread->depth && !(mt_session.running && mt_session.identity.uses_mpi);
}

void *mt_heap_add(void *block, size_t size, uintptr_t caller)
{
    was_offered = true;
    if (!block || busy || (!configured && mt_flavour != MT_FLAVOUR_memtrace) || is_starting_mpi())
        return block;
    bool churning = is_churning(source_of(caller, size));
    if (!churning || within_allowance())
        follow((uintptr_t)block, size, caller, churning);
    return block;
}

bool mt_heap_sees_malloc(void)
{
    was_offered = false;
    busy = true;
    void *volatile probe = malloc(mt_heap_least_size);
    busy = false;
    free(probe);
    return was_offered;
}

/* Entering pauses the thread's window, so that its accesses so far still find their objects. */
static void remove_followed(uintptr_t low, size_t size)
{
    int saved = errno;
    struct mt_thread *thread = mt_thread_current;
    if (thread)
        mt_thread_enter(thread);
    mt_block_remove(low, size);
    if (thread)
        mt_thread_leave(thread);
    errno = saved;
}

void mt_heap_remove(const void *block)
{
    struct mt_range found = mt_block_find((uintptr_t)block);
    if (found.value && found.low == (uintptr_t)block)
        remove_followed(found.low, found.high - found.low);
}

void mt_heap_remove_range(const void *low, size_t size)
{
    struct mt_range found = mt_block_find((uintptr_t)low);
    if (found.value || found.high - (uintptr_t)low < size)
        remove_followed((uintptr_t)low, size);
}

static void collect(struct mt_profile *profile)
{
    mt_note_add(profile, skipped,
                "Some heap blocks were allocated and freed too often to follow them all within "
                "the overhead budget; accesses to those left out have no object.");
}

MT_MODULE(heap) = {.collect = collect};
