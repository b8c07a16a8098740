/* What the text, the page and the JSON all say first about a run. */
#ifndef MT_TOOLS_FINDINGS_VERDICT_H
#define MT_TOOLS_FINDINGS_VERDICT_H

#include "tools/findings/findings.h"

/* Sentences, which live as long as the view. */
struct mt_run_verdict {
    const char *sentence;   /* what to change first or, without findings, what limits the run */
    const char *ruled_out;  /* the faults that were looked for and not found; NULL if none */
    const char *not_judged; /* those that this run cannot show, and how to see them; or NULL */
};

struct mt_run_verdict mt_judge_run(const struct mt_summary *summary,
                                   const struct mt_findings *findings);

struct mt_sentences {
    const char **items;
    size_t count;
};

/* What limits the whole report, each with its cure. Free the items afterwards. */
struct mt_sentences mt_report_warnings(const struct mt_summary *summary);

#endif
