/* How much of what all threads did during the merged stream's windows was traced. A thread that
 * runs untraced meanwhile is missing from the stream, whose distances are then too short.
 * Signal-safe. */
#ifndef MT_SAMPLING_SHARING_COVERAGE_H
#define MT_SAMPLING_SHARING_COVERAGE_H

#include "model/sharing/tally.h"

/* One thread's window. Zero it to start. All times are CPU times. */
struct mt_coverage {
    uint64_t thread_ns;             /* at its latest batch; 0 between windows */
    uint64_t process_ns, traced_ns; /* when it began to count; 0 before */
};

/* After each batch. `counts` says that the window has been long enough to count. */
void mt_coverage_advance(struct mt_coverage *coverage, bool counts);
void mt_coverage_end(struct mt_coverage *coverage, struct mt_tally *tally);

#endif
