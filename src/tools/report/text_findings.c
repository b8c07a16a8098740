/* The first screen of the text report: the verdict, the division of time, and the findings. */
#include "tools/findings/verdict.h"
#include "tools/report/text.h"
#include "tools/time/text.h"

#include <limits.h>
#include <string.h>

/* Three findings in full are what 40 lines have room for. The others get one line each. */
enum { FINDINGS_IN_FULL = 3, LONGEST_SOURCE = 160 };

static void print_source(const struct mt_page *page, struct mt_view *view,
                         const struct mt_spot *spot)
{
    const char *source = mt_source_line(view, spot->file, spot->line);
    if (!source)
        return;
    fputs("               | ", page->stream);
    mt_page_text(page, MT_PLAIN,
                 mt_view_name(view, "%.*s", LONGEST_SOURCE, source + strspn(source, " \t")));
    fputc('\n', page->stream);
}

static void print_finding(const struct mt_page *page, struct mt_view *view, size_t number,
                          const struct mt_finding *finding)
{
    const struct mt_spot *cause = mt_finding_cause(finding);
    bool elsewhere = finding->spot.function && !mt_same_spot(cause, &finding->spot);
    fprintf(page->stream, "%s  %zu. ", number > 1 ? "\n" : "", number);
    mt_page_text(page, MT_ALARM, finding->title);
    fprintf(page->stream, " (%.0f%% of the run%s)\n", 100 * finding->share,
            finding->tentative ? "; tentative: seen too seldom to be sure" : "");
    if (cause->function)
        mt_page_paragraph(page, "     Where:    ", "%s%s%s%s%s", mt_spot_text(view, cause),
                          finding->object ? ", on " : "",
                          finding->object ? mt_object_text(view, finding->object) : "",
                          elsewhere ? "; the time is lost at " : "",
                          elsewhere ? mt_spot_text(view, &finding->spot) : "");
    print_source(page, view, cause);
    mt_page_paragraph(page, "     Evidence: ", "%s", finding->evidence);
    mt_page_paragraph(page, "     Remedy:   ", "%s", finding->remedy);
    if (mt_has_gain(finding))
        mt_page_paragraph(page, "     Gain:     ", "an estimated %s of the elapsed time",
                          mt_gain_figure(finding->gain).text);
}

static void print_lesser_findings(const struct mt_page *page, struct mt_view *view,
                                  const struct mt_finding *items, size_t count)
{
    struct mt_grid grid = {0};
    size_t shown = mt_page_table(page, "Lesser findings, which --all explains", count);
    MT_GRID_ROW(&grid, ">estimated gain", "finding", "where");
    for (const struct mt_finding *finding = items; finding < items + shown; finding++)
        MT_GRID_ROW(
            &grid, mt_gain_figure(finding->gain).text,
            mt_view_name(view, "%s%s", finding->title, finding->tentative ? " (tentative)" : ""),
            mt_spot_text(view, mt_finding_cause(finding)));
    mt_grid_print(&grid, page->stream);
}

static void print_findings(const struct mt_page *page, struct mt_view *view,
                           const struct mt_findings *findings)
{
    size_t in_full = MT_MIN(findings->count, page->rows);
    if (page->rows < INT_MAX)
        in_full = MT_MIN(in_full, (size_t)FINDINGS_IN_FULL);
    for (size_t i = 0; i < in_full; i++)
        print_finding(page, view, i + 1, &findings->items[i]);
    print_lesser_findings(page, view, findings->items + in_full, findings->count - in_full);
}

void mt_print_first_screen(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_findings findings = mt_find(summary);
    struct mt_run_verdict verdict = mt_judge_run(summary, &findings);
    fputc('\n', page->stream);
    mt_page_paragraph(page, "Verdict: ", "%s", verdict.sentence);
    mt_print_time_division(page, summary);
    mt_page_heading(page, "Findings");
    print_findings(page, summary->view, &findings);
    if (!findings.count && verdict.ruled_out)
        mt_page_paragraph(page, "  ", "%s", verdict.ruled_out);
    if (!findings.count && verdict.not_judged)
        mt_page_paragraph(page, "  ", "%s", verdict.not_judged);
    mt_findings_free(&findings);
}
