/* Walking stacks that are sound, and stacks and libraries that are not. */
#include "unit.h"

#include "base/pages.h"
#include "base/random.h"
#include "runtime/session/module.h"
#include "runtime/unwind/unwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__x86_64__)

#define SEPARATE __attribute__((noinline))

enum { DEEPEST = 64, PAGE = MT_PEEK_PAGE };

/* The load map notifies the modules, so there must be one. */
MT_MODULE(test) = {0};

static struct mt_unwinder unwinder;
static struct mt_unwound frames[DEEPEST];
static size_t count;
static enum mt_path_end end;
static uintptr_t returns[2 * DEEPEST]; /* of `descend`, innermost first */

static void unwind(const ucontext_t *context)
{
    count = mt_unwind(&unwinder, gettid(), context, frames, DEEPEST, &end);
    assert_in_range(count, 1, DEEPEST);
}

static void unwind_from(uintptr_t pc, const void *sp)
{
    ucontext_t context = {0};
    context.uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
    context.uc_mcontext.gregs[REG_RSP] = (greg_t)sp;
    unwind(&context);
}

SEPARATE static void descend(size_t levels)
{
    ucontext_t context;
    if (levels) {
        descend(levels - 1);
    } else {
        getcontext(&context);
        unwind(&context);
    }
    returns[levels] = (uintptr_t)__builtin_return_address(0);
}

TEST(a_path_holds_every_return_address_and_its_function)
{
    for (int round = 0; round < 3; round++) { /* the later ones use the cache and read in place */
        errno = EDOM;
        descend(5);
        assert_int_equal(errno, EDOM);
        assert_int_equal(end, MT_PATH_WHOLE);
        for (size_t i = 0; i <= 5; i++) {
            assert_int_equal(frames[i + 1].address, returns[i] - 1);
            assert_int_equal(frames[i + 1].place, mt_loadmap_place(returns[i] - 1));
            assert_int_equal(frames[i].function, frames[0].function);
            assert_true(frames[i].place - frames[i].function < frames[i].function_size);
        }
    }
}

TEST(a_deep_path_keeps_its_inner_frames)
{
    descend(DEEPEST);
    assert_int_equal(end, MT_PATH_TOO_DEEP);
    assert_int_equal(count, DEEPEST);
    assert_int_equal(frames[DEEPEST - 1].address, returns[DEEPEST - 2] - 1);
}

static uint8_t *map_between_guards(size_t size)
{
    uint8_t *pages = (uint8_t *)mt_pages_get(size + 2 * PAGE) + PAGE;
    assert_int_equal(mprotect(pages - PAGE, PAGE, PROT_NONE), 0);
    assert_int_equal(mprotect(pages + size, PAGE, PROT_NONE), 0);
    return pages;
}

static void coroutine(void)
{
    descend(3);
}

TEST(a_path_in_a_coroutine_ends_with_its_stack)
{
    enum { SIZE = 64 * PAGE };
    ucontext_t outside, inside;
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = map_between_guards(SIZE), .ss_size = SIZE};
    inside.uc_link = &outside;
    makecontext(&inside, coroutine, 0);
    swapcontext(&outside, &inside);
    assert_int_equal(end, MT_PATH_LOST);
    assert_in_range(count, 4, 5);
    assert_int_equal(frames[3].address, returns[2] - 1);
}

TEST(a_word_that_follows_no_call_is_no_return_address)
{
    static const uint8_t call_in_data[] = {0xe8, 0, 0, 0, 0, 0};
    descend(1);
    uintptr_t entry = (uintptr_t)coroutine;
    uintptr_t words[] = {0, 1, UINTPTR_MAX, entry + 1, (uintptr_t)&call_in_data[5], returns[0]};
    for (size_t i = 0; i < MT_LENGTH(words); i++) {
        unwind_from(entry, &words[i]);
        assert_int_equal(count > 1, words[i] == returns[0]);
    }
}

TEST(a_guard_page_within_the_live_stack_ends_the_path)
{
    uint8_t *area = __builtin_alloca(3 * PAGE);
    uintptr_t *guard = (uintptr_t *)MT_ROUND_UP((uintptr_t)area, PAGE);
    descend(1);
    *guard = returns[0];
    unwind_from((uintptr_t)coroutine, guard);
    assert_true(count > 1);
    assert_int_equal(mprotect(guard, PAGE, PROT_NONE), 0);
    unwind_from((uintptr_t)coroutine, guard);
    assert_int_equal(mprotect(guard, PAGE, PROT_READ | PROT_WRITE), 0);
    assert_int_equal(unwinder.stack.live_low, (uintptr_t)guard);
    assert_int_equal(count, 1);
}

TEST(random_registers_and_stacks_end_somewhere)
{
    enum { SIZE = 4 * PAGE, WORDS = SIZE / 8, ROUNDS = 5000 };
    uint64_t seed = 3, *stack = (uint64_t *)map_between_guards(SIZE), real[DEEPEST];
    descend(1);
    size_t real_count = MT_MAX(count, (size_t)1), longest = 0;
    for (size_t i = 0; i < real_count; i++)
        real[i] = frames[i].address + 1;
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < WORDS && round % 50 == 0; i++) {
            uint64_t pick = mt_random(&seed);
            uint64_t choices[] = {pick, (uintptr_t)(stack + pick % WORDS), real[pick % real_count]};
            stack[i] = choices[MT_MIN(pick >> 61, 2U)];
        }
        ucontext_t context;
        greg_t *registers = context.uc_mcontext.gregs;
        for (size_t i = 0; i < NGREG; i++)
            registers[i] = (greg_t)stack[mt_random(&seed) % WORDS];
        registers[REG_RSP] = (greg_t)(stack - 8 + mt_random(&seed) % (WORDS + 16));
        registers[REG_RIP] = (greg_t)(real[round % real_count] + mt_random(&seed) % 4096 - 2048);
        unwind(&context);
        assert_int_equal(frames[0].address, registers[REG_RIP]);
        longest = MT_MAX(longest, count);
    }
    assert_true(longest > 3);
}

/* Any of the C library's own that this program does not need. */
#define LIBRARY "libresolv.so.2"
#define LIBRARY_FUNCTION "ns_get16"

static void *library;
static _Atomic uintptr_t library_code;

/* Only this tells the load map. After dlclose it points the unwinder at tables that are gone. */
static bool load_library(void)
{
    library = dlopen(LIBRARY, RTLD_NOW);
    library_code = library ? (uintptr_t)dlsym(library, LIBRARY_FUNCTION) : 0;
    mt_loadmap_changed(0, SIZE_MAX);
    return mt_loadmap_place(library_code) != 0;
}

static void unwind_library_afresh(void)
{
    memset(unwinder.cache.keys, 0, sizeof unwinder.cache.keys);
    unwind_from(library_code, returns);
}

TEST(tables_that_are_gone_end_the_path_and_are_forgotten)
{
    descend(1);
    if (!load_library())
        skip();
    unwind_from(library_code, returns);
    assert_true(count > 1);
    dlclose(library);
    mt_loadmap_changed(0, SIZE_MAX);
    unwind_from(library_code, returns);
    assert_int_equal(count, 1);
    assert_int_equal(frames[0].place, 0);

    assert_true(load_library());
    dlclose(library);
    unwind_library_afresh();
    assert_int_equal(count, 1);
    assert_int_not_equal(frames[0].place, 0);
}

static void *load_and_unload(void *done)
{
    for (int i = 0; i < 100 && load_library(); i++) {
        usleep(50);
        dlclose(library);
    }
    *(_Atomic bool *)done = true;
    return NULL;
}

TEST(a_library_may_be_unloaded_while_its_tables_are_read)
{
    static _Atomic bool done;
    pthread_t thread;
    descend(1);
    assert_int_equal(pthread_create(&thread, NULL, load_and_unload, &done), 0);
    while (!done) {
        unwind_library_afresh();
        assert_true(count == 1 || frames[1].address == returns[0] - 1);
    }
    pthread_join(thread, NULL);
}

static bool refuse_copies(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){MT_LENGTH(filter), filter}) == 0;
}

TEST(a_refusal_by_the_kernel_is_told_apart)
{
    enum { NO_SECCOMP = MT_PATH_ENDS };
    int status;
    pid_t child = fork();
    if (!child) {
        if (!refuse_copies())
            _exit(NO_SECCOMP);
        memset(&unwinder, 0, sizeof unwinder);
        descend(1);
        _exit(end);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WEXITSTATUS(status) == NO_SECCOMP)
        skip();
    assert_int_equal(WEXITSTATUS(status), MT_PATH_REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_holds_every_return_address_and_its_function),
        cmocka_unit_test(a_deep_path_keeps_its_inner_frames),
        cmocka_unit_test(a_path_in_a_coroutine_ends_with_its_stack),
        cmocka_unit_test(a_word_that_follows_no_call_is_no_return_address),
        cmocka_unit_test(a_guard_page_within_the_live_stack_ends_the_path),
        cmocka_unit_test(random_registers_and_stacks_end_somewhere),
        cmocka_unit_test(a_library_may_be_unloaded_while_its_tables_are_read),
        cmocka_unit_test(tables_that_are_gone_end_the_path_and_are_forgotten),
        cmocka_unit_test(a_refusal_by_the_kernel_is_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
    return puts("ok 1 # skip the unwinder is for x86-64") == EOF;
}

#endif
