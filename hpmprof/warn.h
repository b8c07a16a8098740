/* Warnings about the events that the user chose, which every rank meets alike. */
#ifndef MT_HPMPROF_WARN_H
#define MT_HPMPROF_WARN_H

#include "base/compiler.h"

/* mt_warn_job. But before MPI_Init, `memtrace run` has a session in which each process takes itself
 * for rank 0. There the warning waits until the program has ended without MPI. */
void mt_hpm_warn(const char *format, ...) MT_PRINTF(1, 2);

#endif
