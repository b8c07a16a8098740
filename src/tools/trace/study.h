/* A trace that is ready for use: surveyed, with its sites classed and named. Nothing here fails:
 * the program exits with a message. */
#ifndef MT_TOOLS_TRACE_STUDY_H
#define MT_TOOLS_TRACE_STUDY_H

#include "arch/x86_64/inst/program.h"
#include "tools/trace/verdict.h"
#include "tools/view/view.h"

struct mt_study_options {
    const char *search_path;
    bool only_ours;
    bool prefer_singles; /* of a trace of ours that has both kinds of access */
    /* For MemGaze's traces. NULL stands for the file beside the trace, if there is one. */
    const char *binanlys, *hpcstruct;
    bool correct; /* the trace overrules the .binanlys */
};

struct mt_study {
    struct mt_trace trace;
    struct mt_view *view; /* of its catalogue */
    struct mt_table programs;
    uint64_t verdicts[MT_VERDICTS]; /* counts of sites */
    bool corrected;                 /* contradicted sites have the class that the trace shows */
};

void mt_study_open(struct mt_study *study, const char *path,
                   const struct mt_study_options *options);
void mt_study_close(struct mt_study *study);

void mt_study_scan(struct mt_study *study, const char *task, mt_access_visitor *visit,
                   void *context);

/* The code of a module of the catalogue; valid until the next call. */
const struct mt_program *mt_study_program(struct mt_study *study, mt_text module);

/* The name of an access's object, as reports give it; NULL for none. */
const char *mt_study_object_name(const struct mt_study *study, uint32_t object);

#endif
