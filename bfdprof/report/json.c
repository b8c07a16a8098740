#include "bfdprof/report/json.h"

#include "base/sort.h"
#include "bfdprof/cli/cli.h"
#include "bfdprof/cli/quote.h"

#include <stdlib.h>

static json_t *text(const struct mt_view *view, mt_text number)
{
    return mt_json_text(mt_profile_string(view->profile, number));
}

static json_t *locality_json(const struct mt_locality *memory)
{
    double scale = memory->accesses > 0 ? 1 / memory->accesses : 0;
    size_t bins = MT_REUSE_BINS;
    while (bins && memory->reuse[bins - 1] == 0)
        bins--;
    json_t *reuse = json_array();
    for (size_t k = 0; k < bins; k++)
        json_array_append_new(reuse, mt_json_real(memory->reuse[k] * scale));
    return json_pack("{sfsosf}", "accesses", memory->accesses, "reuse", reuse, "beyond",
                     memory->beyond * scale);
}

static json_t *row_json(const struct mt_view *view, enum mt_table_id table, size_t index)
{
    const union mt_value *value = mt_table_at(&view->profile->tables[table], index);
    json_t *row = json_object();
    for (size_t c = 0; c < mt_schemas[table].column_count; c++) {
        const struct mt_column *column = &mt_schemas[table].columns[c];
        json_t *values = json_array();
        for (size_t i = 0; i < column->count; i++, value++)
            json_array_append_new(values, mt_column_is_text(column->kind)
                                              ? text(view, value->integer)
                                          : mt_column_is_real(column->kind)
                                              ? mt_json_real(value->real)
                                              : json_integer((json_int_t)value->integer));
        json_object_set(row, column->name, column->count > 1 ? values : json_array_get(values, 0));
        json_decref(values);
    }
    return row;
}

static json_t *table_json(const struct mt_view *view, enum mt_table_id table)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < view->profile->tables[table].count; i++)
        json_array_append_new(rows, row_json(view, table, i));
    return rows;
}

static int by_rank(const void *a, const void *b)
{
    return MT_COMPARE((*(const struct mt_rank_row *const *)a)->rank,
                      (*(const struct mt_rank_row *const *)b)->rank);
}

static json_t *ranks_json(const struct mt_view *view)
{
    const struct mt_profile *p = view->profile;
    size_t count = MT_ROW_COUNT(p, rank);
    const struct mt_rank_row **rows = mt_allocate(count, sizeof(void *));
    json_t **calls = mt_allocate(count, sizeof(void *)), *ranks = json_array();
    for (size_t i = 0; i < count; i++) {
        rows[i] = MT_ROWS(p, rank) + i;
        calls[i] = json_object();
    }
    qsort(rows, count, sizeof(void *), by_rank);
    MT_EACH_ROW(row, p, mpi_call) {
        const struct mt_rank_row *rank = MT_PROFILE_FIND(p, rank, .rank = row->rank);
        if (rank)
            json_object_set_new(calls[rank - MT_ROWS(p, rank)], mt_profile_string(p, row->routine),
                                json_pack("{sIsIsf}", "calls", (json_int_t)row->calls, "bytes",
                                          (json_int_t)row->bytes, "time_s", row->time_s));
    }
    for (size_t i = 0; i < count; i++) {
        size_t index = (size_t)(rows[i] - MT_ROWS(p, rank));
        json_t *rank = row_json(view, MT_TABLE_rank, index);
        json_object_set_new(rank, "mpi", calls[index]);
        json_array_append_new(ranks, rank);
    }
    free(rows);
    free(calls);
    return ranks;
}

static json_t *entries_json(const struct mt_view *view, const struct mt_entries *entries)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < entries->count; i++) {
        const struct mt_entry *e = entries->items[i];
        json_t *row = json_pack("{sososisfssso}", "name", mt_json_text(e->name), "file",
                                mt_json_text(e->file), "line", (int)e->line, "time_share",
                                mt_view_time_share(view, &e->cost), "pattern",
                                mt_pattern_name(mt_locality_pattern(&e->cost.memory)), "memory",
                                locality_json(&e->cost.memory));
        if (e->region)
            json_object_set_new(row, "time_s",
                                json_pack("{sfsfsf}", "min", e->region->min_s, "avg",
                                          e->region->total_s / (double)MT_MAX(e->region->ranks, 1),
                                          "max", e->region->max_s));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *sharing_json(struct mt_view *view)
{
    json_t *rows = json_array();
    MT_EACH_ROW(row, view->profile, sharing) {
        const struct mt_place *place = mt_view_place(view, row->module, row->offset);
        json_array_append_new(rows, json_pack("{sssosi}", "kind", row->is_false ? "false" : "true",
                                              "file", mt_json_text(place->frame.file), "line",
                                              (int)place->frame.line));
    }
    return rows;
}

void mt_report_json(FILE *stream, struct mt_view *view)
{
    mt_put_json(stream, json_pack("{sisbsososososososososo}", "format", 1, "complete",
                                  mt_profile_complete(view->profile), "ranks", ranks_json(view),
                                  "memory", locality_json(&view->total.memory), "regions",
                                  entries_json(view, &view->regions), "functions",
                                  entries_json(view, &view->functions), "lines",
                                  entries_json(view, &view->lines), "objects",
                                  entries_json(view, &view->objects), "sharing", sharing_json(view),
                                  "sampling", table_json(view, MT_TABLE_sampling), "notes",
                                  table_json(view, MT_TABLE_note)));
    fputc('\n', stream);
}
