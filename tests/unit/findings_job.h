/* A made-up job, and the findings that it should give. */
#ifndef MT_TESTS_UNIT_FINDINGS_JOB_H
#define MT_TESTS_UNIT_FINDINGS_JOB_H

#include "tests/programs/reports/made_up.h"
#include "tools/findings/findings.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

static struct mt_profile profile;

static inline void start_job(uint64_t size)
{
    make_up_job(&profile, size);
    for (uint64_t rank = 0; rank < size; rank++)
        make_up_rank(&profile, rank, 10);
}

/* Ends the job. `expected` has "KIND PERCENT" for each finding, with "?" if it is tentative. */
static inline void expect(const char *expected)
{
    struct mt_view *view = mt_view_open(&profile, NULL);
    struct mt_summary *summary = mt_summary_open(view);
    struct mt_findings findings = mt_find(summary);
    char seen[256] = "";
    for (size_t i = 0; i < findings.count; i++)
        snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s%s %.0f%s", i ? ", " : "",
                 findings.items[i].kind, 100 * findings.items[i].share,
                 findings.items[i].tentative ? "?" : "");
    mt_findings_free(&findings);
    mt_summary_close(summary);
    mt_view_close(view);
    mt_profile_free(&profile);
    assert_string_equal(seen, expected);
}

#endif
