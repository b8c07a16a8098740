#include "tools/heap/heap_text.h"

#include "tools/heap/heap.h"

#include <inttypes.h>

enum { CALLERS_SHOWN = 4 };

/* The text leaves out lines with less than this share of their table. The JSON has them. */
static const double LEAST_SHARE = 0.005;
/* It lists the callers of a line that has this share. */
static const double DIVIDED_SHARE = 0.05;

/* What is never freed gets a table from this share of all ranks' peaks on, and frequent allocations
 * from this rate on, at which malloc and free begin to take a thousandth of a rank's time. */
static const double NOTABLE_UNFREED_SHARE = 0.01, NOTABLE_ALLOCATIONS_PER_S = 20000;

struct heap_table {
    const struct mt_page *page;
    struct mt_view *view;
    struct mt_grid grid;
    double whole;
    bool by_blocks, has_estimates;
};

static double weight_of(const struct heap_table *table, const struct mt_heap_site *site)
{
    return table->by_blocks ? site->blocks : site->bytes;
}

static void add_site(struct heap_table *table, const struct mt_heap_site *site, const char *lead)
{
    const char *mark = site->estimated ? "~" : "";
    table->has_estimates |= site->estimated;
    MT_GRID_ROW(&table->grid, mt_figure("%s%s", mark, mt_bytes(site->bytes).text).text,
                mt_figure("%s%s", mark, mt_count(site->blocks).text).text,
                mt_share(weight_of(table, site), table->whole).text,
                site->spot.file ? mt_view_name(table->view, "%s%s", lead,
                                               mt_spot_text(table->view, &site->spot))
                                : mt_view_name(table->view, "%s%s", lead, site->name));
}

/* Adds at most `most` sites with their callers, and returns the bytes of those left out. */
static double add_sites(struct heap_table *table, const struct mt_heap_picture *picture,
                        size_t most)
{
    double rest = 0, least = LEAST_SHARE * table->whole;
    MT_GRID_ROW(&table->grid, ">size", ">blocks", ">share", "allocated at");
    for (size_t i = 0; i < picture->sites.count; i++) {
        const struct mt_heap_site *site = &picture->sites.items[i];
        if (i >= most || weight_of(table, site) < least) {
            rest += site->bytes;
            continue;
        }
        add_site(table, site, "");
        if (weight_of(table, site) < DIVIDED_SHARE * table->whole)
            continue;
        for (size_t c = 0; c < MT_MIN(site->caller_count, (size_t)CALLERS_SHOWN); c++)
            if (weight_of(table, &site->callers[c]) >= least)
                add_site(table, &site->callers[c], "  of which for ");
    }
    return rest;
}

static void add_remainder(struct heap_table *table, double bytes, const char *what)
{
    if (bytes > 0)
        MT_GRID_ROW(&table->grid, mt_bytes(bytes).text, "", mt_share(bytes, table->whole).text,
                    what);
}

static void print_overview(const struct heap_table *table, const struct mt_heap_summary *heap)
{
    const struct mt_heap_rank_row *top = heap->top;
    const struct mt_rank_row *rank = MT_PROFILE_FIND(heap->profile, rank, .rank = top->rank);
    struct mt_figure error = {""}, where = {""}, mapped = {""}, resident = {""}, others = {""};
    if (heap->peak_error_bytes >= LEAST_SHARE * heap->peak.bytes)
        error = mt_figure(" (give or take %s)", mt_bytes(heap->peak_error_bytes).text);
    if (mt_profile_job(heap->profile)->uses_mpi)
        where = mt_figure(" on rank %" PRIu64, top->rank);
    if ((double)top->mapped_bytes >= LEAST_SHARE * heap->peak.bytes)
        mapped = mt_figure(" Of that, %s was mapped, not taken from an allocator.",
                           mt_bytes((double)top->mapped_bytes).text);
    if (rank && rank->max_rss_kib)
        resident = mt_figure(" The process's resident memory peaked at %s.",
                             mt_bytes(1024 * (double)rank->max_rss_kib).text);
    if (MT_ROW_COUNT(heap->profile, heap_rank) > 1)
        others =
            mt_figure(" The mean of all ranks' peaks is %s, and the lowest is %s.",
                      mt_bytes(heap->mean_peak_bytes).text, mt_bytes(heap->least_peak_bytes).text);
    struct mt_figure when = heap->peak_s > 0
                                ? mt_figure("%s into the run", mt_seconds(heap->peak_s).text)
                                : mt_figure("at the start of the run");
    mt_page_paragraph(table->page, "  ", "The heap peaked at %s%s%s, %s.%s%s%s",
                      mt_bytes(heap->peak.bytes).text, error.text, where.text, when.text,
                      mapped.text, resident.text, others.text);
}

static void print_peak(struct heap_table *table, const struct mt_heap_summary *heap)
{
    mt_page_heading(table->page, "Heap at its peak");
    print_overview(table, heap);
    table->whole = heap->peak.bytes;
    double rest = add_sites(table, &heap->peak, table->page->rows);
    add_remainder(table, heap->peak.mpi_bytes, "(the MPI library, for itself)");
    add_remainder(table, rest + heap->peak.other_bytes, "(all others)");
    mt_grid_print(&table->grid, table->page->stream);
}

static void print_never_freed(struct heap_table *table, const struct mt_heap_summary *heap)
{
    const struct mt_heap_picture *picture = &heap->never_freed;
    double ranks = (double)MT_ROW_COUNT(heap->profile, heap_rank);
    table->whole = picture->bytes - picture->mpi_bytes;
    if (table->whole - picture->other_bytes < NOTABLE_UNFREED_SHARE * heap->mean_peak_bytes * ranks)
        return;
    const char *end = !mt_profile_complete(heap->profile)       ? "when the record ends"
                      : mt_profile_job(heap->profile)->uses_mpi ? "at MPI_Finalize"
                                                                : "at exit";
    mt_page_heading(table->page, mt_view_name(table->view, "Never freed: still allocated %s%s", end,
                                              ranks > 1 ? ", summed over the ranks" : ""));
    double rest = add_sites(table, picture, (table->page->rows + 1) / 2);
    add_remainder(table, rest + picture->other_bytes, "(all others)");
    mt_grid_print(&table->grid, table->page->stream);
}

static void print_most_frequent(struct heap_table *table, const struct mt_heap_summary *heap)
{
    double rank_s = 0;
    MT_EACH_ROW(row, heap->profile, rank)
        rank_s += row->elapsed_s;
    if (!heap->allocated.sites.count ||
        heap->allocated.sites.items->blocks < NOTABLE_ALLOCATIONS_PER_S * rank_s)
        return;
    mt_page_heading(table->page, "Most frequent allocations, summed over the run");
    table->whole = heap->allocations;
    table->by_blocks = true;
    add_sites(table, &heap->allocated, (table->page->rows + 1) / 2);
    mt_grid_print(&table->grid, table->page->stream);
}

void mt_print_heap(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_heap_summary *heap = summary->heap;
    if (!heap)
        return;
    struct heap_table table = {.page = page, .view = summary->view};
    print_peak(&table, heap);
    print_never_freed(&table, heap);
    print_most_frequent(&table, heap);
    if (table.has_estimates)
        fputs("  ~ marks an estimate from a sample of the line's blocks.\n", page->stream);
}
