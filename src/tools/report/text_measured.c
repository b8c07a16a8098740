/* The text report's tables of what only some runs measure: sharing, latency and counters. */
#include "tools/report/text.h"

#include "output/text/shared_caches_text.h"

#include <inttypes.h>
#include <math.h>

static void print_shared_lines(const struct mt_page *page, const struct mt_summary *summary)
{
    enum { FEWEST_SAMPLES = 16 };
    struct mt_grid grid = {0};
    size_t shown = mt_page_table(page, "Sharing between threads", summary->sharing.count);
    MT_GRID_ROW(&grid, ">invalidations (estimated)", ">seen", "kind", "object", "source line",
                "written by");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_sharing *row = &summary->sharing.items[i];
        MT_GRID_ROW(&grid,
                    mt_figure("%s%s", mt_count(row->invalidations).text,
                              row->samples < FEWEST_SAMPLES ? "?" : "")
                        .text,
                    mt_count((double)row->observed).text,
                    row->is_false ? "false sharing" : "true sharing",
                    row->object ? row->object->name : "-", mt_spot_text(summary->view, &row->spot),
                    mt_spot_text(summary->view, &row->writer));
    }
    mt_grid_print(&grid, page->stream);
}

void mt_print_sharing(const struct mt_page *page, const struct mt_summary *summary)
{
    print_shared_lines(page, summary);
    if (mt_has_shared_caches(summary->profile)) {
        mt_page_heading(page, "Shared caches");
        mt_print_shared_caches(page->stream, summary->profile);
    }
}

void mt_print_latency(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_cost *total = &summary->view->total;
    struct mt_grid grid = {0};
    size_t shown = mt_page_table(page, "Measured load latency", summary->levels.count);
    MT_GRID_ROW(&grid, ">loads", ">stalls", ">latency", ">stores", "served by", ">NUMA node");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_level *row = &summary->levels.items[i];
        MT_GRID_ROW(&grid, mt_count((double)row->loads).text,
                    mt_share((double)row->cycles, (double)total->latency_cycles).text,
                    row->loads ? mt_count((double)row->cycles / (double)row->loads).text : "-",
                    mt_count((double)row->stores).text, row->name,
                    row->node ? mt_figure("%" PRIu64, row->node - 1).text : "");
    }
    mt_grid_print(&grid, page->stream);
    if (shown)
        fputs("  loads, stores: samples. stalls: the share of all their latency. latency: mean "
              "cycles.\n",
              page->stream);
}

void mt_print_counters(const struct mt_page *page, const struct mt_summary *summary)
{
    enum { EVENTS_PER_REGION = 4 };
    struct mt_page longer = *page;
    longer.rows *= EVENTS_PER_REGION;
    struct mt_grid grid = {0};
    size_t shown = mt_page_table(&longer, "Counters, per rank", summary->counters.count);
    MT_GRID_ROW(&grid, ">ranks", ">min", ">mean", ">max", ">predicted", "event", "region");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_counter *row = &summary->counters.items[i];
        MT_GRID_ROW(&grid, mt_figure("%" PRIu64, row->ranks).text, mt_count((double)row->min).text,
                    mt_count(row->total / (double)row->ranks).text, mt_count((double)row->max).text,
                    isnan(row->predicted) ? "" : mt_count(row->predicted).text, row->event,
                    row->region);
    }
    mt_grid_print(&grid, page->stream);
}
