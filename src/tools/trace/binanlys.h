/* MemGaze's .binanlys files, which give the class of each instruction's access, and the function
 * names in its .hpcstruct files. */
#ifndef MT_TOOLS_TRACE_BINANLYS_H
#define MT_TOOLS_TRACE_BINANLYS_H

#include "arch/x86_64/inst/classify.h"
#include "tools/trace/trace.h"

/* Writes the line of an operand that a trace knows as `ip`. `function` may be NULL. */
void mt_binanlys_put(FILE *stream, uint64_t ip, const struct mt_operand *operand,
                     const char *function);

/* These fill in the sites of a surveyed MemGaze trace: the first their patterns, implied accesses
 * and functions, the second the functions still missing. They return NULL, or a problem, which the
 * caller frees. */
char *mt_binanlys_read(struct mt_trace *trace, FILE *file, const char *path);
char *mt_hpcstruct_read(struct mt_trace *trace, FILE *file, const char *path);

#endif
