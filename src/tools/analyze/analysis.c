#include "tools/analyze/analysis.h"

#include "base/sort.h"
#include "tools/analyze/selection.h"
#include "tools/cli/cli.h"
#include "tools/trace/meter.h"

#include <stdlib.h>
#include <string.h>

enum { BY_FUNCTION, BY_OBJECT };

/* The accesses to a range by one function, or to one object. */
struct share {
    uint64_t range, kind;
    const char *name;
    uint64_t accesses;
};

struct pass {
    struct mt_analysis *analysis;
    const char **object_names;
    struct mt_meter meter;
    struct mt_table shares;
};

static void add_heat(const struct mt_access *access, void *heat)
{
    if (access->site->pattern != MT_PATTERN_CONSTANT)
        mt_heat_add(heat, access->address);
}

static void find_ranges(struct mt_analysis *analysis, struct mt_selection *selection)
{
    struct mt_heat heat;
    mt_heat_init(&heat);
    mt_selection_scan(selection, "Finding hot addresses", add_heat, &heat);
    struct mt_hot_range *ranges =
        mt_zoom(&heat, analysis->options.narrowest, &analysis->range_count);
    analysis->ranges = mt_allocate(analysis->range_count, sizeof *analysis->ranges);
    for (size_t i = 0; i < analysis->range_count; i++)
        analysis->ranges[i].range = ranges[i];
    free(ranges);
}

static void count(struct mt_group *group, const struct mt_trace_site *site, uint64_t unit,
                  struct mt_reading reading)
{
    group->constants += site->implied + (uint64_t)(site->pattern == MT_PATTERN_CONSTANT);
    if (site->pattern == MT_PATTERN_CONSTANT)
        return;
    group->accesses++;
    group->addresses.limit = MT_EXACT_GROUP_FOOTPRINT;
    mt_address_set_add(&group->addresses, unit, site->pattern);
    if (reading.reused) {
        group->reuses++;
        group->distances += reading.distance;
        group->intervals += (double)reading.interval;
    }
}

static struct mt_group *group_for(struct mt_groups *groups, uint64_t key, const char *name)
{
    struct mt_group *group = mt_checked(mt_table_get(&groups->table, &key));
    group->name = name;
    return group;
}

static void add_share(struct pass *pass, size_t range, int kind, const char *name)
{
    struct share key = {range, (uint64_t)kind, .name = name};
    ((struct share *)mt_checked(mt_table_get(&pass->shares, &key)))->accesses++;
}

static void measure(const struct mt_access *access, void *context)
{
    struct pass *pass = context;
    struct mt_analysis *analysis = pass->analysis;
    const struct mt_trace_site *site = access->site;
    const char *function =
        site->function ? mt_texts_get(&analysis->study->trace.functions, site->function) : NULL;
    const char *object = pass->object_names[access->object];
    uint64_t unit = access->address >> analysis->options.drop_bits;
    bool constant = site->pattern == MT_PATTERN_CONSTANT;
    struct mt_reading reading = {0};

    if (access->opens_thread)
        mt_tree_end_thread(&analysis->tree);
    else if (access->opens_sample)
        mt_tree_end_sample(&analysis->tree);
    mt_tree_add_constants(&analysis->tree, site->implied + (uint64_t)constant);
    if (!constant) {
        mt_tree_add(&analysis->tree, unit, site->pattern);
        reading = mt_meter_read(&pass->meter, access);
    }

    count(&analysis->total, site, unit, reading);
    count(group_for(&analysis->functions, site->function, function), site, unit, reading);
    count(group_for(&analysis->cpus, (uint64_t)access->cpu, NULL), site, unit, reading);
    if (object)
        count(group_for(&analysis->objects, (uintptr_t)object, object), site, unit, reading);
    for (size_t i = 0; !constant && i < analysis->range_count; i++) {
        struct mt_range_summary *summary = &analysis->ranges[i];
        if (access->address < summary->range.first || access->address > summary->range.last)
            continue;
        count(&summary->group, site, access->address >> MT_LINE_BITS, reading);
        add_share(pass, i, BY_FUNCTION, function);
        add_share(pass, i, BY_OBJECT, object);
    }
}

static void close_group(struct mt_group *group)
{
    group->footprint = mt_address_set_measure(&group->addresses);
    mt_address_set_free(&group->addresses);
}

static int most_accesses_first(const void *left, const void *right)
{
    const struct mt_group *a = left, *b = right;
    int order = MT_COMPARE(b->accesses, a->accesses);
    order = order ? order : strcmp(a->name ? a->name : "", b->name ? b->name : "");
    return order ? order : MT_COMPARE(a->key, b->key);
}

static void close_groups(struct mt_groups *groups)
{
    groups->items = (struct mt_group *)groups->table.rows;
    groups->count = groups->table.count;
    for (size_t i = 0; i < groups->count; i++)
        close_group(&groups->items[i]);
    mt_sort(groups->items, groups->count, sizeof *groups->items, most_accesses_first);
}

static void close_ranges(struct mt_analysis *analysis, const struct mt_table *shares)
{
    uint64_t(*most)[2] = mt_allocate(analysis->range_count, sizeof *most);
    for (size_t i = 0; i < shares->count; i++) {
        const struct share *share = mt_table_at(shares, i);
        struct mt_range_summary *summary = &analysis->ranges[share->range];
        if (share->accesses <= most[share->range][share->kind])
            continue;
        most[share->range][share->kind] = share->accesses;
        *(share->kind == BY_FUNCTION ? &summary->function : &summary->object) = share->name;
    }
    free(most);
    for (size_t i = 0; i < analysis->range_count; i++)
        close_group(&analysis->ranges[i].group);
}

static void measure_all(struct mt_analysis *analysis, struct mt_selection *selection)
{
    size_t objects = mt_trace_object_count(&analysis->study->trace);
    struct pass pass = {analysis, mt_allocate(objects + 1, sizeof(const char *)),
                        .shares = MT_TABLE_OF(struct share, accesses, 0)};
    for (uint32_t object = 1; object <= objects; object++)
        pass.object_names[object] = mt_study_object_name(analysis->study, object);
    mt_selection_scan(selection, "Measuring footprints", measure, &pass);
    mt_tree_end_thread(&analysis->tree);
    close_group(&analysis->total);
    close_groups(&analysis->functions);
    close_groups(&analysis->objects);
    close_groups(&analysis->cpus);
    close_ranges(analysis, &pass.shares);
    if (analysis->options.affinity_bits >= 0) {
        analysis->block_pairs =
            mt_find_neighbours(selection, pass.object_names, analysis->options.affinity_bits);
        if (objects)
            analysis->object_pairs = mt_find_neighbours(selection, pass.object_names, -1);
    }
    analysis->reuse_cut = pass.meter.overflowed;
    mt_meter_free(&pass.meter);
    mt_table_free(&pass.shares);
    free(pass.object_names);
}

void mt_analyze(struct mt_analysis *analysis, struct mt_study *study,
                const struct mt_analysis_options *options)
{
    const struct mt_groups empty = {.table = MT_TABLE_OF(struct mt_group, name, 0)};
    *analysis = (struct mt_analysis){study,
                                     *options,
                                     mt_trace_ratio(&study->trace, options->period),
                                     .functions = empty,
                                     .objects = empty,
                                     .cpus = empty};
    struct mt_selection selection;
    mt_selection_open(&selection, study, options);
    find_ranges(analysis, &selection);
    measure_all(analysis, &selection);
    mt_selection_close(&selection);
}

void mt_analysis_free(struct mt_analysis *analysis)
{
    mt_table_free(&analysis->functions.table);
    mt_table_free(&analysis->objects.table);
    mt_table_free(&analysis->cpus.table);
    free(analysis->ranges);
    free(analysis->object_pairs.pairs);
    free(analysis->block_pairs.pairs);
}

double mt_analysis_multiplier(const struct mt_analysis *analysis, unsigned level)
{
    return analysis->ratio && level >= mt_tree_sample_level(&analysis->tree) ? analysis->ratio : 1;
}
