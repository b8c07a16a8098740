/* Code that is patched, or written through a second mapping. */
#include "cases.h"

/* Returns the constant at its second byte, and has a page to itself. */
int patchable(void);
__asm__(".text; .balign 4096; patchable: mov $0, %eax; ret; .balign 4096");

static const unsigned char RETURN_CONSTANT[] = {0xb8, 0, 0, 0, 0, 0xc3};
static _Atomic int published, seen;

static void expect(int (*volatile function)(void), int value)
{
    for (int i = 0; i < 500; i++)
        CHECK(function() == value);
}

static void patch(int value)
{
    char *code = (char *)patchable;
    CHECK(mprotect(code, PAGE, PROT_READ | PROT_WRITE | (value % 2 ? PROT_EXEC : 0)) == 0);
    memcpy(code + 1, &value, sizeof value);
    CHECK(mprotect(code, PAGE, PROT_READ | PROT_EXEC) == 0);
}

CASE(the_program_patches_itself)
{
    int value = 0;
    FOR_MS(80) {
        patch(++value);
        CHECK(patchable() == value);
        expect(patchable, value);
    }
}

static void *follow_patches(void *unused)
{
    for (int value; (value = published) >= 0;) {
        if (value != seen) {
            CHECK(patchable() == value);
            expect(patchable, value);
            seen = value;
        }
        sched_yield();
    }
    return unused;
}

CASE(another_thread_runs_the_patch)
{
    pthread_t thread = start_thread(follow_patches, NULL);
    FOR_MS(80) {
        patch(published + 1);
        for (published++; seen != published;)
            sched_yield();
    }
    published = -1;
    join(thread);
}

static void rewrite_behind(int sharing)
{
    int fd = memfd_create("code", 0), value = 0;
    CHECK(ftruncate(fd, PAGE) == 0);
    char *writable = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    void *runnable = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, sharing, fd, 0);
    CHECK(writable != MAP_FAILED && runnable != MAP_FAILED);
    memcpy(writable, RETURN_CONSTANT, sizeof RETURN_CONSTANT);
    FOR_MS(30) {
        value++;
        memcpy(writable + 1, &value, sizeof value);
        expect((int (*)(void))runnable, value);
    }
}

CASE(code_is_written_through_a_second_mapping)
{
    rewrite_behind(MAP_SHARED);
    rewrite_behind(MAP_PRIVATE);
}

/* As a tool does that moves the program's text to huge pages. */
CASE(text_is_replaced_by_anonymous_memory)
{
    patch(1);
    FOR_MS(10)
        expect(patchable, 1);
    char *copy = map_pages(PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    memcpy(copy, RETURN_CONSTANT, sizeof RETURN_CONSTANT);
    CHECK(mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, patchable) == (void *)patchable);
    FOR_MS(10)
        expect(patchable, 0);
}
