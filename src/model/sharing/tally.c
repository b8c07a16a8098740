#include "model/sharing/tally.h"

enum { MOST_ROWS = 65536 };

static struct mt_tally empty_tally(uint32_t limit)
{
    return (struct mt_tally){.exposures = MT_TABLE_OF(struct mt_exposure, in_stretches, limit),
                             .clashes = MT_TABLE_OF(struct mt_clashes, observed, limit),
                             .probes = MT_TABLE_OF(struct mt_fate_count, count, limit),
                             .distances = MT_TABLE_OF(struct mt_fate_count, count, limit)};
}

void mt_tally_clear(struct mt_tally *tally)
{
    if (!tally->exposures.row_size)
        *tally = empty_tally(MOST_ROWS);
    mt_table_clear(&tally->exposures);
    mt_table_clear(&tally->clashes);
    mt_table_clear(&tally->probes);
    mt_table_clear(&tally->distances);
    tally->accesses = tally->merged_windows = tally->dropped = 0;
    tally->busy_ns = tally->traced_ns = 0;
}

/* In every table, the values that follow the key are doubles. */
static void add_row(struct mt_tally *tally, struct mt_table *table, const void *row)
{
    double *sums = mt_table_get(table, row);
    tally->dropped += !sums;
    for (size_t i = table->key_size / sizeof *sums; sums && i < table->row_size / sizeof *sums; i++)
        sums[i] += ((const double *)row)[i];
}

void mt_tally_exposure(struct mt_tally *tally, const struct mt_exposure *exposure)
{
    add_row(tally, &tally->exposures, exposure);
}

void mt_tally_clashes(struct mt_tally *tally, const struct mt_clashes *clashes)
{
    add_row(tally, &tally->clashes, clashes);
}

void mt_tally_probe(struct mt_tally *tally, const struct mt_fate_count *probe)
{
    add_row(tally, &tally->probes, probe);
}

void mt_tally_distance(struct mt_tally *tally, const struct mt_fate_count *distance)
{
    add_row(tally, &tally->distances, distance);
}

struct mt_tally mt_tally_empty_sum(void)
{
    return empty_tally(0);
}

static void add_table(struct mt_tally *sum, struct mt_table *table, const struct mt_table *term)
{
    for (size_t i = 0; i < term->count; i++)
        add_row(sum, table, mt_table_at(term, i));
}

void mt_tally_add(struct mt_tally *sum, const struct mt_tally *term)
{
    add_table(sum, &sum->exposures, &term->exposures);
    add_table(sum, &sum->clashes, &term->clashes);
    add_table(sum, &sum->probes, &term->probes);
    add_table(sum, &sum->distances, &term->distances);
    sum->accesses += term->accesses;
    sum->merged_windows += term->merged_windows;
    sum->busy_ns += term->busy_ns;
    sum->traced_ns += term->traced_ns;
    sum->dropped += term->dropped;
}

void mt_tally_free(struct mt_tally *sum)
{
    mt_table_free(&sum->exposures);
    mt_table_free(&sum->clashes);
    mt_table_free(&sum->probes);
    mt_table_free(&sum->distances);
}
