#include "tools/html/top_lines.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/report/values.h"
#include "tools/view/sampled.h"

#include <stdlib.h>

enum { LINES_EACH = 20 };

/* What one spot adds to one row of the page. */
struct part {
    json_t *owner;
    struct mt_spot spot;
    uint64_t samples;
    struct mt_locality memory;
    double weight; /* its shares of the job's time and of its misses, added */
};

struct parts {
    const struct mt_summary *summary;
    json_t *functions, *objects, *regions;
    struct mt_table table;
};

static void add_to(struct parts *parts, json_t *rows, const struct mt_entry *entry,
                   struct part term)
{
    term.owner = entry ? json_array_get(rows, entry->index) : NULL;
    if (!term.owner)
        return;
    struct part *sum = mt_checked(mt_table_get(&parts->table, &term));
    sum->samples += term.samples;
    mt_locality_add(&sum->memory, &term.memory);
    sum->weight += term.weight;
}

static void add(struct parts *parts, const struct mt_place *place, mt_text object, mt_text context,
                struct part term)
{
    const struct mt_view *view = parts->summary->view;
    term.spot = mt_spot_of(place);
    add_to(parts, parts->functions, place->function_entry, term);
    add_to(parts, parts->objects, mt_view_object(view, object), term);
    size_t count;
    struct mt_entry *const *regions = mt_view_regions(view, context, &count);
    for (size_t i = 0; i < count; i++)
        add_to(parts, parts->regions, regions[i], term);
}

static void sum_parts(struct parts *parts)
{
    struct mt_view *view = parts->summary->view;
    const struct mt_caches *caches = &parts->summary->caches;
    double all_misses =
        1 + mt_locality_misses(&view->total.memory, (double)caches->levels[0].bytes);
    MT_EACH_ROW(row, view->profile, pc)
        add(parts, mt_sampled_place(view, row->module, row->offset), 0, row->context,
            (struct part){.samples = row->samples,
                          .weight = (double)row->samples / (double)MT_MAX(view->total.samples, 1)});
    MT_EACH_ROW(row, view->profile, memory) {
        /* Accesses that never miss only break ties. */
        double misses = mt_locality_misses(&row->locality, (double)caches->levels[0].bytes);
        struct part term = {.memory = row->locality,
                            .weight = (misses + 1e-6 * row->locality.accesses) / all_misses};
        add(parts, mt_view_place(view, row->module, row->offset), row->object, row->context, term);
    }
}

static int by_weight(const void *left, const void *right)
{
    return MT_COMPARE(((const struct part *)right)->weight, ((const struct part *)left)->weight);
}

static json_t *part_json(const struct part *part, const struct mt_caches *caches)
{
    json_t *misses = json_array();
    for (size_t i = 0; i < caches->count; i++)
        json_array_append_new(misses, mt_json_real(mt_locality_misses(
                                          &part->memory, (double)caches->levels[i].bytes)));
    return MT_JSON_ADD(mt_json_add_spot(json_object(), &part->spot), "samples",
                       mt_json_count(part->samples), "accesses",
                       mt_json_real(part->memory.accesses), "misses", misses, "too_short",
                       json_boolean(mt_locality_accesses(&part->memory).too_short));
}

void mt_add_top_lines(json_t *data, const struct mt_summary *summary)
{
    struct parts parts = {summary, json_object_get(data, "functions"),
                          json_object_get(data, "objects"), json_object_get(data, "regions"),
                          MT_TABLE_OF(struct part, samples, 0)};
    sum_parts(&parts);
    MT_LIST(struct part) sorted;
    MT_LIST_FROM(sorted, &parts.table, by_weight);
    for (const struct part *part = sorted.items; part < sorted.items + sorted.count; part++) {
        if (!json_object_get(part->owner, "top_lines"))
            MT_JSON_ADD(part->owner, "top_lines", json_array());
        json_t *lines = json_object_get(part->owner, "top_lines");
        if (json_array_size(lines) < LINES_EACH)
            json_array_append_new(lines, part_json(part, &summary->caches));
    }
    free(sorted.items);
}
