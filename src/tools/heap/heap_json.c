#include "tools/heap/heap_json.h"

#include "tools/report/values.h"

#include <math.h>

/* Estimates are given as whole numbers too. A damaged file may hold any value. */
static json_t *whole(double value)
{
    return mt_json_count((uint64_t)fmin(fmax(round(value), 0), 0x1p62));
}

static json_t *site_json(const struct mt_heap_site *site, const char *count_key)
{
    return MT_JSON_ADD(mt_json_add_spot(json_object(), &site->spot), "name",
                       mt_json_text(site->name), "bytes", whole(site->bytes), count_key,
                       whole(site->blocks), "estimated", json_boolean(site->estimated));
}

static json_t *sites_json(const struct mt_heap_picture *picture, const char *count_key)
{
    json_t *sites = json_array();
    for (size_t i = 0; i < picture->sites.count; i++) {
        const struct mt_heap_site *site = &picture->sites.items[i];
        json_t *callers = json_array();
        for (size_t c = 0; c < site->caller_count; c++)
            json_array_append_new(callers, site_json(&site->callers[c], count_key));
        json_array_append_new(sites, MT_JSON_ADD(site_json(site, count_key), "callers", callers));
    }
    return sites;
}

static json_t *ranks_json(const struct mt_profile *profile)
{
    json_t *ranks = json_array();
    MT_EACH_ROW(row, profile, heap_rank)
        json_array_append_new(ranks, MT_JSON_OBJECT("rank", mt_json_count(row->rank), "peak_bytes",
                                                    mt_json_count(row->peak_bytes), "final_bytes",
                                                    mt_json_count(row->final_bytes)));
    return ranks;
}

json_t *mt_heap_json(const struct mt_heap_summary *heap)
{
    if (!heap)
        return json_null();
    // clang-format off
    return MT_JSON_OBJECT(
        "peak_bytes", mt_json_count(heap->top->peak_bytes),
        "peak_error_bytes", whole(heap->peak_error_bytes),
        "rank", mt_json_count(heap->top->rank),
        "peak_s", mt_json_real(heap->peak_s),
        "mapped_bytes", mt_json_count(heap->top->mapped_bytes),
        "mpi_bytes", whole(heap->peak.mpi_bytes),
        "other_bytes", whole(heap->peak.other_bytes),
        "sites", sites_json(&heap->peak, "blocks"),
        "never_freed_bytes", whole(heap->never_freed.bytes - heap->never_freed.mpi_bytes),
        "never_freed", sites_json(&heap->never_freed, "blocks"),
        "allocations", whole(heap->allocations),
        "most_frequent", sites_json(&heap->allocated, "allocations"),
        "ranks", ranks_json(heap->profile));
    // clang-format on
}
