/* Use-reuse pairs, sharing and memory levels, summed over instructions. */
#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/summary/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int by_reuses(const void *left, const void *right)
{
    const struct mt_reuse_pair *a = left, *b = right;
    return MT_COMPARE(b->reuses, a->reuses);
}

static void sum_pairs(struct mt_summary *summary)
{
    struct mt_view *view = summary->view;
    struct mt_table sums = MT_TABLE_OF(struct mt_reuse_pair, reuses, 0);
    MT_EACH_ROW(row, view->profile, pair) {
        if (!(row->reuses > 0))
            continue;
        struct mt_reuse_pair key = {.use = mt_spot_at(view, row->use_module, row->use_offset),
                                    .reuse = mt_spot_at(view, row->reuse_module, row->reuse_offset),
                                    .object = mt_view_object(view, row->object)};
        struct mt_reuse_pair *sum = mt_checked(mt_table_get(&sums, &key));
        sum->reuses += row->reuses;
        sum->log2_distance += row->log2_distance;
        if (!sum->commonest || row->reuses > sum->commonest->reuses)
            sum->commonest = row;
    }
    MT_LIST_FROM(summary->pairs, &sums, by_reuses);
}

double mt_pair_distance_bytes(const struct mt_reuse_pair *pair)
{
    return MT_LINE_BYTES * exp2(pair->log2_distance / pair->reuses);
}

const char *mt_call_path_text(struct mt_view *view, mt_text path, int most)
{
    char *copy = mt_sprintf("%s", mt_profile_string(view->profile, path)), *rest = copy;
    const char *text = "";
    for (int depth = 0; rest && depth < most; depth++) {
        char *module;
        uint64_t offset = strtoull(strsep(&rest, "\n"), &module, 16);
        if (*module != ' ')
            break;
        struct mt_spot spot = mt_spot_at(view, mt_view_module(view, module + 1), offset - 1);
        if (mt_is_start_up(spot.function))
            break;
        text = mt_view_name(view, "%s%s%s", text, depth ? " < " : "", mt_spot_text(view, &spot));
    }
    free(copy);
    return text;
}

static int by_invalidations(const void *left, const void *right)
{
    const struct mt_sharing *a = left, *b = right;
    int order = MT_COMPARE(b->invalidations, a->invalidations);
    return order ? order : MT_COMPARE(b->observed, a->observed);
}

static void sum_sharing(struct mt_summary *summary)
{
    struct mt_view *view = summary->view;
    struct mt_table sums = MT_TABLE_OF(struct mt_sharing, observed, 0);
    MT_EACH_ROW(row, view->profile, sharing) {
        struct mt_sharing key = {.spot = mt_spot_at(view, row->module, row->offset),
                                 .object = mt_view_object(view, row->object),
                                 .is_false = row->is_false != 0};
        struct mt_sharing *sum = mt_checked(mt_table_get(&sums, &key));
        sum->observed += row->observed;
        sum->samples += row->samples;
        sum->invalidations += row->invalidations;
        if (row->writer_module && row->observed > sum->writer_observed) {
            sum->writer = mt_spot_at(view, row->writer_module, row->writer_offset);
            sum->writer_observed = row->observed;
        }
    }
    MT_LIST_FROM(summary->sharing, &sums, by_invalidations);
}

static int by_cycles(const void *left, const void *right)
{
    const struct mt_level *a = left, *b = right;
    int order = MT_COMPARE(b->cycles, a->cycles);
    return order ? order : MT_COMPARE(b->loads, a->loads);
}

static void sum_levels(struct mt_summary *summary)
{
    struct mt_table sums = MT_TABLE_OF(struct mt_level, loads, 0);
    MT_EACH_ROW(row, summary->profile, latency) {
        struct mt_level key = {.name = mt_profile_string(summary->profile, row->level),
                               .node = row->node};
        struct mt_level *sum = mt_checked(mt_table_get(&sums, &key));
        sum->loads += row->samples;
        sum->cycles += row->cycles;
        sum->stores += row->stores;
    }
    MT_LIST_FROM(summary->levels, &sums, by_cycles);
}

void mt_sum_memory(struct mt_summary *summary)
{
    sum_pairs(summary);
    sum_sharing(summary);
    sum_levels(summary);
}
