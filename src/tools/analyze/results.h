/* An analysis as JSON, from which every form of output is made. docs/user/analyze.md lists its
 * keys. */
#ifndef MT_TOOLS_ANALYZE_RESULTS_H
#define MT_TOOLS_ANALYZE_RESULTS_H

#include "tools/analyze/analysis.h"

#include <jansson.h>

json_t *mt_analysis_results(const struct mt_analysis *analysis);

/* For a person: at most `most` rows of each table of functions, objects or CPUs. */
void mt_results_print(FILE *stream, const json_t *results, size_t most);

/* The span histogram, in the layout of MemGaze's memgaze-fp.txt. */
void mt_results_print_memgaze(FILE *stream, const json_t *results);

#endif
