/* What to fix first, in plain words. docs/user/findings.md gives the rule for each kind. */
#ifndef MT_TOOLS_FINDINGS_FINDINGS_H
#define MT_TOOLS_FINDINGS_FINDINGS_H

#include "tools/findings/gain.h"
#include "tools/summary/summary.h"

/* Its strings live as long as the view. */
struct mt_finding {
    const char *kind; /* one word, for scripts */
    const char *title, *evidence, *remedy;
    struct mt_spot spot;           /* nowhere, if the profile has no call sites */
    const struct mt_entry *object; /* or NULL */
    double share;                  /* of the run, spent there: the most that a repair can save */
    struct mt_spot cause;          /* the line to change; nowhere if that is `spot` itself */
    struct mt_gain gain;           /* all zero if it cannot be predicted */
    bool tentative;                /* seen in too few windows to be sure */
};

struct mt_findings {
    struct mt_finding *items; /* the largest gain first */
    size_t count;
};

struct mt_findings mt_find(const struct mt_summary *summary);
void mt_findings_free(struct mt_findings *findings);

bool mt_has_gain(const struct mt_finding *finding);

/* The line to change: `cause` if the finding has one, and otherwise `spot`. */
const struct mt_spot *mt_finding_cause(const struct mt_finding *finding);

/* "the array allocated at heat.c:42", "the variable grid", "the stack". */
const char *mt_object_text(struct mt_view *view, const struct mt_entry *object);

#endif
