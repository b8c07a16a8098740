/* The process that `memtrace run` starts, the "first process", may leave the work to others: it may
 * be a shell script, or have a pool of workers. It and its descendants are a family, and make one
 * job in which each process that did real work is a rank. The descendants save parts, which the
 * first process merges at its end.
 *
 * Once any of them turns out to be an MPI program, the job is that program's, and the others save
 * nothing. They learn such things of each other through one page of shared memory. */
#ifndef MT_RUNTIME_SESSION_FAMILY_H
#define MT_RUNTIME_SESSION_FAMILY_H

#include "profile/profile.h"
#include "runtime/session/identity.h"

#include <limits.h>

/* In the first process, once the output folder is prepared. Changes the identity's token. */
void mt_family_found(struct mt_identity *identity);

/* In a descendant of process `first`: finds the family's page. False if it is not to be found, as
 * on another host. */
bool mt_family_find(int first);

/* Whether the calling process, a descendant, is to be profiled. If so, this sets its identity and
 * output folder. */
bool mt_family_join(struct mt_identity *identity);

/* The process's session has begun. The CPU time until now was spent on loading, and is not work. */
void mt_family_begin_work(void);

/* Whether the family can afford to profile one more child that was only forked; and what starting
 * its session took. */
bool mt_family_follows_fork(void);
void mt_family_spend(uint64_t ns);

/* The calling process begins a job of its own. */
void mt_family_leave(void);

/* Whether another member has done so. */
bool mt_family_is_superseded(void);

/* To be asked before a process writes anything: whether its profile is part of the job. The first
 * yes gives it its rank. True outside a family. Signal-safe. */
bool mt_family_admits(enum mt_ending ending);

/* Where a descendant saves its part. Signal-safe. */
void mt_family_part_path(char path[static PATH_MAX], int rank);

/* The CPU time of the calling process's descendants that is, or will be, in the job's profile, or
 * that the first process accounts for. Signal-safe. */
double mt_family_covered_s(double children_s);

/* In the first process, at its end: adds the descendants' parts to `job`; and removes their files.
 */
void mt_family_gather(struct mt_profile *job);
void mt_family_remove_parts(void);

#endif
