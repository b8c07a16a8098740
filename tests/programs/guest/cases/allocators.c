/* A program with an allocator of its own, which takes a lock and is not re-entrant. */
#include "cases.h"

#include <malloc.h>

enum { HEADER = 16, ARENA_BYTES = 1 << 30 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local volatile bool inside;
static char *arena;
static volatile size_t used, calls;

void *memalign(size_t alignment, size_t size)
{
    CHECK(!inside);
    inside = true;
    pthread_mutex_lock(&lock);
    if (!arena)
        arena = map_pages(ARENA_BYTES, PROT_READ | PROT_WRITE);
    compute(1);
    size_t start = (used + HEADER + alignment - 1) / alignment * alignment;
    CHECK(start + size <= ARENA_BYTES);
    memcpy(arena + start - HEADER, &size, sizeof size);
    used = start + size;
    calls++;
    pthread_mutex_unlock(&lock);
    inside = false;
    return arena + start;
}

void *malloc(size_t size)
{
    return memalign(HEADER, size);
}

void *calloc(size_t count, size_t size)
{
    return memalign(HEADER, count * size);
}

void free(void *block)
{
    CHECK(!block || (size_t)((char *)block - arena) <= ARENA_BYTES);
}

void *realloc(void *old, size_t size)
{
    size_t old_size = 0;
    void *block = memalign(HEADER, size);
    if (old) {
        memcpy(&old_size, (char *)old - HEADER, sizeof old_size);
        memcpy(block, old, old_size < size ? old_size : size);
    }
    return block;
}

static void *allocate_for_a_while(void *unused)
{
    FOR_MS(60) // NOLINT(clang-analyzer-unix.Malloc): this free gives nothing back
        free(strdup("text"));
    return unused;
}

CASE(ticks_land_inside_the_allocator)
{
    pthread_t thread = start_thread(allocate_for_a_while, NULL);
    allocate_for_a_while(NULL);
    join(thread);
}

CASE(sampling_allocates_nothing)
{
    size_t before = calls;
    compute_ms(40);
    CHECK(calls == before);
}

CASE(the_break_is_the_programs_alone)
{
    char *start = sbrk(0);
    FOR_MS(30) {
        CHECK(sbrk(16 * PAGE) == start);
        memset(start, 1, 16 * PAGE);
        CHECK(brk(start) == 0);
    }
}

HANDLER(map_on_demand)
{
    void *page = (void *)((uintptr_t)info->si_addr / PAGE * PAGE);
    CHECK(mmap(page, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
               0) == page);
}

CASE(a_handler_maps_pages_on_demand)
{
    enum { BYTES = 64 * PAGE };
    handle(SIGSEGV, map_on_demand, 0);
    FOR_MS(50) {
        volatile char *space = map_pages(BYTES, PROT_NONE);
        memset((char *)space, 3, BYTES);
        CHECK(space[0] == 3 && space[BYTES - 1] == 3 && munmap((char *)space, BYTES) == 0);
    }
}
