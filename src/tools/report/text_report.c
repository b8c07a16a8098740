#include "tools/report/text.h"

#include "output/text/locality_text.h"
#include "tools/findings/findings.h"

#include <string.h>

enum { FINDINGS_SHOWN = 5, LONGEST_SOURCE = 160 };

void mt_print_job(const struct mt_page *page, const char *label, const struct mt_summary *summary)
{
    const struct mt_profile *profile = summary->profile;
    const struct mt_job_row *job = mt_profile_job(profile);
    mt_page_text(page, MT_BOLD,
                 mt_view_name(summary->view, "%s %s: %s", label,
                              mt_profile_string(profile, job->id),
                              mt_profile_string(profile, job->command)));
    fprintf(page->stream, "\n  %s on %s, %s.\n",
            job->uses_mpi ? mt_plural(job->size, "rank").text : "One process",
            mt_plural(summary->ranks.hosts, "host").text,
            mt_seconds(summary->ranks.elapsed_s).text);
    if (!mt_profile_complete(profile)) {
        mt_page_text(page, MT_ALARM, "  This record is incomplete.");
        fputc('\n', page->stream);
    }
    for (size_t i = 0; i < summary->gaps.count; i++)
        mt_page_paragraph(page, "    ", "%s", summary->gaps.items[i]);
}

static void print_finding(const struct mt_page *page, struct mt_view *view, size_t number,
                          const struct mt_finding *finding)
{
    fprintf(page->stream, "%s  %zu. ", number > 1 ? "\n" : "", number);
    mt_page_text(page, MT_ALARM, finding->title);
    fprintf(page->stream, " (%.0f%% of the run%s)\n", 100 * finding->share,
            finding->tentative ? "; tentative: few windows saw it" : "");
    if (finding->spot.function)
        mt_page_paragraph(page, "     Where:    ", "%s%s%s", mt_spot_text(view, &finding->spot),
                          finding->object ? ", on " : "",
                          finding->object ? mt_object_text(view, finding->object) : "");
    const char *source = mt_source_line(view, finding->spot.file, finding->spot.line);
    if (source) {
        fputs("               | ", page->stream);
        mt_page_text(page, MT_PLAIN,
                     mt_view_name(view, "%.*s", LONGEST_SOURCE, source + strspn(source, " \t")));
        fputc('\n', page->stream);
    }
    mt_page_paragraph(page, "     Evidence: ", "%s", finding->evidence);
    mt_page_paragraph(page, "     Remedy:   ", "%s", finding->remedy);
}

static void print_findings(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_findings findings = mt_find(summary);
    struct mt_page brief = *page;
    brief.rows = MT_MAX(page->rows / 2, MT_MIN(page->rows, (size_t)FINDINGS_SHOWN));
    size_t shown = mt_page_table(&brief, "Findings", findings.count);
    for (size_t i = 0; i < shown; i++)
        print_finding(page, summary->view, i + 1, &findings.items[i]);
    if (!shown) {
        mt_page_heading(page, "Findings");
        mt_page_paragraph(page, "  ", "%s", mt_no_findings_text(summary));
    }
    mt_findings_free(&findings);
}

static void print_method(const struct mt_page *page, const struct mt_summary *summary)
{
    mt_page_heading(page, "How this was measured");
    fprintf(page->stream, "  Time: %s of the program counter.\n",
            mt_plural(summary->view->total.samples, "sample").text);
    mt_print_sampling(page->stream, summary->profile);
    mt_print_notes(page->stream, summary->profile);
    for (size_t i = 0; i < summary->binary_problems.count; i++)
        mt_page_paragraph(page, "  Note: ", "%s", summary->binary_problems.items[i]);
    if (summary->view->total.memory.accesses > 0)
        fputs(MT_LOCALITY_LEGEND, page->stream);
}

static void print_locality(const struct mt_page *page, const char *title,
                           const struct mt_locality *memory, const struct mt_caches *caches)
{
    mt_page_heading(page, title);
    mt_print_miss_ratios(page->stream, memory, caches);
    mt_print_access_kinds(page->stream, memory);
}

void mt_report_text(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_locality *memory = &summary->view->total.memory;
    mt_print_job(page, "Job", summary);
    print_findings(page, summary);
    mt_print_mpi(page, summary);
    if (memory->accesses > 0)
        print_locality(page, "Memory", memory, &summary->caches);
    mt_print_code_and_data(page, summary);
    mt_print_measurements(page, summary);
    print_method(page, summary);
}

static void print_focus(const struct mt_page *page, const struct mt_summary *summary,
                        const char *kind, const struct mt_entry *entry)
{
    const struct mt_locality *memory = &entry->cost.memory;
    const char *title = mt_view_name(summary->view, "%s %s", kind, entry->name);
    if (!(memory->accesses > 0)) {
        mt_page_heading(page, title);
        fputs("  None of its accesses was sampled.\n", page->stream);
        return;
    }
    print_locality(page, title, memory, &summary->caches);
    fputc('\n', page->stream);
    mt_print_reuse_histogram(page->stream, memory);
    fputc('\n', page->stream);
    mt_print_time_histogram(page->stream, memory);
}

bool mt_report_focus(const struct mt_page *page, const struct mt_summary *summary, const char *name)
{
    const struct mt_view *view = summary->view;
    const struct mt_entries *lists[] = {&view->functions, &view->objects, &view->regions};
    static const char *const kinds[] = {"Function", "Object", "Region"};
    bool found = false;
    for (size_t l = 0; l < MT_LENGTH(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++) {
            if (strcmp(lists[l]->items[i]->name, name) != 0)
                continue;
            if (!found)
                mt_print_job(page, "Job", summary);
            print_focus(page, summary, kinds[l], lists[l]->items[i]);
            found = true;
        }
    return found;
}
