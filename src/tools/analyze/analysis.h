/* All that `memtrace analyze` finds in a trace. */
#ifndef MT_TOOLS_ANALYZE_ANALYSIS_H
#define MT_TOOLS_ANALYZE_ANALYSIS_H

#include "tools/analyze/neighbours.h"
#include "tools/analyze/tree.h"
#include "tools/analyze/zoom.h"
#include "tools/trace/study.h"

enum { MT_EXACT_GROUP_FOOTPRINT = 16384 };

/* The accesses of a function, an object, a CPU or a range of addresses, as they were recorded. */
struct mt_group {
    uint64_t key;
    const char *name;
    uint64_t accesses, constants; /* the former leaves the latter out */
    struct mt_footprint footprint;
    uint64_t reuses;             /* of a line within a sample */
    double distances, intervals; /* summed over them */
    struct mt_address_set addresses;
};

struct mt_groups {
    struct mt_group *items; /* the most accesses first */
    size_t count;
    struct mt_table table;
};

struct mt_range_summary {
    struct mt_hot_range range;
    struct mt_group group;         /* its footprint is in 64-byte lines */
    const char *function, *object; /* those with the most accesses to it; NULL if not known */
};

/* Its names live as long as the study. */
struct mt_analysis {
    const struct mt_study *study;
    struct mt_analysis_options options;
    double ratio; /* accesses of the run for each one in the trace; 0 if that is not known */
    struct mt_tree tree;
    struct mt_group total;
    struct mt_groups functions, objects, cpus;
    struct mt_range_summary *ranges;
    size_t range_count;
    struct mt_neighbourhood object_pairs, block_pairs; /* if the options ask for them */
    bool reuse_cut; /* some sample had more than MT_METER_LINES lines */
};

void mt_analyze(struct mt_analysis *analysis, struct mt_study *study,
                const struct mt_analysis_options *options);
void mt_analysis_free(struct mt_analysis *analysis);

/* What the figures of a level of the span histogram are multiplied by. */
double mt_analysis_multiplier(const struct mt_analysis *analysis, unsigned level);

#endif
