/* A trace of accesses, ours or MemGaze's. It is read from its file as often as needed, so memory
 * follows the number of instructions and samples, not of accesses. */
#ifndef MT_TOOLS_TRACE_TRACE_H
#define MT_TOOLS_TRACE_TRACE_H

#include "tools/trace/contents.h"

/* Takes over `file`, which must be seekable. Close the trace even if this returns false. */
bool mt_trace_open(struct mt_trace *trace, FILE *file, const char *path);
void mt_trace_close(struct mt_trace *trace);

/* Visits every access, thread by thread and in order, showing `task` as progress. A site stays
 * where it is only once the trace has been surveyed. */
bool mt_trace_scan(struct mt_trace *trace, const char *task, mt_access_visitor *visit,
                   void *context);

/* The first scan. It counts the accesses, samples and threads, and notes each site's steps. */
bool mt_trace_survey(struct mt_trace *trace);

/* The sample ratio of a surveyed trace: accesses of the run for each one in it, or 0 if that is not
 * known. `period` is the accesses from one sample to the next, or negative to use what ours hold.
 */
double mt_trace_ratio(const struct mt_trace *trace, int64_t period);

#endif
