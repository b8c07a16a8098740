#include "bfdprof/annotate/weight.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/cli/quote.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ACCESSES_WIDTH = 9, MISSES_WIDTH = 13, PATTERN_WIDTH = 8, RULE_WIDTH = 26 };

void mt_weight_add(struct mt_weight *sum, const struct mt_weight *term)
{
    sum->hits += term->hits;
    if (term->memory && !sum->memory)
        sum->memory = mt_allocate(1, sizeof *sum->memory);
    if (term->memory)
        mt_locality_add(sum->memory, term->memory);
}

void mt_put_locality_titles(FILE *out, const struct mt_columns *columns)
{
    if (!columns->cache_count)
        return;
    fprintf(out, " %*s", ACCESSES_WIDTH, "accesses");
    for (size_t i = 0; i < columns->cache_count; i++) {
        uint64_t kib = columns->cache_bytes[i] >> 10;
        char title[40];
        snprintf(title, sizeof title, "miss%%@%" PRIu64 "%c", kib % 1024 ? kib : kib >> 10,
                 kib % 1024 ? 'K' : 'M');
        fprintf(out, " %*s", MISSES_WIDTH, title);
    }
    fprintf(out, " %-*s", PATTERN_WIDTH, "pattern");
}

static void put_misses(FILE *out, const struct mt_locality *memory, uint64_t cache_bytes)
{
    char text[64] = "";
    if (memory) {
        struct mt_estimate ratio = mt_locality_miss_ratio(memory, (double)cache_bytes);
        double margin = fmax(ratio.high - ratio.value, ratio.value - ratio.low);
        if (ratio.too_short)
            snprintf(text, sizeof text, "%.0f?", 100 * ratio.value);
        else if (margin > 0)
            snprintf(text, sizeof text, "%.1f+-%.1f", 100 * ratio.value, 100 * margin);
        else
            snprintf(text, sizeof text, "%.1f", 100 * ratio.value);
    }
    fprintf(out, " %*s", MISSES_WIDTH, text);
}

void mt_put_locality(FILE *out, const struct mt_columns *columns, const struct mt_weight *weight)
{
    if (!columns->cache_count)
        return;
    const struct mt_locality *memory =
        weight && mt_weight_accesses(weight) > 0 ? weight->memory : NULL;
    char accesses[32] = "";
    if (memory)
        snprintf(accesses, sizeof accesses, "%.1e%s", memory->accesses,
                 mt_locality_accesses(memory).too_short ? "?" : "");
    fprintf(out, " %*s", ACCESSES_WIDTH, accesses);
    for (size_t i = 0; i < columns->cache_count; i++)
        put_misses(out, memory, columns->cache_bytes[i]);
    enum mt_pattern pattern = memory ? mt_locality_pattern(memory) : MT_PATTERNS;
    fprintf(out, " %-*s", PATTERN_WIDTH, pattern == MT_PATTERNS ? "" : mt_pattern_name(pattern));
}

void mt_put_margin_titles(FILE *out, const struct mt_columns *columns)
{
    fputs("  tics ", out);
    mt_put_locality_titles(out, columns);
    fputs("| source\n", out);
}

void mt_put_margin(FILE *out, const struct mt_columns *columns, const struct mt_weight *weight)
{
    if (weight && weight->hits)
        fprintf(out, "%7" PRIu64, weight->hits);
    else
        fputs("       ", out);
    mt_put_locality(out, columns, weight);
    fputc('|', out);
}

void mt_put_section(FILE *out, const char *title, const char *subject)
{
    static const char rule[] = "########################################";
    int width = *subject ? RULE_WIDTH : MT_MAX(RULE_WIDTH, (int)strlen(title));
    fprintf(out, "\n%.*s\n%s", width, rule, title);
    mt_put_text(out, subject);
    fprintf(out, "\n%.*s\n", width, rule);
}

void mt_sums_add(struct mt_table *sums, const void *owner, uint64_t at, const char *name,
                 const struct mt_weight *weight)
{
    struct mt_sum *sum = mt_checked(mt_table_get(sums, &(struct mt_sum){.owner = owner, .at = at}));
    sum->name = name;
    mt_weight_add(&sum->weight, weight);
}

void mt_sums_free(struct mt_table *sums)
{
    for (size_t i = 0; i < sums->count; i++)
        free(((struct mt_sum *)mt_table_at(sums, i))->weight.memory);
    mt_table_free(sums);
}

static int by_key(const void *left, const void *right)
{
    const struct mt_sum *a = left, *b = right;
    int order = MT_COMPARE((uintptr_t)a->owner, (uintptr_t)b->owner);
    return order ? order : MT_COMPARE(a->at, b->at);
}

static int by_weight(const void *left, const void *right)
{
    const struct mt_sum *a = left, *b = right;
    int order = MT_COMPARE(b->weight.hits, a->weight.hits);
    if (!order)
        order = MT_COMPARE(mt_weight_accesses(&b->weight), mt_weight_accesses(&a->weight));
    return order ? order : strcmp(a->name, b->name);
}

static const struct mt_sum *sorted(struct mt_table *sums,
                                   int (*compare)(const void *, const void *))
{
    if (sums->count)
        qsort(sums->rows, sums->count, sums->row_size, compare);
    return (const struct mt_sum *)sums->rows;
}

const struct mt_sum *mt_sums_in_order(struct mt_table *sums)
{
    return sorted(sums, by_key);
}

size_t mt_sums_search(const struct mt_table *sums, const void *owner, uint64_t at)
{
    size_t low = 0, high = sums->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (by_key(mt_table_at(sums, middle), &(struct mt_sum){.owner = owner, .at = at}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void mt_put_ranking(FILE *out, const struct mt_columns *columns, struct mt_table *sums,
                    const char *title, const char *label, int width)
{
    const struct mt_sum *rows = sorted(sums, by_weight);
    mt_put_section(out, title, "");
    fprintf(out, "%*s", width, "tics");
    mt_put_locality_titles(out, columns);
    fprintf(out, "   %s\n--------------------------\n", label);
    for (size_t i = 0; i < sums->count; i++) {
        fprintf(out, "%*" PRIu64, width, rows[i].weight.hits);
        mt_put_locality(out, columns, &rows[i].weight);
        fputs("   ", out);
        mt_put_text(out, rows[i].name);
        fputc('\n', out);
    }
}
