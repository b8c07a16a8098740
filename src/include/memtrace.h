/* memtrace's functions for applications. Link with -lmemtrace. All are optional, may be called from
 * any thread, and never fail: a misuse gives one warning on standard error. */
#ifndef MEMTRACE_H
#define MEMTRACE_H

#ifdef __cplusplus
extern "C" {
#endif

/* A region gets its own time, locality, MPI table and counters. Regions may nest or overlap, and
 * are merged across threads and ranks by name. One that the main thread opens covers all threads.
 */
void HPM_Start(const char *name);
void HPM_Stop(const char *name);

/* Counters: forget a region's counts; switch counting on and off. */
void HPM_Reset(const char *name);
void HPM_Enable(void);
void HPM_Disable(void);

/* PC sampling into hpm_histogram files. The first start discards what came before. */
void HPM_Prof_start(void);
void HPM_Prof_stop(void);

/* In programs without MPI: begin counting or sampling, and write the files. */
void HPM_Init(void);
void HPM_Print(void);
void HPM_Prof_init(void);
void HPM_Prof_write(void);

/* The same as MPI_Pcontrol(1) and (0). */
void mpitrace_summary_start(void);
void mpitrace_summary_stop(void);

/* The event trace; the same as MPI_Pcontrol(101) and (100). */
void mpitrace_trace_start(void);
void mpitrace_trace_stop(void);

/* PC sampling into vmon.out files; the same as MPI_Pcontrol(11) and (10). */
void mpitrace_vprof_start(void);
void mpitrace_vprof_stop(void);

/* A context gets its own MPI table. */
void mpitrace_Context_start(const char *name);
void mpitrace_Context_stop(const char *name);

/* Prints the call stack on standard error, labelled with *rank. */
void mpitrace_traceback(int *rank);

#ifdef __cplusplus
}
#endif

#endif
