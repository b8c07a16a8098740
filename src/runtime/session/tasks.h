/* The process's threads as the kernel lists them, including those that we have not met. */
#ifndef MT_RUNTIME_SESSION_TASKS_H
#define MT_RUNTIME_SESSION_TASKS_H

#include "base/compiler.h"

void mt_tasks_each(void (*visit)(int tid));

/* Whether the thread has `signal` blocked at this moment; true if that cannot be told. */
bool mt_task_blocks(int tid, int signal);

#endif
