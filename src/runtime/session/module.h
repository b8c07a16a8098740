/* How a feature joins the library's life cycle. It defines one module, anywhere:
 *
 *     MT_MODULE(nvtx) = {.start = start, .region_begin = push, .region_end = pop};
 *
 * Every hook is optional. Modules are called in no particular order. Those marked signal-safe may
 * run at any interruption: no malloc, stdio, MPI, or lock other than mt_lock. */
#ifndef MT_RUNTIME_SESSION_MODULE_H
#define MT_RUNTIME_SESSION_MODULE_H

#include "profile/profile.h"
#include "runtime/session/accesses.h"
#include "runtime/session/samples.h"
#include "runtime/session/thread.h"

#include <signal.h>
#include <ucontext.h>

/* What a rank has when the job ends normally. */
struct mt_outcome {
    const struct mt_profile *own;
    const struct mt_profile *job; /* every rank merged; NULL except on the rank that gathered it */
    bool writing_rank;            /* one of those that write per-rank files */
};

struct mt_module {
    /* The session begins: settings are loaded, and the identity is known. If a process without MPI
     * turns out to call MPI_Init, stop, reset and start follow each other. */
    void (*start)(void);
    /* The session ends; `collect` and `write` follow. Other threads may still be running. */
    void (*stop)(void);
    /* Collection goes on or off (MPI_Pcontrol). It is on at the start. */
    void (*collecting)(bool on);
    /* Discard all that was gathered. mt_session.generation has changed, for other threads to see.
     */
    void (*reset)(void);
    /* An MPI_Pcontrol level other than 0 and 1. */
    void (*control)(int level);

    /* Called on the thread itself: the one that starts the session, and those created later. Older
     * threads get no thread_start, but may get any other hook. */
    void (*thread_start)(struct mt_thread *thread);
    void (*thread_stop)(struct mt_thread *thread);

    /* The thread enters or leaves a region; a recursive entry does not count. */
    void (*region_begin)(struct mt_thread *thread, uint32_t region);
    void (*region_end)(struct mt_thread *thread, uint32_t region);

    /* Signal-safe. MT_SIGNAL arrived; returns whether it was this module's. */
    bool (*signal)(struct mt_thread *thread, const siginfo_t *info, ucontext_t *context);
    /* Signal-safe. A handler, ours or the application's, is about to see `context`; it has
     * returned. */
    void (*before_handler)(struct mt_thread *thread, ucontext_t *context);
    void (*after_handler)(struct mt_thread *thread, ucontext_t *context);
    /* Signal-safe. The timer found the thread at `pc`; the sample stands for `cpu_ns` of its time.
     */
    void (*pc_sample)(struct mt_thread *thread, uintptr_t pc, uint64_t cpu_ns);
    /* Signal-safe. The same sample, with the application's own registers. */
    void (*stack_sample)(struct mt_thread *thread, const ucontext_t *context, uint64_t cpu_ns);
    /* Signal-safe. The next accesses of a window; and its end, on the thread that ran it. */
    void (*accesses)(struct mt_thread *thread, const struct mt_accesses *batch);
    void (*window_end)(struct mt_thread *thread);
    /* Signal-safe. The hardware measured one access of `thread`. */
    void (*hardware_sample)(struct mt_thread *thread, const struct mt_sample *sample);
    /* Signal-safe. Code was unloaded or changed, by any thread. */
    void (*code_changed)(void);

    /* Signal-safe. Adds the rank's rows, changing nothing. It may be called many times, from any
     * thread, while others are still recording: a slightly stale number is fine, a fault is not. */
    void (*collect)(struct mt_profile *profile);
    /* Signal-safe. Follows every `collect`, for rows that are worked out from other modules'. */
    void (*summarise)(struct mt_profile *profile);
    /* Writes the module's own files, on every rank. */
    void (*write)(const struct mt_outcome *outcome);
    /* Signal-safe. The process is ending early, and its part has just been saved. */
    void (*cut_short)(void);
};

#define MT_MODULE(name)                                                                            \
    static const struct mt_module name##_module                                                    \
        __attribute__((used, section("mt_modules"), aligned(8), MT_UNPADDED))

extern const struct mt_module __start_mt_modules[], __stop_mt_modules[];

#define MT_EACH_MODULE(module)                                                                     \
    for (const struct mt_module *module = __start_mt_modules; module < __stop_mt_modules; module++)

/* Calls one hook of every module that has it. `arguments` is in parentheses. */
#define MT_NOTIFY(hook, arguments)                                                                 \
    do {                                                                                           \
        MT_EACH_MODULE(notified)                                                                   \
            if (notified->hook)                                                                    \
                notified->hook arguments;                                                          \
    } while (0)

static inline void mt_sample_report(struct mt_thread *thread, const struct mt_sample *sample)
{
    MT_NOTIFY(hardware_sample, (thread, sample));
}

#endif
