/* The text report's section on the whole job's accesses, and --focus. */
#include "output/text/locality_text.h"
#include "tools/report/text.h"
#include "tools/view/focus.h"

#include <string.h>

static void print_locality(const struct mt_page *page, const char *title,
                           const struct mt_locality *memory, const struct mt_caches *caches)
{
    mt_page_heading(page, title);
    mt_print_miss_ratios(page->stream, memory, caches);
    mt_print_access_kinds(page->stream, memory);
}

void mt_print_memory(const struct mt_page *page, const struct mt_summary *summary)
{
    if (summary->view->total.memory.accesses > 0)
        print_locality(page, "Memory accesses", &summary->view->total.memory, &summary->caches);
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
    const struct mt_entries *lists[] = {&view->functions, &view->inlined, &view->objects,
                                        &view->regions};
    static const char *const kinds[] = {"Function", "Inlined function", "Object", "Region"};
    bool found = false;
    for (size_t l = 0; l < MT_LENGTH(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++) {
            if (!mt_entry_is_called(view, lists[l]->items[i], name))
                continue;
            if (!found)
                mt_print_job(page, "Job", summary);
            print_focus(page, summary, kinds[l], lists[l]->items[i]);
            found = true;
        }
    return found;
}
