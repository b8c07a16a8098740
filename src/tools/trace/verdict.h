/* What a trace says of the class that a site was given from its code. */
#ifndef MT_TOOLS_TRACE_VERDICT_H
#define MT_TOOLS_TRACE_VERDICT_H

#include "tools/trace/trace.h"

enum mt_site_verdict {
    MT_VERDICT_UNTESTED, /* the trace has too few of its steps */
    MT_VERDICT_CONFIRMED,
    MT_VERDICT_CONTRADICTED,
    MT_VERDICT_LEARNT, /* it had no class, and the trace gives one */
    MT_VERDICTS
};

/* Compares the site's steps with its pattern, and sets its pattern and stride to what they show. */
enum mt_site_verdict mt_site_correct(struct mt_trace_site *site);

#endif
