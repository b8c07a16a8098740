/* Labels of the calling thread's own paths, which it remembers by the words of its stack. */
#include "unit.h"

#include "base/pages.h"
#include "base/random.h"
#include "runtime/session/module.h"
#include "runtime/unwind/own_path.h"

#include <stdio.h>

#if MT_CAN_UNWIND

#define SEPARATE __attribute__((noinline))

enum { FRAMES = 4 };

/* The load map notifies the modules, so there must be one. */
MT_MODULE(test) = {0};

static size_t labellings, wrong_labels;
static uint64_t circumstances;
static volatile unsigned sink;

// NOLINTNEXTLINE(readability-non-const-parameter): it is an mt_path_labeller
static uintptr_t hash_of(const struct mt_unwound *frames, size_t *count, uint64_t seed)
{
    labellings++;
    for (size_t i = 0; i < *count; i++)
        seed = mt_hash(seed + frames[i].address + 1);
    return seed;
}

/* Stands for an entry point of the library, and compares its label with a fresh walk's. */
SEPARATE static void enter(void)
{
    uintptr_t addresses[FRAMES], expected = circumstances;
    uintptr_t label = mt_path_label(__builtin_return_address(0), FRAMES, hash_of, circumstances);
    size_t count = mt_callpath(__builtin_return_address(0), addresses, FRAMES);
    for (size_t i = 0; i < count; i++)
        expected = mt_hash(expected + addresses[i]);
    wrong_labels += label != expected || count < 3;
}

/* Its array is never written, so it keeps the return addresses of earlier paths. */
SEPARATE static void with_array(size_t words)
{
    void *array = __builtin_alloca(words * sizeof(void *));
    __asm__ volatile("" : : "r"(array) : "memory");
    enter();
    sink++;
}

SEPARATE static void by_way_of(size_t levels, size_t words)
{
    if (levels)
        by_way_of(levels - 1, words);
    else
        with_array(words);
    sink++;
}

static int begin(void **state)
{
    (void)state;
    labellings = wrong_labels = 0;
    circumstances++;
    return !mt_thread_find_stack(mt_thread_self());
}

TEST(a_path_is_labelled_once_for_each_circumstance)
{
    for (volatile int round = 0; round < 100; round++) {
        circumstances += round == 50;
        by_way_of(1, 1);
    }
    assert_int_equal(wrong_labels, 0);
    assert_int_equal(labellings, 2);
}

TEST(paths_that_reach_one_depth_through_frames_of_any_size_are_told_apart)
{
    enum { ROUNDS = 20000 };
    uint64_t seed = 5;
    for (int round = 0; round < ROUNDS; round++)
        by_way_of(mt_random(&seed) % 4, mt_random(&seed) % 16);
    assert_int_equal(wrong_labels, 0);
    assert_true(labellings < ROUNDS / 10);
}

static void coroutine(void)
{
    for (volatile int round = 0; round < 10; round++)
        by_way_of(FRAMES, 1);
}

TEST(a_path_on_a_coroutines_stack_is_not_remembered)
{
    enum { SIZE = 1 << 18 };
    ucontext_t outside, inside;
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = mt_pages_get(SIZE), .ss_size = SIZE};
    inside.uc_link = &outside;
    makecontext(&inside, coroutine, 0);
    swapcontext(&outside, &inside);
    assert_int_equal(wrong_labels, 0);
    assert_int_equal(labellings, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_path_is_labelled_once_for_each_circumstance, begin),
        cmocka_unit_test_setup(paths_that_reach_one_depth_through_frames_of_any_size_are_told_apart,
                               begin),
        cmocka_unit_test_setup(a_path_on_a_coroutines_stack_is_not_remembered, begin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
    return puts("ok 1 # skip this CPU has no unwinder") == EOF;
}

#endif
