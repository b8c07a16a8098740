/* Finds where threads enter the kernel. Ticks leave the kernel out, but a POSIX timer of a thread's
 * CPU time does not: its signal arrives on the way back, just after the system call or at the
 * instruction that faulted. It expires only at the kernel's own timer interrupts, so it adds none.
 */
#ifndef MT_SAMPLING_TIMER_KERNEL_TIME_H
#define MT_SAMPLING_TIMER_KERNEL_TIME_H

#include "base/compiler.h"

#include <signal.h>
#include <ucontext.h>

struct mt_thread;

/* Finds whether such timers can be used here. If not, a note says why. Call it once in a session.
 */
void mt_kernel_time_prepare(void);
bool mt_kernel_time_is_sampled(void);

/* Takes the timer's signal, which stands for `ns` of the thread's CPU time. Returns whether the
 * thread was in the kernel. Signal-safe. */
bool mt_kernel_time_sample(struct mt_thread *thread, const ucontext_t *context, uint64_t ns);

#endif
