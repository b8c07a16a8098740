#include "tools/analyze/results.h"

#include "tools/cli/cli.h"
#include "tools/cli/quote.h"

#include <inttypes.h>
#include <math.h>

static void set(json_t *row, const char *key, json_t *value)
{
    if (json_object_set_new(row, key, value) != 0)
        mt_checked(NULL);
}

static void set_real(json_t *row, const char *key, double value)
{
    set(row, key, mt_json_real(value));
}

static void set_count(json_t *row, const char *key, uint64_t value)
{
    set(row, key, json_integer((json_int_t)value));
}

static void set_address(json_t *row, const char *key, uint64_t address)
{
    set(row, key, json_sprintf("0x%" PRIx64, address));
}

static json_t *add_row(json_t *list)
{
    json_t *row = json_object();
    return mt_checked(json_array_append_new(list, row) == 0 ? row : NULL);
}

/* NAN, and so null, where there is nothing to divide by. */
static double share(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static void set_footprint(json_t *row, const struct mt_footprint *footprint, double accesses,
                          double constants, double scale)
{
    const double *parts = footprint->parts;
    set_real(row, "accesses", (accesses + constants) * scale);
    set_real(row, "constant", constants * scale);
    set_real(row, "constant_share", share(constants, accesses + constants));
    set_real(row, "footprint", footprint->all * scale);
    set_real(row, "strided", parts[MT_STRIDED_PART] * scale);
    set_real(row, "indirect", parts[MT_INDIRECT_PART] * scale);
    set_real(row, "unknown", parts[MT_UNKNOWN_PART] * scale);
    set_real(row, "indirect_share", share(parts[MT_INDIRECT_PART], footprint->all));
    set_real(row, "growth", share(footprint->all, accesses));
    set_real(row, "strided_growth", share(parts[MT_STRIDED_PART], accesses));
    set_real(row, "indirect_growth", share(parts[MT_INDIRECT_PART], accesses));
    set_real(row, "growth_per_load", share(footprint->all, accesses + constants));
    set_real(row, "indirect_growth_per_load", share(parts[MT_INDIRECT_PART], accesses + constants));
    set(row, "estimated", json_boolean(footprint->estimated));
}

static json_t *spans(const struct mt_analysis *analysis)
{
    json_t *list = json_array();
    for (unsigned k = MT_FIRST_LEVEL; k < MT_TREE_LEVELS; k++) {
        const struct mt_span_level *level = &analysis->tree.levels[k];
        if (!level->nodes)
            continue;
        double multiplier = mt_analysis_multiplier(analysis, k);
        json_t *row = add_row(list);
        set_count(row, "level", k);
        set_count(row, "nodes", level->nodes);
        set_count(row, "whole_samples", level->whole);
        set_real(row, "multiplier", multiplier);
        set_footprint(row, &level->footprint, (double)level->accesses, (double)level->constants,
                      multiplier / (double)level->nodes);
    }
    return list;
}

static json_t *set_group(json_t *row, const struct mt_group *group)
{
    set_footprint(row, &group->footprint, (double)group->accesses, (double)group->constants, 1);
    set_real(row, "reused", share((double)group->reuses, (double)group->accesses));
    set_real(row, "reuse_distance", share(group->distances, (double)group->reuses));
    set_real(row, "reuse_interval", share(group->intervals, (double)group->reuses));
    return row;
}

static json_t *groups(const struct mt_groups *groups, bool are_cpus)
{
    json_t *list = json_array();
    for (size_t i = 0; i < groups->count; i++) {
        json_t *row = add_row(list);
        if (are_cpus)
            set_count(row, "cpu", groups->items[i].key);
        else
            set(row, "name", mt_json_text(groups->items[i].name));
        set_group(row, &groups->items[i]);
    }
    return list;
}

static json_t *ranges(const struct mt_analysis *analysis)
{
    json_t *list = json_array();
    for (size_t i = 0; i < analysis->range_count; i++) {
        const struct mt_range_summary *summary = &analysis->ranges[i];
        json_t *row = add_row(list);
        set_count(row, "depth", summary->range.depth);
        set_address(row, "first", summary->range.first);
        set_address(row, "last", summary->range.last);
        set_real(row, "bytes", (double)(summary->range.last - summary->range.first) + 1);
        set_real(row, "share",
                 share((double)summary->group.accesses, (double)analysis->total.accesses));
        set(row, "function", mt_json_text(summary->function));
        set(row, "object", mt_json_text(summary->object));
        set_group(row, &summary->group);
    }
    return list;
}

static json_t *instructions(const struct mt_study *study)
{
    const struct mt_trace *trace = &study->trace;
    json_t *list = json_array();
    for (size_t i = 0; i < trace->sites.count; i++) {
        const struct mt_trace_site *site = mt_trace_site(trace, i);
        if (!site->accesses || site->pattern == MT_PATTERN_CONSTANT)
            continue;
        const struct mt_frame *frame =
            &mt_view_place(study->view, site->module, site->offset)->frame;
        json_t *row = add_row(list);
        set_address(row, "offset", site->offset);
        set(row, "function",
            mt_json_text(site->function ? mt_texts_get(&trace->functions, site->function) : NULL));
        set(row, "file", mt_json_text(frame->file));
        set(row, "line", frame->file ? json_integer(frame->line) : json_null());
        set_count(row, "accesses", site->accesses);
        set(row, "pattern", json_string(mt_pattern_name(site->pattern)));
        set(row, "stride", site->stride ? json_integer(site->stride) : json_null());
    }
    return list;
}

static json_t *pairs(const struct mt_neighbourhood *neighbourhood, bool are_blocks)
{
    json_t *list = json_array();
    for (size_t i = 0; i < neighbourhood->count; i++) {
        const struct mt_neighbours *pair = &neighbourhood->pairs[i];
        json_t *row = add_row(list);
        if (are_blocks) {
            set_address(row, "first", pair->first.address);
            set_address(row, "second", pair->second.address);
        }
        set(row, "first_object", mt_json_text(pair->first.object));
        set(row, "second_object", mt_json_text(pair->second.object));
        set_count(row, "accesses", pair->affinity.accesses);
        set_real(row, "anticipation", pair->affinity.anticipation);
        set_real(row, "gap", pair->affinity.gap);
        set_real(row, "density", pair->affinity.density);
        set_real(row, "score", pair->score);
    }
    return list;
}

static json_t *affinity(const struct mt_analysis *analysis)
{
    json_t *row = json_object();
    set_real(row, "block_bytes", ldexp(1, analysis->options.affinity_bits));
    set_real(row, "block_share", analysis->block_pairs.share);
    set(row, "objects", pairs(&analysis->object_pairs, false));
    set(row, "blocks", pairs(&analysis->block_pairs, true));
    return row;
}

static json_t *classes(const struct mt_study *study)
{
    json_t *row = json_object();
    set_count(row, "confirmed", study->verdicts[MT_VERDICT_CONFIRMED]);
    set_count(row, "contradicted", study->verdicts[MT_VERDICT_CONTRADICTED]);
    set_count(row, "learnt", study->verdicts[MT_VERDICT_LEARNT]);
    set_count(row, "untested", study->verdicts[MT_VERDICT_UNTESTED]);
    set(row, "corrected", json_boolean(study->corrected));
    return row;
}

json_t *mt_analysis_results(const struct mt_analysis *analysis)
{
    const struct mt_trace *trace = &analysis->study->trace;
    json_t *results = json_object();
    set_count(results, "format", 1);
    set(results, "trace", mt_json_text(trace->path));
    set_count(results, "recorded", trace->accesses);
    set_count(results, "samples", trace->samples);
    set_count(results, "threads", trace->threads);
    set_real(results, "sample_ratio", analysis->ratio ? analysis->ratio : NAN);
    set_real(results, "unit_bytes", ldexp(1, (int)analysis->options.drop_bits));
    set(results, "reuse_cut", json_boolean(analysis->reuse_cut));
    set(results, "classes", classes(analysis->study));
    set(results, "all", set_group(json_object(), &analysis->total));
    set(results, "windows", spans(analysis));
    set(results, "functions", groups(&analysis->functions, false));
    set(results, "objects", groups(&analysis->objects, false));
    set(results, "cpus", groups(&analysis->cpus, true));
    set(results, "ranges", ranges(analysis));
    if (analysis->options.affinity_bits >= 0)
        set(results, "affinity", affinity(analysis));
    set(results, "instructions", instructions(analysis->study));
    return results;
}
