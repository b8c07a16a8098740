/* The rules that mt_find applies. */
#ifndef MT_TOOLS_FINDINGS_RULES_H
#define MT_TOOLS_FINDINGS_RULES_H

#include "tools/findings/findings.h"

/* A smaller gain is lost in the difference between two runs, so no user could confirm it. */
#define MT_LEAST_GAIN 0.02
/* For a finding without a predicted gain. A repair seldom saves all of the time spent there. */
#define MT_LEAST_FINDING_SHARE 0.03

/* Keeps the finding if its gain, or else its share of the run, is worth the user's attention. */
void mt_findings_offer(struct mt_findings *findings, const struct mt_finding *finding);

void mt_find_locality_faults(struct mt_findings *findings, const struct mt_summary *summary);
void mt_find_scalar_loops(struct mt_findings *findings, const struct mt_summary *summary);
void mt_find_false_sharing(struct mt_findings *findings, const struct mt_summary *summary);
void mt_find_imbalance(struct mt_findings *findings, const struct mt_summary *summary);
void mt_find_tiny_messages(struct mt_findings *findings, const struct mt_summary *summary);

#endif
