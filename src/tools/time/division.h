/* The seven parts into which reports divide a stretch of a main thread's time. */
#ifndef MT_TOOLS_TIME_DIVISION_H
#define MT_TOOLS_TIME_DIVISION_H

#include "profile/profile.h"

/* In the order in which they are shown. */
enum mt_shown_part {
    MT_SHOWN_COMPUTE,
    MT_SHOWN_SYSTEM,
    MT_SHOWN_BLOCKED,
    MT_SHOWN_PREEMPTED,
    MT_SHOWN_MPI_WAIT,
    MT_SHOWN_MPI_TRANSFER,
    MT_SHOWN_MEMTRACE,
    MT_SHOWN_PARTS
};

/* In seconds. A part that is unknown is NAN. The known parts, `unsplit_mpi_s` and
 * `unsplit_off_cpu_s` sum to `total_s`. */
struct mt_division {
    double total_s, part_s[MT_SHOWN_PARTS];
    double unsplit_mpi_s;     /* in MPI, if waiting and transfer are unknown; otherwise 0 */
    double unsplit_off_cpu_s; /* likewise for blocked and preempted */
};

/* `own_share` of the computing was our cost, and `waiting_share` of the time in MPI was waiting.
 * The latter is NAN if it is not known. */
struct mt_division mt_division_of(const struct mt_time_spent *spent, double own_share,
                                  double waiting_share);

/* One in which every part is unknown. */
struct mt_division mt_division_unknown(void);

/* sum += term * factor. What is unknown in either is unknown in the sum. */
void mt_division_add(struct mt_division *sum, const struct mt_division *term, double factor);

/* The time in MPI, and off the CPU outside MPI, whether or not their split is known. */
double mt_division_mpi_s(const struct mt_division *division);
double mt_division_off_cpu_s(const struct mt_division *division);

/* The share of waiting among the samples that split the MPI time of `spent`. Without any, it is the
 * share in `whole`; NAN if that is not known. */
double mt_waiting_share(const struct mt_time_spent *spent, const struct mt_division *whole);

/* "mpi_wait_s"; and "MPI wait". */
const char *mt_shown_part_key(enum mt_shown_part part);
const char *mt_shown_part_name(enum mt_shown_part part);

#endif
