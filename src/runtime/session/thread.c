#include "runtime/session/thread.h"

#include "base/lock.h"
#include "base/pages.h"
#include "runtime/session/next.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

MT_THREAD_LOCAL struct mt_thread *mt_thread_current;
struct mt_thread *_Atomic mt_threads;
const struct mt_thread_hooks *_Atomic mt_thread_hooks;

static MT_THREAD_LOCAL bool excluded; /* ending, or one of ours */
static _Atomic unsigned record_count;
static pthread_key_t end_key;
static bool have_end_key;

static void end_thread(void *record)
{
    struct mt_thread *thread = record;
    mt_thread_enter(thread);
    const struct mt_thread_hooks *hooks = mt_thread_hooks;
    if (hooks)
        hooks->ending(thread);
    uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    if (hooks)
        hooks->ended(thread);
    excluded = true;
    mt_thread_current = NULL;
    thread->pause = thread->resume = NULL;
    thread->depth = thread->context = 0;
    thread->handle = 0;
    thread->stack_low = thread->stack_high = 0;
    thread->tid = 0;
    mt_signal_mask(SIG_SETMASK, mask);
}

/* Early, since glibc allocates when a key past the first 32 is set, and we set ours in handlers. */
__attribute__((constructor(101))) static void create_end_key(void)
{
    have_end_key = pthread_key_create(&end_key, end_thread) == 0;
}

static bool pause_for_lock(void)
{
    struct mt_thread *thread = mt_thread_current;
    bool running = thread && thread->pause;
    if (running)
        mt_thread_enter(thread);
    return running;
}

static void resume_after_lock(void)
{
    mt_thread_leave(mt_thread_current);
}

__attribute__((constructor(101))) static void set_lock_hooks(void)
{
    mt_lock_hooks.pause = pause_for_lock;
    mt_lock_hooks.resume = resume_after_lock;
}

static struct mt_thread *claim_record(int tid)
{
    MT_EACH_THREAD(thread) {
        int free = 0;
        if (atomic_compare_exchange_strong(&thread->tid, &free, tid))
            return thread;
    }
    struct mt_thread *thread = mt_pages_get(sizeof *thread);
    if (!thread)
        return NULL;
    thread->tid = tid;
    thread->index = record_count++;
    thread->next = mt_threads;
    while (!atomic_compare_exchange_weak(&mt_threads, &thread->next, thread))
        ;
    return thread;
}

struct mt_thread *mt_thread_adopt(void)
{
    if (excluded)
        return NULL;
    uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    if (!mt_thread_current) {
        mt_thread_current = claim_record((int)syscall(SYS_gettid));
        if (mt_thread_current)
            mt_thread_current->handle = pthread_self();
        if (have_end_key)
            pthread_setspecific(end_key, mt_thread_current);
    }
    mt_signal_mask(SIG_SETMASK, mask);
    return mt_thread_current;
}

struct mt_thread *mt_thread_at_exit(void)
{
    excluded = false;
    return mt_thread_self();
}

void *mt_thread_slot(struct mt_thread *thread, enum mt_slot slot, size_t size)
{
    void *known = thread->slots[slot];
    if (known)
        return known;
    void *fresh = mt_pages_get(size);
    if (atomic_compare_exchange_strong(&thread->slots[slot], &known, fresh))
        return fresh;
    mt_pages_put(fresh, size);
    return known;
}

bool mt_thread_find_stack(struct mt_thread *thread)
{
    /* Under `ulimit -s unlimited` the main thread's stack is said to reach down to the heap. */
    static const uint64_t LARGEST_STACK = UINT64_C(64) << 30;
    pthread_attr_t attributes;
    if (!thread->stack_high && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *low;
        size_t size;
        if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
            thread->stack_low = (uintptr_t)low + size - MT_MIN(size, LARGEST_STACK);
            thread->stack_high = (uintptr_t)low + size;
        }
        pthread_attr_destroy(&attributes);
    }
    return thread->stack_high;
}

void mt_threads_forget_parent(void)
{
    MT_EACH_THREAD(thread) {
        for (size_t slot = 0; slot < MT_SLOTS; slot++)
            thread->slots[slot] = NULL;
        if (thread != mt_thread_current)
            *thread = (struct mt_thread){.next = thread->next, .index = thread->index};
    }
    mt_thread_current->tid = gettid();
    mt_thread_current->context = 0;
}

static void *run_own(void *run)
{
    excluded = true;
    pthread_setname_np(pthread_self(), "memtrace");
    return ((void *(*)(void *))run)(NULL);
}

bool mt_thread_start_own(void *(*run)(void *))
{
    enum { SETXID_SIGNAL = 33 }; /* setuid and its kind wait until every thread has taken it */
    pthread_t thread;
    __typeof__(pthread_create) *create = MT_NEXT(pthread_create);
    uint64_t mask = mt_signal_mask(SIG_SETMASK, ~mt_signal_bit(SETXID_SIGNAL));
    bool started = create && create(&thread, NULL, run_own, (void *)run) == 0;
    mt_signal_mask(SIG_SETMASK, mask);
    if (started)
        pthread_detach(thread);
    return started;
}
