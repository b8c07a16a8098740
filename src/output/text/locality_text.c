#include "output/text/locality_text.h"

#include "base/printable.h"
#include "output/text/figures.h"

#include <inttypes.h>
#include <math.h>

enum { BAR_WIDTH = 40, MOST_SOURCES = 8 };

const char MT_LOCALITY_LEGEND[] =
    "  Ln miss: predicted misses per access. used: the share of each fetched line that is used.\n"
    "  ?: seen in too few windows to tell.\n";

static double overhead_of(double added_s, double cpu_s)
{
    return cpu_s > added_s ? added_s / (cpu_s - added_s) : 0;
}

/* What the rank spent on our records, the MPI wrappers, starting and summarising. */
static double own_work_s(const struct mt_profile *profile, const struct mt_rank_row *rank)
{
    const struct mt_mpi_rank_row *mpi = MT_PROFILE_FIND(profile, mpi_rank, .rank = rank->rank);
    return rank->upkeep_s + (mpi ? mpi->wrappers_s : 0) + rank->start_end_s;
}

struct mt_overhead mt_profile_overhead(const struct mt_profile *profile)
{
    double added_s = 0, cpu_s = 0, most = 0;
    MT_EACH_ROW(row, profile, sampling) {
        const struct mt_rank_row *rank = MT_PROFILE_FIND(profile, rank, .rank = row->rank);
        double added = row->added_s + (rank ? own_work_s(profile, rank) : 0);
        double cpu = row->cpu_s + (rank ? rank->start_end_s : 0);
        added_s += added;
        cpu_s += cpu;
        most = fmax(most, overhead_of(added, cpu));
    }
    MT_EACH_ROW(rank, profile, rank)
        if (!MT_PROFILE_FIND(profile, sampling, .rank = rank->rank)) {
            double added = own_work_s(profile, rank);
            double cpu = rank->user_s + rank->system_s + rank->start_end_s;
            added_s += added;
            cpu_s += cpu;
            most = fmax(most, overhead_of(added, cpu));
        }
    double start_end_s = 0;
    MT_EACH_ROW(rank, profile, rank)
        start_end_s += rank->start_end_s;
    return (struct mt_overhead){overhead_of(added_s, cpu_s), most,
                                overhead_of(added_s - start_end_s, cpu_s - start_end_s)};
}

/* The ranks that used one source in one mode. */
struct source {
    mt_text name;
    uint64_t exact;
    uint64_t ranks, first_rank, windows, traced;
};

static void print_source(FILE *stream, const struct mt_profile *profile,
                         const struct source *source)
{
    fprintf(stream, "  Source %s%s on %s", MT_PRINTABLE(mt_profile_string(profile, source->name)),
            source->exact ? ", exact mode," : "", mt_plural(source->ranks, "rank").text);
    if (source->ranks < MT_ROW_COUNT(profile, sampling))
        fprintf(stream, " (first: rank %" PRIu64 ")", source->first_rank);
    fprintf(stream, ": %s accesses recorded in %s.\n", mt_count((double)source->traced).text,
            mt_plural(source->windows, "window").text);
}

void mt_print_sampling(FILE *stream, const struct mt_profile *profile)
{
    struct mt_table sources = MT_TABLE_OF(struct source, ranks, MOST_SOURCES);
    bool exact = false;
    MT_EACH_ROW(row, profile, sampling) {
        struct source *source = mt_table_get(&sources, (uint64_t[]){row->source, row->exact});
        if (!source)
            continue;
        if (source->ranks++ == 0 || row->rank < source->first_rank)
            source->first_rank = row->rank;
        source->windows += row->windows;
        source->traced += row->traced;
        exact |= row->exact != 0;
    }
    for (size_t i = 0; i < sources.count; i++)
        print_source(stream, profile, mt_table_at(&sources, i));
    struct mt_overhead overhead = mt_profile_overhead(profile);
    if (exact)
        fputs("  The exact mode slows a program many times, so times are distorted.\n", stream);
    else if (overhead.most > 0 && sources.count)
        fprintf(stream,
                "  Profiling added an estimated %s to the CPU time (%s at most on a rank).\n",
                mt_percent(overhead.mean).text, mt_percent(overhead.most).text);
    if (!sources.count)
        fputs("  Memory accesses were not sampled.\n", stream);
    mt_table_free(&sources);
}

void mt_print_notes(FILE *stream, const struct mt_profile *profile)
{
    if (profile->failed)
        fputs("  Note: the profiler ran out of memory, so some rows are missing.\n", stream);
    MT_EACH_ROW(note, profile, note) {
        fprintf(stream, "  Note: %s (rank %" PRIu64,
                MT_PRINTABLE(mt_profile_string(profile, note->text)), note->first_rank);
        if (note->ranks > 1)
            fprintf(stream, " and %s", mt_plural(note->ranks - 1, "other").text);
        if (note->times > note->ranks)
            fprintf(stream, "; %s times", mt_count((double)note->times).text);
        fputs(")\n", stream);
    }
}

static struct mt_figure interval(const struct mt_locality *locality, struct mt_estimate estimate,
                                 struct mt_figure (*figure)(double))
{
    if (estimate.too_short)
        return mt_figure("too short to tell");
    if (locality->exact >= locality->accesses * (1 - 1e-6))
        return mt_figure("exact");
    if (estimate.high == 0)
        return mt_figure("none seen");
    return mt_figure("%s to %s", figure(estimate.low).text, figure(estimate.high).text);
}

static struct mt_figure known_share(double part, double whole)
{
    return isnan(part) ? mt_figure("-") : mt_share(part, whole);
}

static void print_miss_causes(FILE *stream, const struct mt_locality *locality,
                              const struct mt_caches *caches)
{
    double total = locality->accesses;
    if (!(locality->real.with_tlb > 0))
        return;
    fputs("  Why they miss, as shares of the accesses:\n", stream);
    struct mt_grid grid = {0};
    MT_GRID_ROW(&grid, "cache", ">first touch", ">capacity", ">conflict", ">all",
                ">not prefetched");
    for (size_t i = 0; i < caches->count; i++) {
        struct mt_miss_causes causes = mt_miss_causes(locality, caches, i);
        double all = causes.first_touch + causes.capacity + fmax(causes.conflict, 0);
        MT_GRID_ROW(&grid, mt_figure("L%" PRIu64, caches->levels[i].level).text,
                    mt_share(causes.first_touch, total).text, mt_share(causes.capacity, total).text,
                    known_share(causes.conflict, total).text, mt_share(all, total).text,
                    mt_share(fmax(all - causes.prefetched, 0), total).text);
    }
    mt_grid_print(&grid, stream);
    if (!caches->chosen)
        fprintf(stream, "  TLB misses: %s of accesses. On huge pages: %s of accesses.\n",
                mt_percent(mt_locality_tlb_miss_ratio(locality)).text,
                mt_share(locality->real.on_huge_pages, locality->real.with_tlb).text);
}

/* Says why the size of a cache is not the one that its maker gives. */
static struct mt_figure size_remark(const struct mt_caches *caches, size_t level)
{
    struct mt_figure whole = mt_bytes((double)caches->whole_bytes[level]);
    bool calibrated = caches->calibrated && level + 1 == caches->count;
    if (caches->sharers[level] > 1)
        return mt_figure("%s for %" PRIu64 " threads%s", whole.text, caches->sharers[level],
                         calibrated ? ", as measured" : "");
    return calibrated ? mt_figure("measured, of %s", whole.text) : mt_figure("%s", "");
}

void mt_print_miss_ratios(FILE *stream, const struct mt_locality *locality,
                          const struct mt_caches *caches)
{
    struct mt_estimate accesses = mt_locality_accesses(locality);
    fprintf(stream, "  Accesses: %s (%s). Predicted for %s:\n", mt_count(accesses.value).text,
            interval(locality, accesses, mt_count).text,
            caches->chosen    ? "the caches that were asked for"
            : caches->assumed ? "typical caches, since the machine's are unknown"
                              : "the caches of the machine that ran the job");
    struct mt_grid grid = {0};
    MT_GRID_ROW(&grid, "cache", ">size", ">miss ratio", "95% interval", ">misses", "");
    for (size_t i = 0; i < caches->count; i++) {
        const struct mt_cache_row *cache = &caches->levels[i];
        struct mt_estimate ratio = mt_locality_miss_ratio(locality, (double)cache->bytes);
        MT_GRID_ROW(&grid, mt_figure("L%" PRIu64, cache->level).text,
                    mt_bytes((double)cache->bytes).text, mt_percent(ratio.value).text,
                    interval(locality, ratio, mt_percent).text,
                    mt_count(ratio.value * accesses.value).text, size_remark(caches, i).text);
    }
    mt_grid_print(&grid, stream);
    print_miss_causes(stream, locality, caches);
    if (accesses.too_short)
        fputs("  For more windows, run longer or raise the budget, as in MEMTRACE_OVERHEAD=30.\n",
              stream);
}

void mt_print_access_kinds(FILE *stream, const struct mt_locality *locality)
{
    const double *pattern = locality->pattern;
    double classed = 0, reuses = locality->accesses - locality->beyond;
    for (int i = 0; i < MT_PATTERNS; i++)
        classed += pattern[i];
    fprintf(stream, "  Stores: %s of accesses.\n",
            mt_share(locality->stores, locality->accesses).text);
    if (classed > 0)
        fprintf(stream, "  Patterns: %s constant, %s strided, %s indirect.\n",
                mt_share(pattern[MT_PATTERN_CONSTANT], classed).text,
                mt_share(pattern[MT_PATTERN_STRIDED], classed).text,
                mt_share(pattern[MT_PATTERN_INDIRECT], classed).text);
    if (reuses > 0)
        fprintf(stream, "  Reuse: %s temporal (the same bytes), %s spatial (others on the line).\n",
                mt_share(fmax(0, reuses - locality->spatial), reuses).text,
                mt_share(fmin(reuses, locality->spatial), reuses).text);
    if (locality->fetched_lines > 0)
        fprintf(stream,
                "  Of each line that a 32 KiB cache fetches, %s is used before it leaves.\n",
                mt_used_figure(locality).text);
}

static size_t bins_in_use(const double *bins, size_t count)
{
    while (count && bins[count - 1] <= 0)
        count--;
    return count;
}

void mt_print_reuse_histogram(FILE *stream, const struct mt_locality *locality)
{
    struct mt_grid grid = {0};
    double total = locality->accesses;
    MT_GRID_ROW(&grid, ">distance in lines", ">hits in", ">accesses", "", ">miss ratio there");
    for (size_t k = 0; k < bins_in_use(locality->reuse, MT_REUSE_BINS); k++) {
        uint64_t end = UINT64_C(1) << k;
        double bytes = (double)end * MT_LINE_BYTES;
        MT_GRID_ROW(&grid,
                    k < 2 ? mt_figure("%zu", k).text
                          : mt_figure("%" PRIu64 "-%" PRIu64, end / 2, end - 1).text,
                    mt_bytes(bytes).text, mt_share(locality->reuse[k], total).text,
                    mt_bar(locality->reuse[k] / total, BAR_WIDTH).text,
                    mt_share(mt_locality_misses(locality, bytes), total).text);
    }
    MT_GRID_ROW(&grid, "first or farther", "", mt_share(locality->beyond, total).text,
                mt_bar(locality->beyond / total, BAR_WIDTH).text);
    mt_grid_print(&grid, stream);
}

void mt_print_time_histogram(FILE *stream, const struct mt_locality *locality)
{
    struct mt_grid grid = {0};
    MT_GRID_ROW(&grid, ">accesses since last use", ">accesses", "");
    for (size_t k = 0; k < bins_in_use(locality->time, MT_TIME_BINS); k++)
        MT_GRID_ROW(&grid, mt_figure("under %s", mt_count(ldexp(4, 2 * (int)k)).text).text,
                    mt_share(locality->time[k], locality->accesses).text,
                    mt_bar(locality->time[k] / locality->accesses, BAR_WIDTH).text);
    mt_grid_print(&grid, stream);
}

void mt_locality_titles(struct mt_grid *grid, const struct mt_caches *caches)
{
    MT_CELLS(grid, ">accesses");
    for (size_t i = 0; i < caches->count; i++)
        MT_CELLS(grid, mt_figure(">L%" PRIu64 " miss ", caches->levels[i].level).text);
    MT_CELLS(grid, ">used");
}

void mt_locality_cells(struct mt_grid *grid, const struct mt_locality *locality,
                       const struct mt_caches *caches, bool sampled)
{
    MT_CELLS(grid, !sampled                 ? ""
                   : locality->accesses > 0 ? mt_count(locality->accesses).text
                                            : "-");
    for (size_t i = 0; i < caches->count; i++)
        MT_CELLS(grid,
                 sampled ? mt_miss_figure(locality, (double)caches->levels[i].bytes).text : "");
    MT_CELLS(grid, sampled ? mt_used_figure(locality).text : "");
}
