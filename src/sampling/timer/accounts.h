/* The division of the main thread's time, for the rank, its regions and its timeline. It comes from
 * readings of the thread's clocks (docs/internals/time.md). Signal-safe. */
#ifndef MT_SAMPLING_TIMER_ACCOUNTS_H
#define MT_SAMPLING_TIMER_ACCOUNTS_H

#include "model/time/parts.h"
#include "profile/profile.h"

/* Opens the accounts of this session. They close when it ends. */
void mt_accounts_open(void);
bool mt_accounts_are_open(void);

/* Takes a reading, unless there has been one lately. The main thread must be the caller, or asleep:
 * the kernel counts a wait for a CPU only once it is over. */
void mt_accounts_read(bool asleep);

/* A sample that stands for `ns` found the main thread in this state. */
void mt_accounts_see(enum mt_time_part part, bool in_mpi, uint64_t ns);

/* Names a thread of ours, whose CPU time is our cost and not preemption by a stranger. */
void mt_accounts_own_thread(int tid);

/* Adds the rows of time_slice and time_context, and fills in the rank's `spent`, `mpi_split`,
 * `user_s` and `children_s`. Returns the slices' length, or 0 if this session has no accounts. */
uint64_t mt_accounts_collect(struct mt_profile *profile, struct mt_time_rank_row *rank);

#endif
