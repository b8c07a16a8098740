#include "tools/diff/scaling_print.h"

#include "tools/report/values.h"

static const char *kind_name(const struct mt_scaling *scaling)
{
    return scaling->kind == MT_SCALING_WEAK ? "weak" : "strong";
}

static void print_job(const struct mt_page *page, const struct mt_scaling *scaling)
{
    struct mt_grid grid = {0};
    bool weak = scaling->kind == MT_SCALING_WEAK;
    mt_page_paragraph(page, "", "This is %s scaling: a rank's time should %s as ranks are added.%s",
                      kind_name(scaling), weak ? "stay the same" : "fall in proportion",
                      !scaling->guessed ? ""
                      : weak ? " That is judged from the work that the runs did; if they solved "
                               "one problem, give --scaling strong."
                             : " That is judged from the work that the runs did; if the problem "
                               "grew with the ranks, give --scaling weak.");
    mt_page_heading(page, "Whole job");
    MT_GRID_ROW(&grid, ">ranks", ">elapsed", ">efficiency", "job");
    for (size_t run = 0; run < scaling->run_count; run++) {
        const struct mt_profile *profile = scaling->runs[run]->profile;
        MT_GRID_ROW(&grid, mt_figure("%zu", scaling->runs[run]->ranks.count).text,
                    mt_seconds(scaling->job.seconds[run]).text,
                    mt_percent(mt_scaling_efficiency(scaling, run)).text,
                    mt_profile_string(profile, mt_profile_job(profile)->id));
    }
    mt_grid_print(&grid, page->stream);
}

static void add_row(struct mt_grid *grid, const struct mt_scaling *scaling,
                    const struct mt_scaling_row *row)
{
    MT_CELLS(grid, mt_percent(row->lost).text, mt_plural(row->stops_at, "rank").text);
    for (size_t run = 0; run < scaling->run_count; run++)
        MT_CELLS(grid, mt_seconds(row->seconds[run]).text);
    MT_GRID_ROW(grid, !row->routine ? row->name
                                    : mt_view_name(scaling->runs[0]->view, "%s%s%s", row->routine,
                                                   *row->name ? " at " : "", row->name));
}

void mt_print_scaling(const struct mt_page *page, const struct mt_scaling *scaling)
{
    struct mt_grid grid = {0};
    size_t count = 0;
    print_job(page, scaling);
    MT_CELLS(&grid, ">lost", ">from");
    for (size_t run = 0; run < scaling->run_count; run++)
        MT_CELLS(&grid, mt_figure(">on %zu", scaling->runs[run]->ranks.count).text);
    MT_GRID_ROW(&grid, "function or MPI call site");
    for (size_t i = 0; i < scaling->rows.count; i++)
        if (scaling->rows.items[i].stops_at && count++ < page->rows)
            add_row(&grid, scaling, &scaling->rows.items[i]);
    mt_page_table(page, "What stops scaling", count);
    mt_grid_print(&grid, page->stream);
    if (count)
        mt_page_paragraph(page, "  ",
                          "Times are per rank. \"lost\" is the share of the largest run that "
                          "perfect scaling of this row would save.");
    else
        fputs("\nNo function or MPI call site loses more than the noise.\n", page->stream);
}

static json_t *row_json(const struct mt_scaling *scaling, const struct mt_scaling_row *row)
{
    json_t *seconds = json_array();
    for (size_t run = 0; run < scaling->run_count; run++)
        json_array_append_new(seconds, mt_json_real(row->seconds[run]));
    return MT_JSON_OBJECT("name", mt_json_text(row->name), "routine", mt_json_text(row->routine),
                          "time_s", seconds, "lost", mt_json_real(row->lost), "stops_at",
                          row->stops_at ? mt_json_count(row->stops_at) : json_null());
}

void mt_put_scaling_json(FILE *stream, const struct mt_scaling *scaling)
{
    json_t *runs = json_array(), *rows = json_array();
    for (size_t run = 0; run < scaling->run_count; run++)
        json_array_append_new(
            runs, MT_JSON_OBJECT("ranks", mt_json_count(scaling->runs[run]->ranks.count),
                                 "elapsed_s", mt_json_real(scaling->job.seconds[run]), "efficiency",
                                 mt_json_real(mt_scaling_efficiency(scaling, run))));
    for (size_t i = 0; i < scaling->rows.count; i++)
        json_array_append_new(rows, row_json(scaling, &scaling->rows.items[i]));
    mt_put_json(stream,
                MT_JSON_OBJECT("format", json_integer(1), "scaling",
                               json_string(kind_name(scaling)), "runs", runs, "rows", rows));
    fputc('\n', stream);
}
