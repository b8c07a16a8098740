/* Ticks on every thread, at instants that all ranks share. Each gives the modules a `pc_sample`. */
#ifndef MT_SOURCES_TIMER_H
#define MT_SOURCES_TIMER_H

/* Asks for ticks, which are otherwise on only with a memory source or in libmemtrace. Call it
 * between mt_thread_enter and mt_thread_leave, in a module's `start` or any time after. */
void mt_timer_want(void);

#endif
