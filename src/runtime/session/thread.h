/* The application's threads. A record is never freed: when its thread ends, a later thread takes it
 * over and adds to what it holds, so memory follows the number of threads alive at one time. */
#ifndef MT_RUNTIME_SESSION_THREAD_H
#define MT_RUNTIME_SESSION_THREAD_H

#include "base/compiler.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

/* Each module's per-thread state. */
enum mt_slot {
    MT_SLOT_MPI,
    MT_SLOT_MPI_PEERS,
    MT_SLOT_MPI_WORLD,
    MT_SLOT_CONTEXTS,
    MT_SLOT_NVTX,
    MT_SLOT_REGIONS,
    MT_SLOT_TIMER,
    MT_SLOT_PC,
    MT_SLOT_PATHS,
    MT_SLOT_SOFT,
    MT_SLOT_OBJECTS,
    MT_SLOT_HEAP,
    MT_SLOT_HEAP_USES,
    MT_SLOT_TRACE,
    MT_SLOT_MITOS,
    MT_SLOT_SHARING,
    MT_SLOT_LDLAT,
    MT_SLOT_PT,
    MT_SLOT_COUNTERS,
    MT_SLOT_HISTOGRAM,
    MT_SLOT_TIME,
    MT_SLOT_WAITS,
    MT_SLOT_LOOPS,
    MT_SLOT_UNWIND,
    MT_SLOTS
};

struct mt_thread {
    volatile unsigned depth;       /* of mt_thread_enter */
    void (*volatile pause)(void);  /* set while a sampling window is running */
    void (*volatile resume)(void); /* set while one is paused */
    void *_Atomic slots[MT_SLOTS];
    volatile uint32_t context;  /* of the regions that this thread opened; see regions.h */
    volatile uint32_t windows;  /* the sampling windows that have ended */
    _Atomic uint64_t upkeep_ns; /* see mt_thread_charge */

    struct mt_thread *next;
    unsigned index;  /* 0 is the first thread that the library met */
    _Atomic int tid; /* 0 while the record is free */
    pthread_t handle;
    volatile bool starting;          /* the modules are still setting themselves up for it */
    uintptr_t stack_low, stack_high; /* its own stack; both are 0 until mt_thread_find_stack */

    void *signal_stack;       /* ours */
    stack_t own_stack;        /* what the application believes its alternate stack to be */
    bool signal_stack_set;    /* the kernel has ours */
    bool blocks_signal[2];    /* the application believes that it has MT_SIGNAL blocked */
    bool in_handler;          /* one of the application's is running, or was left by longjmp */
    bool guards_stack;        /* MT_SIGNAL is blocked only to keep ticks off `own_stack` */
    _Atomic bool owed_signal; /* the application sent this thread MT_SIGNAL */
};

/* Set by the session. Both are called on a thread that is about to end: `ending` first, and `ended`
 * once its signals are blocked, just before its record is given up. */
struct mt_thread_hooks {
    void (*ending)(struct mt_thread *thread);
    void (*ended)(struct mt_thread *thread);
};
extern const struct mt_thread_hooks *_Atomic mt_thread_hooks;

extern MT_THREAD_LOCAL struct mt_thread *mt_thread_current;
extern struct mt_thread *_Atomic mt_threads;

/* Gives the calling thread a record. NULL without memory, or once the thread is ending.
 * Signal-safe. */
struct mt_thread *mt_thread_adopt(void);

/* The calling thread's record, or NULL as above. */
static MT_ALWAYS_INLINE struct mt_thread *mt_thread_self(void)
{
    struct mt_thread *thread = mt_thread_current;
    return MT_LIKELY(thread) ? thread : mt_thread_adopt();
}

/* The same for exit handlers, which the last thread runs after it has given its record up. */
struct mt_thread *mt_thread_at_exit(void);

/* The slot's memory, zeroed when first asked for, or NULL. Signal-safe. */
void *mt_thread_slot(struct mt_thread *thread, enum mt_slot slot, size_t size);

/* On the thread itself, sets `stack_low` and `stack_high`. False if they cannot be found. */
bool mt_thread_find_stack(struct mt_thread *thread);

/* Brackets work that is ours or MPI's. It runs natively, and its accesses are not sampled. Whatever
 * touches the sampler's state, starts threads or takes long belongs inside. */
static MT_ALWAYS_INLINE void mt_thread_enter(struct mt_thread *thread)
{
    thread->depth++;
    void (*pause)(void) = thread->pause;
    if (MT_UNLIKELY(pause))
        pause();
}

static MT_ALWAYS_INLINE void mt_thread_leave(struct mt_thread *thread)
{
    unsigned depth = --thread->depth;
    void (*resume)(void) = thread->resume;
    if (MT_UNLIKELY(resume) && depth == 0)
        resume();
}

/* Counts time that was spent for the thread on our records outside a tick or a window, such as on
 * following its allocations or its libraries. The report adds it to the overhead. Signal-safe. */
static inline void mt_thread_charge(struct mt_thread *thread, uint64_t ns)
{
    atomic_fetch_add_explicit(&thread->upkeep_ns, ns, memory_order_relaxed);
}

/* Every record, the free ones too. Safe from any thread at any time. */
#define MT_EACH_THREAD(thread)                                                                     \
    for (struct mt_thread *thread = mt_threads; thread; thread = thread->next)

/* In a forked child that begins a session of its own: drops what the parent's threads held. */
void mt_threads_forget_parent(void);

/* Starts a detached thread of our own, which takes no signal and is not sampled. */
bool mt_thread_start_own(void *(*run)(void *));

#endif
