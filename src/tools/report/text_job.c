/* What the text report says of the run itself: which job it was, and how it was measured. */
#include "output/text/locality_text.h"
#include "profile/title.h"
#include "tools/findings/verdict.h"
#include "tools/report/text.h"

#include <stdlib.h>

void mt_print_job(const struct mt_page *page, const char *label, const struct mt_summary *summary)
{
    const struct mt_profile *profile = summary->profile;
    const struct mt_job_row *job = mt_profile_job(profile);
    mt_page_text(page, MT_BOLD,
                 mt_view_name(summary->view, "%s %s: %s", label,
                              mt_profile_string(profile, job->id),
                              mt_profile_title(profile, (char[MT_TITLE_SIZE]){0})));
    fprintf(page->stream, "\n  %s on %s, %s.\n",
            job->uses_mpi   ? mt_plural(job->size, "rank").text
            : job->size > 1 ? mt_view_name(summary->view, "%lu processes", job->size)
                            : "One process",
            mt_plural(summary->ranks.hosts, "host").text,
            mt_seconds(summary->ranks.elapsed_s).text);
    if (!mt_profile_complete(profile)) {
        mt_page_text(page, MT_ALARM, "  This record is incomplete.");
        fputc('\n', page->stream);
    }
    for (size_t i = 0; i < summary->gaps.count; i++)
        mt_page_paragraph(page, "    ", "%s", summary->gaps.items[i]);
}

void mt_print_warnings(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_sentences warnings = mt_report_warnings(summary);
    for (size_t i = 0; i < warnings.count; i++)
        mt_page_paragraph(page, "  Warning: ", "%s", warnings.items[i]);
    free(warnings.items);
}

void mt_print_method(const struct mt_page *page, const struct mt_summary *summary)
{
    mt_page_heading(page, "How this was measured");
    fprintf(page->stream, "  Time: %s of the program counter.\n",
            mt_plural(summary->view->total.samples, "sample").text);
    mt_print_sampling(page->stream, summary->profile);
    mt_print_notes(page->stream, summary->profile);
    if (summary->view->total.memory.accesses > 0)
        fputs(MT_LOCALITY_LEGEND, page->stream);
}
