/* What the observer does at each instant. Only its thread may call the first two functions. */
#ifndef MT_SAMPLING_TIMER_SURVEY_H
#define MT_SAMPLING_TIMER_SURVEY_H

#include "profile/profile.h"

/* False, with a note, if the kernel does not show what threads are doing. */
bool mt_survey_begin(void);

/* Looks at the threads. `ns` is the time that this instant stands for. Returns at how many of the
 * next instants it wants to look too. */
unsigned mt_survey(uint64_t instant, uint64_t ns);

/* Fills in what the surveys of this session found. Signal-safe. */
void mt_survey_collect(struct mt_time_rank_row *rank, struct mt_placement_row *placement);

/* Stores the CPUs that any working thread may use, and returns how many. Signal-safe. */
unsigned mt_workers_cpus(uint64_t cpus[MT_CPU_MASK_WORDS]);

#endif
