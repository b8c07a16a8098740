/* What the kernel says that a thread is doing, from /proc/self/task/TID/syscall. Reading it does
 * not wake the thread. */
#ifndef MT_SAMPLING_TIMER_TASK_STATE_H
#define MT_SAMPLING_TIMER_TASK_STATE_H

#include "sampling/timer/paths.h"
#include "sampling/timer/proc_file.h"

struct mt_task_state {
    bool asleep; /* otherwise it is running, or waiting for a CPU */
    int call;    /* the system call that it sleeps in; negative in a page fault */
    uintptr_t sp, pc;
};

bool mt_task_state_read(struct mt_proc_file *file, int tid, struct mt_task_state *state);

/* Whether it sleeps until another thread wakes it: at a lock, a condition, a barrier or a join. */
bool mt_task_awaits_thread(const struct mt_task_state *state);

/* The call path of a thread that sleeps in `state`; 0 if it woke meanwhile. Only one thread may
 * call this. */
mt_path mt_task_path(struct mt_proc_file *file, int tid, const struct mt_task_state *state);

#endif
