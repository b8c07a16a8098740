/* From a path that the user typed to trace files. */
#ifndef MT_TOOLS_TRACE_FIND_H
#define MT_TOOLS_TRACE_FIND_H

#include "base/compiler.h"

struct mt_trace_file {
    char *path;
    bool ours;
    uint64_t token, rank, modified;
};

/* A trace stands for itself, a data file for its job's traces beside it, and a folder
 * for those of its newest job. Returns them by rank, one at least, or exits with a message. */
struct mt_trace_file *mt_find_traces(const char *path, size_t *count);
void mt_free_traces(struct mt_trace_file *files, size_t count);

/* The path with `ending` in place of the ending of its file's name. The caller frees it. */
char *mt_with_ending(const char *path, const char *ending);

#endif
