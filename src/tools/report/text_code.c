/* The text report's tables of functions, lines, objects, regions and use-reuse pairs. */
#include "output/text/locality_text.h"
#include "profile/paths.h"
#include "tools/loops/loops.h"
#include "tools/report/text.h"

#include <inttypes.h>

static void add_time(struct mt_grid *grid, const struct mt_summary *summary,
                     const struct mt_entry *entry)
{
    double total = (double)summary->view->total.samples;
    MT_CELLS(grid, total > 0 ? mt_share((double)entry->cost.samples, total).text : "");
}

static void add_memory_titles(struct mt_grid *grid, const struct mt_summary *summary)
{
    mt_locality_titles(grid, &summary->caches);
    MT_CELLS(grid, ">loads", ">stalls", ">latency");
}

static void add_memory(struct mt_grid *grid, const struct mt_summary *summary,
                       const struct mt_entry *entry)
{
    const struct mt_cost *cost = &entry->cost, *total = &summary->view->total;
    mt_locality_cells(grid, &cost->memory, &summary->caches, total->memory.accesses > 0);
    if (cost->latency_samples)
        MT_CELLS(grid, mt_count((double)cost->latency_samples).text,
                 mt_share((double)cost->latency_cycles, (double)total->latency_cycles).text,
                 mt_count((double)cost->latency_cycles / (double)cost->latency_samples).text);
    else
        MT_CELLS(grid, "", "", "");
}

static struct mt_figure pattern_text(const struct mt_entry *entry)
{
    enum mt_pattern pattern = mt_locality_pattern(&entry->cost.memory);
    if (pattern == MT_PATTERN_STRIDED && entry->stride)
        return mt_figure("stride %" PRId64, entry->stride);
    return mt_figure("%s", pattern == MT_PATTERNS ? "" : mt_pattern_name(pattern));
}

/* The entries with samples or accesses come first. The others only carry waits or lost time. */
static size_t count_measured(const struct mt_entries *entries)
{
    size_t count = 0;
    while (count < entries->count && (entries->items[count]->cost.samples ||
                                      entries->items[count]->cost.memory.accesses > 0 ||
                                      entries->items[count]->cost.latency_samples))
        count++;
    return count;
}

void mt_print_functions(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_grid grid = {0};
    const struct mt_entries *functions = &summary->view->functions;
    size_t shown = mt_page_table(page, "Functions", count_measured(functions));
    MT_CELLS(&grid, ">CPU time");
    add_memory_titles(&grid, summary);
    MT_GRID_ROW(&grid, "function");
    for (size_t i = 0; i < shown; i++) {
        add_time(&grid, summary, functions->items[i]);
        add_memory(&grid, summary, functions->items[i]);
        MT_GRID_ROW(&grid, functions->items[i]->name);
    }
    mt_grid_print(&grid, page->stream);
}

void mt_print_source_lines(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_grid grid = {0};
    const struct mt_entries *lines = &summary->view->lines;
    size_t shown = mt_page_table(page, "Source lines", count_measured(lines));
    MT_CELLS(&grid, ">CPU time");
    add_memory_titles(&grid, summary);
    MT_GRID_ROW(&grid, "pattern", "source line");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_entry *line = lines->items[i];
        add_time(&grid, summary, line);
        add_memory(&grid, summary, line);
        MT_GRID_ROW(
            &grid, pattern_text(line).text,
            mt_spot_text(summary->view, &(struct mt_spot){line->name, line->file, line->line}));
    }
    mt_grid_print(&grid, page->stream);
}

/* Whether nearly all of a branch's time is in one callee, which would be the next branch. */
static bool passes_through(const struct mt_branch *branch, const struct mt_branch *end,
                           double least)
{
    return branch + 1 < end && branch[1].depth > branch->depth &&
           (double)(branch->samples - branch[1].samples) < least;
}

/* Only forks and leaves get a row, which keeps the table short however deep the paths are. */
void mt_print_call_tree(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_grid grid = {0};
    const struct mt_branch *tree = summary->call_tree.items;
    const struct mt_branch *end = tree + summary->call_tree.count;
    double total = (double)summary->view->total.samples, share = 0.5 / (double)page->rows;
    int indents[MT_DEEPEST_PATH + 1] = {0};
    const char *caller = NULL; /* the one just passed over */
    MT_GRID_ROW(&grid, ">with callees", ">itself", "function");
    for (const struct mt_branch *branch = tree; branch < end; branch++) {
        bool shown = (double)branch->samples >= share * total;
        bool passed = shown && passes_through(branch, end, share * total) &&
                      (double)branch[1].samples >= share * total;
        indents[branch->depth + 1] = indents[branch->depth] + (passed ? 0 : 2);
        if (shown && !passed)
            MT_GRID_ROW(&grid, mt_share((double)branch->samples, total).text,
                        mt_share((double)branch->own_samples, total).text,
                        mt_view_name(summary->view, "%*s%s%s%s", indents[branch->depth], "",
                                     branch->function, caller ? " < " : "", caller ? caller : ""));
        caller = passed && !mt_is_start_up(branch->function) ? branch->function : NULL;
    }
    if (grid.rows > 1)
        mt_page_heading(page, "Call paths, where they fork and end");
    mt_grid_print(&grid, page->stream);
}

void mt_print_objects(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_grid grid = {0};
    const struct mt_entries *objects = &summary->view->objects;
    size_t shown = mt_page_table(page, "Data objects", count_measured(objects));
    MT_CELLS(&grid, ">size");
    add_memory_titles(&grid, summary);
    MT_GRID_ROW(&grid, "kind", "object");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_entry *object = objects->items[i];
        MT_CELLS(&grid, object->bytes ? mt_bytes((double)object->bytes).text : "-");
        add_memory(&grid, summary, object);
        MT_GRID_ROW(&grid, mt_object_kind_name(object->kind), object->name);
    }
    mt_grid_print(&grid, page->stream);
}

void mt_print_regions(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_grid grid = {0};
    const struct mt_entries *regions = &summary->view->regions;
    size_t shown = mt_page_table(page, "Regions", regions->count);
    MT_CELLS(&grid, ">calls", ">ranks", ">least", ">mean per rank", ">most", ">in MPI");
    add_memory_titles(&grid, summary);
    MT_GRID_ROW(&grid, "region");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_entry *region = regions->items[i];
        const struct mt_region_row *row = region->region;
        if (row && row->ranks)
            MT_CELLS(
                &grid, mt_count((double)row->calls).text, mt_figure("%" PRIu64, row->ranks).text,
                mt_seconds(row->min_s).text, mt_seconds(row->total_s / (double)row->ranks).text,
                mt_seconds(row->max_s).text,
                region->mpi_s > 0 ? mt_share(MT_MIN(region->mpi_s, row->total_s), row->total_s).text
                                  : "");
        else
            MT_CELLS(&grid, "", "", "", "", "", "");
        add_memory(&grid, summary, region);
        MT_GRID_ROW(&grid, region->name);
    }
    mt_grid_print(&grid, page->stream);
}

static const char *end_text(struct mt_view *view, const struct mt_spot *spot, mt_text path)
{
    const char *callers = mt_call_path_text(view, path, 1);
    return mt_view_name(view, "%s%s%s", mt_spot_text(view, spot), *callers ? " < " : "", callers);
}

void mt_print_pairs(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_grid grid = {0};
    struct mt_page brief = *page;
    brief.rows = (page->rows + 1) / 2;
    size_t shown = mt_page_table(
        &brief, "Far reuse: who used a cache line, and who came back to it", summary->pairs.count);
    MT_GRID_ROW(&grid, ">reuses", ">distance", ">", "");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_reuse_pair *pair = &summary->pairs.items[i];
        const char *use = end_text(summary->view, &pair->use, pair->commonest->use_path);
        const char *reuse = end_text(summary->view, &pair->reuse, pair->commonest->reuse_path);
        MT_GRID_ROW(&grid, mt_count(pair->reuses).text, mt_bytes(mt_pair_distance_bytes(pair)).text,
                    "of", pair->object ? pair->object->name : "an unknown object");
        if (use != reuse)
            MT_GRID_ROW(&grid, "", "", "from", use);
        MT_GRID_ROW(&grid, "", "", use == reuse ? "within" : "to", reuse);
    }
    mt_grid_print(&grid, page->stream);
    if (shown && !summary->loops->exact)
        mt_page_paragraph(page, "  ",
                          "These counts are estimates from few samples, and can be out by a factor "
                          "of two or more.");
}
