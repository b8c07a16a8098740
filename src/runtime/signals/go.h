/* Go's runtime asks the kernel for a thread's signal stack by a system call of its own. It finds
 * ours, takes that for the application's, and insists that its handlers run there. Signal-safe. */
#ifndef MT_RUNTIME_SIGNALS_GO_H
#define MT_RUNTIME_SIGNALS_GO_H

#include "base/compiler.h"

#include <stdatomic.h>

/* Whether `handler` lies in a program or library that holds Go's runtime. */
bool mt_go_owns(uintptr_t handler);

/* Whether that has ever been so. */
extern _Atomic bool mt_go_seen;

#endif
