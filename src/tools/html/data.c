#include "tools/html/data.h"

#include "output/text/locality_text.h"
#include "tools/cli/cli.h"
#include "tools/html/top_lines.h"
#include "tools/report/json.h"
#include "tools/report/sections.h"
#include "tools/report/values.h"
#include "tools/time/summary.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 400, MOST_LINES = 2000, MOST_SLICE_FUNCTIONS = 100, MATRIX_SIDE = 128 };
enum { CONTEXT_LINES = 3, LONGEST_SOURCE = 300 };

static void add_sections(json_t *data, const struct mt_rows *rows)
{
    struct mt_section section;
    json_t *counts = json_object();
    for (size_t s = 0; mt_section_at(rows, s, &section); s++) {
        if (section.per_rank)
            continue;
        bool is_long = strcmp(section.name, "lines") == 0 ||
                       strcmp(section.name, "call_tree") == 0 ||
                       strcmp(section.name, "timeline") == 0;
        size_t most = is_long ? MOST_LINES : MOST_ROWS;
        json_t *list = json_array();
        for (size_t i = 0; i < section.count && i < most; i++)
            json_array_append_new(list, section.row(rows, i));
        MT_JSON_ADD(data, section.name, list);
        MT_JSON_ADD(counts, section.name, mt_json_count(section.count));
    }
    MT_JSON_ADD(data, "counts", counts);
}

/* [rank, host, work, communication, MPI-IO, peak memory in KiB], and then the parts of its time if
 * the run divided it. */
static json_t *rank_times(const struct mt_summary *summary)
{
    json_t *list = json_array();
    for (size_t i = 0; i < summary->ranks.count; i++) {
        const struct mt_rank *rank = &summary->ranks.items[i];
        json_t *row =
            json_pack("[oooooo]", mt_json_count(rank->row->rank),
                      mt_json_text(mt_profile_string(summary->profile, rank->row->host)),
                      mt_json_real(rank->time.work_s), mt_json_real(rank->time.communication_s),
                      mt_json_real(rank->time.io_s), mt_json_count(rank->row->max_rss_kib));
        for (enum mt_shown_part part = 0; summary->time && part < MT_SHOWN_PARTS; part++)
            json_array_append_new(row, mt_json_real(summary->time->ranks[i].time.part_s[part]));
        json_array_append_new(list, row);
    }
    return list;
}

/* For each slice of the timeline, its functions as [index in "names", seconds per rank]. */
static json_t *slice_functions(const struct mt_summary *summary)
{
    const struct mt_time_summary *time = summary->time;
    json_t *names = json_array(), *slices = json_array(), *indexes = json_object();
    for (size_t i = 0; time && i < time->timeline.count; i++)
        json_array_append_new(slices, json_array());
    for (size_t i = 0; time && i < time->slice_functions.count; i++) {
        const struct mt_slice_function *item = &time->slice_functions.items[i];
        json_t *slice = json_array_get(slices, item->slice);
        if (json_array_size(slice) == MOST_SLICE_FUNCTIONS)
            continue;
        if (!json_object_get(indexes, item->function)) {
            MT_JSON_ADD(indexes, item->function, mt_json_count(json_array_size(names)));
            json_array_append_new(names, mt_json_text(item->function));
        }
        json_array_append_new(
            slice, json_pack("[Oo]", json_object_get(indexes, item->function),
                             mt_json_real(item->seconds / (double)summary->ranks.count)));
    }
    json_decref(indexes);
    return MT_JSON_OBJECT("names", names, "slices", slices);
}

/* Cells of [sender, receiver, bytes, messages], each between two blocks of `block` ranks. */
static json_t *matrix(const struct mt_profile *profile)
{
    uint64_t size = MT_MAX(mt_profile_job(profile)->size, 1), block = (size - 1) / MATRIX_SIDE + 1;
    struct cell {
        uint64_t bytes, messages;
    } *sums = mt_allocate((size_t)MATRIX_SIDE * MATRIX_SIDE, sizeof *sums);
    MT_EACH_ROW(row, profile, mpi_peer)
        if (row->rank < size && row->peer < size) {
            struct cell *cell = &sums[row->rank / block * MATRIX_SIDE + row->peer / block];
            cell->bytes += row->bytes;
            cell->messages += row->messages;
        }
    json_t *cells = json_array();
    for (int i = 0; i < MATRIX_SIDE * MATRIX_SIDE; i++)
        if (sums[i].messages)
            json_array_append_new(cells, json_pack("[iioo]", i / MATRIX_SIDE, i % MATRIX_SIDE,
                                                   mt_json_count(sums[i].bytes),
                                                   mt_json_count(sums[i].messages)));
    free(sums);
    return MT_JSON_OBJECT("block", mt_json_count(block), "cells", cells);
}

static void add_excerpt(json_t *sources, struct mt_view *view, const json_t *row)
{
    const char *file = json_string_value(json_object_get(row, "file"));
    json_int_t line = json_integer_value(json_object_get(row, "line"));
    for (json_int_t at = MT_MAX(line - CONTEXT_LINES, 1); at <= line + CONTEXT_LINES; at++) {
        const char *text = mt_source_line(view, file, (uint64_t)at);
        if (!text)
            break;
        if (!json_object_get(sources, file))
            MT_JSON_ADD(sources, file, json_object());
        MT_JSON_ADD(json_object_get(sources, file), mt_view_name(view, "%lld", (long long)at),
                    mt_json_text(mt_view_name(view, "%.*s", LONGEST_SOURCE, text)));
    }
}

/* {file: {line: text}}, around each line that the page can show. */
static json_t *sources(const json_t *data, struct mt_view *view)
{
    static const char *const lists[] = {"findings", "lines",     "functions", "objects",
                                        "regions",  "mpi_sites", "loops"};
    json_t *files = json_object(), *row, *line;
    size_t i, j;
    for (size_t l = 0; l < MT_LENGTH(lists); l++)
        json_array_foreach(json_object_get(data, lists[l]), i, row) {
            add_excerpt(files, view, row);
            add_excerpt(files, view, json_object_get(row, "cause"));
            json_array_foreach(json_object_get(row, "top_lines"), j, line)
                add_excerpt(files, view, line);
        }
    return files;
}

static json_t *sampling_text(const struct mt_profile *profile)
{
    char *text;
    size_t size;
    FILE *stream = mt_checked(open_memstream(&text, &size));
    mt_print_sampling(stream, profile);
    mt_print_notes(stream, profile);
    mt_close_output(stream, "the page");
    json_t *string = mt_json_text(text);
    free(text);
    return string;
}

json_t *mt_page_data(const struct mt_summary *summary)
{
    struct mt_rows rows = mt_rows_open(summary);
    json_t *data = mt_overview_json(summary, &rows.findings);
    add_sections(data, &rows);
    mt_rows_close(&rows);
    json_object_del(json_object_get(data, "heap"), "ranks"); /* It grows with the job. */
    mt_add_top_lines(data, summary);
    return MT_JSON_ADD(data, "slice_functions", slice_functions(summary), "rank_times",
                       rank_times(summary), "matrix", matrix(summary->profile), "sources",
                       sources(data, summary->view), "sampling_text",
                       sampling_text(summary->profile));
}
