#include "output/text/reuse_profile.h"

#include "base/printable.h"
#include "base/sort.h"
#include "output/text/figures.h"
#include "output/text/locality_text.h"
#include "output/text/shared_caches_text.h"
#include "profile/title.h"

enum { ROWS_SHOWN = 25 };

/* A function or a region. */
struct sum {
    mt_text name;
    uint64_t samples;
    struct mt_locality memory;
};

struct sums {
    struct mt_texts names;
    struct mt_table rows;
};

static void add(struct sums *sums, const char *name, uint64_t samples,
                const struct mt_locality *memory)
{
    struct sum *sum = mt_table_get(&sums->rows, &(mt_text){mt_texts_add(&sums->names, name)});
    if (!sum)
        return;
    sum->samples += samples;
    if (memory)
        mt_locality_add(&sum->memory, memory);
}

static void add_module(struct sums *sums, const struct mt_profile *profile, mt_text module,
                       const struct mt_namer *namer)
{
    MT_EACH_ROW(row, profile, pc)
        if (row->module == module)
            add(sums, namer->name(namer->state, module, row->offset), row->samples, NULL);
    MT_EACH_ROW(row, profile, memory)
        if (row->module == module)
            add(sums, namer->name(namer->state, module, row->offset), 0, &row->locality);
}

static void sum_functions(struct sums *sums, const struct mt_profile *profile,
                          const struct mt_namer *namer)
{
    add_module(sums, profile, 0, namer);
    MT_EACH_ROW(row, profile, module)
        if (row->module)
            add_module(sums, profile, row->module, namer);
}

static void sum_regions(struct sums *sums, const struct mt_profile *profile)
{
    struct mt_table contexts = MT_TABLE_OF(struct sum, samples, 0);
    struct sum *sum;
    MT_EACH_ROW(row, profile, pc)
        if (row->context && (sum = mt_table_get(&contexts, &row->context)))
            sum->samples += row->samples;
    MT_EACH_ROW(row, profile, memory)
        if (row->context && (sum = mt_table_get(&contexts, &row->context)))
            mt_locality_add(&sum->memory, &row->locality);
    MT_EACH_ROW(row, profile, context)
        if ((sum = mt_table_find(&contexts, &row->context)))
            add(sums, mt_profile_string(profile, row->region), sum->samples, &sum->memory);
    mt_table_free(&contexts);
}

static int by_cost(const void *left, const void *right)
{
    const struct sum *a = left, *b = right;
    int order = MT_COMPARE(b->samples, a->samples);
    return order ? order : MT_COMPARE(b->memory.accesses, a->memory.accesses);
}

/* Prints the largest sums, and releases them all. */
static void print_sums(FILE *stream, struct sums *sums, const char *kind, const struct sum *total,
                       const struct mt_caches *caches)
{
    size_t count = sums->rows.count;
    struct mt_grid grid = {0};
    mt_sort(sums->rows.rows, count, sizeof(struct sum), by_cost);
    if (count)
        fprintf(stream, "\nBy %s (%zu of %zu)\n", kind, MT_MIN(count, (size_t)ROWS_SHOWN), count);
    MT_CELLS(&grid, ">time");
    mt_locality_titles(&grid, caches);
    MT_GRID_ROW(&grid, kind);
    for (size_t i = 0; i < count && i < ROWS_SHOWN; i++) {
        const struct sum *sum = mt_table_at(&sums->rows, i);
        MT_CELLS(&grid, mt_share((double)sum->samples, (double)total->samples).text);
        mt_locality_cells(&grid, &sum->memory, caches, total->memory.accesses > 0);
        MT_GRID_ROW(&grid, mt_texts_get(&sums->names, sum->name));
    }
    mt_grid_print(&grid, stream);
    mt_table_free(&sums->rows);
    mt_texts_free(&sums->names);
}

static void print_locality(FILE *stream, const struct mt_locality *memory,
                           const struct mt_caches *caches)
{
    fputs("\nMiss ratios\n", stream);
    mt_print_miss_ratios(stream, memory, caches);
    fputs("\nAccesses\n", stream);
    mt_print_access_kinds(stream, memory);
    fputs("\nReuse distance: the other 64-byte lines touched between two uses of a line\n", stream);
    mt_print_reuse_histogram(stream, memory);
    fputs("\nTime distance\n", stream);
    mt_print_time_histogram(stream, memory);
}

void mt_print_reuse_profile(FILE *stream, const struct mt_profile *profile,
                            const struct mt_namer *namer)
{
    const struct mt_job_row *job = mt_profile_job(profile);
    const char *id = MT_PRINTABLE(mt_profile_string(profile, job->id));
    struct mt_caches caches = mt_profile_caches(profile);
    struct sum total = {0};
    MT_EACH_ROW(row, profile, pc)
        total.samples += row->samples;
    MT_EACH_ROW(row, profile, memory)
        mt_locality_add(&total.memory, &row->locality);

    fprintf(stream, "Memory locality of job %s, on %s: %s\n", id, mt_plural(job->size, "rank").text,
            MT_PRINTABLE(mt_profile_title(profile, (char[MT_TITLE_SIZE]){0})));
    mt_print_sampling(stream, profile);
    mt_print_notes(stream, profile);
    if (total.memory.accesses > 0)
        print_locality(stream, &total.memory, &caches);
    else
        fputs("  No access was recorded, so there is no locality to show.\n", stream);
    if (mt_has_shared_caches(profile)) {
        fputs("\nShared caches\n", stream);
        mt_print_shared_caches(stream, profile);
    }

    struct sums sums = {.rows = MT_TABLE_OF(struct sum, samples, 0)};
    sum_functions(&sums, profile, namer);
    print_sums(stream, &sums, "function", &total, &caches);
    sum_regions(&sums, profile);
    print_sums(stream, &sums, "region", &total, &caches);
    if (total.memory.accesses > 0)
        fputs(MT_LOCALITY_LEGEND, stream);
    fprintf(stream,
            "\nFor findings, source lines and arrays:\n  memtrace report memtrace.%s.data\n", id);
}
