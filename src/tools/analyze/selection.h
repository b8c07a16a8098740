/* The accesses of a trace that the user asked for. */
#ifndef MT_TOOLS_ANALYZE_SELECTION_H
#define MT_TOOLS_ANALYZE_SELECTION_H

#include "tools/trace/study.h"

struct mt_analysis_options {
    int64_t period;       /* in place of the trace's own; negative if not given */
    mt_text function;     /* keeps, of each thread, only its first access to its last; or 0 */
    uint64_t first, last; /* keeps only these addresses */
    unsigned drop_bits;   /* of each address, before footprints are counted */
    uint64_t narrowest;   /* as for mt_zoom */
    int affinity_bits;    /* the size of the blocks whose affinity is wanted; negative if none is */
};

struct mt_selection {
    struct mt_study *study;
    const struct mt_analysis_options *options;
    struct mt_buffer extents; /* of the function, in each thread */
    size_t thread;
    uint64_t position;
    mt_access_visitor *visit;
    void *context;
    bool opens_sample, opens_thread; /* one of the accesses just left out did */
};

void mt_selection_open(struct mt_selection *selection, struct mt_study *study,
                       const struct mt_analysis_options *options);
void mt_selection_close(struct mt_selection *selection);

/* As mt_study_scan. The first access kept of a sample or a thread is the one that opens it. */
void mt_selection_scan(struct mt_selection *selection, const char *task, mt_access_visitor *visit,
                       void *context);

#endif
