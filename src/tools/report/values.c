#include "tools/report/values.h"

#include "tools/cli/cli.h"

#include <math.h>
#include <stdarg.h>

json_t *mt_json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

json_t *mt_json_add(json_t *object, ...)
{
    va_list members;
    va_start(members, object);
    for (const char *key; (key = va_arg(members, const char *));)
        json_object_set_new_nocheck(mt_checked(object), key, mt_checked(va_arg(members, json_t *)));
    va_end(members);
    return object;
}

json_t *mt_json_shares(const double *bins, size_t count, double whole)
{
    while (count && bins[count - 1] == 0)
        count--;
    json_t *array = json_array();
    for (size_t k = 0; k < count; k++)
        json_array_append_new(array, mt_json_real(bins[k] / whole));
    return array;
}

static json_t *miss_ratios(const struct mt_locality *memory, const struct mt_caches *caches)
{
    json_t *levels = json_object();
    for (size_t i = 0; i < caches->count; i++) {
        const struct mt_cache_row *cache = &caches->levels[i];
        struct mt_estimate ratio = mt_locality_miss_ratio(memory, (double)cache->bytes);
        MT_JSON_ADD(levels, ((char[]){'L', (char)('0' + cache->level), '\0'}),
                    MT_JSON_OBJECT("value", mt_json_real(ratio.value), "low",
                                   mt_json_real(ratio.low), "high", mt_json_real(ratio.high)));
    }
    return levels;
}

static json_t *miss_causes(const struct mt_locality *memory, const struct mt_caches *caches)
{
    json_t *levels = json_object();
    for (size_t i = 0; i < caches->count; i++) {
        struct mt_miss_causes causes = mt_miss_causes(memory, caches, i);
        MT_JSON_ADD(levels, ((char[]){'L', (char)('0' + caches->levels[i].level), '\0'}),
                    MT_JSON_OBJECT("first_touch",
                                   mt_json_real(causes.first_touch / memory->accesses), "capacity",
                                   mt_json_real(causes.capacity / memory->accesses), "conflict",
                                   mt_json_real(causes.conflict / memory->accesses), "prefetched",
                                   mt_json_real(causes.prefetched / memory->accesses)));
    }
    return levels;
}

json_t *mt_json_locality(const struct mt_locality *memory, const struct mt_caches *caches)
{
    double total = memory->accesses;
    if (!(total > 0))
        return MT_JSON_OBJECT("accesses", json_real(0), "reuse", json_array(), "beyond",
                              json_real(0));
    struct mt_estimate accesses = mt_locality_accesses(memory);
    json_t *patterns = json_object();
    for (enum mt_pattern pattern = 0; pattern < MT_PATTERNS; pattern++)
        MT_JSON_ADD(patterns, mt_pattern_name(pattern),
                    mt_json_real(memory->pattern[pattern] / total));
    // clang-format off
    return MT_JSON_OBJECT(
        "accesses", mt_json_real(total),
        "accesses_low", mt_json_real(accesses.low),
        "accesses_high", mt_json_real(accesses.high),
        "reuse", mt_json_shares(memory->reuse, MT_REUSE_BINS, total),
        "beyond", mt_json_real(memory->beyond / total),
        "time", mt_json_shares(memory->time, MT_TIME_BINS, total),
        "miss_ratio", miss_ratios(memory, caches),
        "misses", miss_causes(memory, caches),
        "conflict_ratio", mt_json_real(caches->chosen ? NAN : mt_locality_conflict_ratio(memory, 0)),
        "tlb_miss_ratio", mt_json_real(caches->chosen ? NAN : mt_locality_tlb_miss_ratio(memory)),
        "huge_pages", mt_json_real(memory->real.on_huge_pages / memory->real.with_tlb),
        "stores", mt_json_real(memory->stores / total),
        "spatial", mt_json_real(memory->spatial / total),
        "used", mt_json_real(memory->used_bytes / (memory->fetched_lines * MT_LINE_BYTES)),
        "patterns", patterns,
        "exact", mt_json_real(memory->exact / total),
        "windows", mt_json_real(memory->windows),
        "too_short", json_boolean(accesses.too_short));
    // clang-format on
}

json_t *mt_json_add_spot(json_t *object, const struct mt_spot *spot)
{
    return MT_JSON_ADD(object, "function", mt_json_text(spot->function), "file",
                       mt_json_text(spot->file), "line", mt_json_count(spot->line));
}

static json_t *cell(const struct mt_profile *profile, enum mt_column_kind kind,
                    const union mt_value *value)
{
    if (mt_column_is_text(kind))
        return mt_json_text(mt_profile_string(profile, value->integer));
    return mt_column_is_real(kind) ? mt_json_real(value->real) : mt_json_count(value->integer);
}

json_t *mt_json_row(const struct mt_profile *profile, enum mt_table_id table, size_t index)
{
    const union mt_value *value = mt_table_at(&profile->tables[table], index);
    json_t *row = json_object();
    for (size_t c = 0; c < mt_schemas[table].column_count; c++) {
        const struct mt_column *column = &mt_schemas[table].columns[c];
        json_t *member = column->count > 1 ? json_array() : cell(profile, column->kind, value);
        for (size_t i = 0; column->count > 1 && i < column->count; i++)
            json_array_append_new(member, cell(profile, column->kind, value + i));
        MT_JSON_ADD(row, column->name, member);
        value += column->count;
    }
    return row;
}
