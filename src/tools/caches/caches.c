#include "tools/caches/caches.h"

#include "base/sort.h"
#include "tools/caches/spec.h"
#include "tools/cli/cli.h"
#include "tools/loops/loops.h"
#include "tools/report/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A row is listed if its misses cost this share of all rows' misses. */
static const double LEAST_LISTED_SHARE = 0.01;

static struct mt_caches chosen;

void mt_caches_choose(const char *spec)
{
    char *problem = mt_caches_parse(spec, &chosen);
    if (problem)
        mt_fail_usage("--cache: %s", problem);
}

void mt_sum_caches(struct mt_summary *summary)
{
    const struct mt_machine *machine = &summary->loops->machine;
    if (chosen.count) {
        /* The job is taken to keep its threads per host, on neighbouring cores. */
        summary->caches = chosen;
        mt_caches_divide(&summary->caches, summary->loops->busy_cpus, 0);
        return;
    }
    size_t last = summary->caches.count - 1;
    bool measured = !machine->assumed && last + 2 == machine->level_count;
    mt_caches_divide(&summary->caches, mt_profile_last_cache_users(summary->profile),
                     measured ? machine->levels[last].usable_bytes : 0);
}

static double unhidden_misses(const struct mt_summary *summary, const struct mt_locality *memory,
                              size_t level)
{
    struct mt_miss_causes causes = mt_miss_causes(memory, &summary->caches, level);
    return fmax(causes.first_touch + causes.capacity + fmax(causes.conflict, 0) -
                    fmax(causes.prefetched, 0),
                0);
}

/* The time of the misses that no prefetcher hides, if none overlapped. It serves only for ranking.
 */
static double miss_cost(const struct mt_summary *summary, const struct mt_locality *memory)
{
    const struct mt_machine *machine = &summary->loops->machine;
    double seconds = summary->caches.chosen ? 0 : memory->real.tlb_misses * machine->tlb_miss_s;
    for (size_t i = 0, last = machine->level_count - 1; i < summary->caches.count; i++) {
        size_t next = i + 1 == summary->caches.count ? last : MT_MIN(i + 1, last);
        seconds +=
            unhidden_misses(summary, memory, i) *
            fmax(machine->levels[next].latency_s - machine->levels[MT_MIN(i, last)].latency_s, 0);
    }
    return seconds;
}

struct costly_entry {
    const struct mt_entry *entry;
    double cost;
};

static int by_cost(const void *left, const void *right)
{
    const struct costly_entry *a = left, *b = right;
    return a->cost != b->cost ? MT_COMPARE(b->cost, a->cost)
                              : MT_COMPARE(a->entry->index, b->entry->index);
}

static void add_row(struct mt_grid *grid, const struct mt_summary *summary,
                    const struct mt_locality *memory, const char *name)
{
    const char *doubt = mt_locality_accesses(memory).too_short ? "?" : " ";
    MT_CELLS(grid, mt_figure("%s%s", mt_count(memory->accesses).text, doubt).text);
    for (size_t i = 0; i < summary->caches.count; i++)
        MT_CELLS(grid, mt_share(unhidden_misses(summary, memory, i), memory->accesses).text);
    double conflicts = mt_miss_causes(memory, &summary->caches, 0).conflict;
    MT_GRID_ROW(grid, isnan(conflicts) ? "" : mt_share(conflicts, memory->accesses).text,
                summary->caches.chosen ? ""
                                       : mt_share(memory->real.tlb_misses, memory->accesses).text,
                name);
}

static void print_entries(const struct mt_page *page, const struct mt_summary *summary,
                          const struct mt_entries *entries, bool are_lines)
{
    struct costly_entry *rows = mt_allocate(entries->count, sizeof *rows);
    double least = LEAST_LISTED_SHARE * miss_cost(summary, &summary->view->total.memory);
    size_t count = 0;
    for (size_t i = 0; i < entries->count; i++) {
        rows[count] = (struct costly_entry){entries->items[i],
                                            miss_cost(summary, &entries->items[i]->cost.memory)};
        count += rows[count].cost > least;
    }
    qsort(rows, count, sizeof *rows, by_cost);
    size_t shown = mt_page_table(page,
                                 are_lines ? "Misses that no prefetcher hides, by source line"
                                           : "Misses that no prefetcher hides, by object",
                                 count);
    struct mt_grid grid = {0};
    MT_CELLS(&grid, ">accesses ");
    for (size_t i = 0; i < summary->caches.count; i++)
        MT_CELLS(&grid, mt_figure(">L%" PRIu64, summary->caches.levels[i].level).text);
    MT_GRID_ROW(&grid, ">L1 conflict", ">TLB", are_lines ? "source line" : "object");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_entry *entry = rows[i].entry;
        add_row(&grid, summary, &entry->cost.memory,
                are_lines ? mt_line_text(summary->view, entry->file, entry->line) : entry->name);
    }
    mt_grid_print(&grid, page->stream);
    free(rows);
}

void mt_print_costly_misses(const struct mt_page *page, const struct mt_summary *summary)
{
    if (!(summary->view->total.memory.real.with_tlb > 0))
        return;
    print_entries(page, summary, &summary->view->lines, true);
    print_entries(page, summary, &summary->view->objects, false);
}

json_t *mt_caches_json(const struct mt_summary *summary)
{
    const struct mt_caches *caches = &summary->caches;
    json_t *levels = json_array();
    for (size_t i = 0; i < caches->count; i++) {
        const struct mt_cache_row *cache = &caches->levels[i];
        const struct mt_cache_sets_row *sets =
            MT_PROFILE_FIND(summary->profile, cache_sets, .level = cache->level);
        // clang-format off
        json_array_append_new(levels, MT_JSON_OBJECT(
            "level", mt_json_count(cache->level),
            "bytes", mt_json_count(caches->whole_bytes[i]),
            "cpus", mt_json_count(cache->cpus),
            "assumed", json_boolean(caches->assumed),
            "ways", sets && !caches->chosen ? mt_json_count(sets->ways) : json_null(),
            "sharers", mt_json_count(caches->sharers[i]),
            "thread_bytes", mt_json_count(cache->bytes),
            "calibrated", json_boolean(caches->calibrated && i + 1 == caches->count)));
        // clang-format on
    }
    return levels;
}

json_t *mt_tlb_json(const struct mt_summary *summary)
{
    const struct mt_tlb_row *tlb = MT_ROWS(summary->profile, tlb);
    if (!MT_ROW_COUNT(summary->profile, tlb) || summary->caches.chosen)
        return json_null();
    return MT_JSON_OBJECT("entries", mt_json_count(tlb->entries), "assumed",
                          json_boolean(tlb->assumed), "transparent_huge_pages",
                          mt_json_text(mt_profile_string(summary->profile, tlb->huge_pages)));
}
