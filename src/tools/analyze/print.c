#include "output/text/figures.h"
#include "output/text/grid.h"
#include "tools/analyze/results.h"
#include "tools/cli/quote.h"
#include "tools/trace/meter.h"

#include <math.h>

struct column {
    const char *title, *key;
    enum style { AMOUNT, FOOTPRINT, BYTES, RATIO, PERCENT } style;
};

static double number(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *text(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

static bool holds(const json_t *row, const char *key)
{
    return json_is_true(json_object_get(row, key));
}

static void add_titles(struct mt_grid *grid, const struct column *columns)
{
    for (; columns->title; columns++)
        MT_CELLS(grid, mt_figure(">%s", columns->title).text);
}

static struct mt_figure figure_of(const json_t *row, const struct column *column)
{
    double value = number(row, column->key);
    if (isnan(value))
        return mt_figure("-");
    if (column->style == BYTES)
        return mt_bytes(value);
    if (column->style == RATIO)
        return mt_figure("%.3f", value);
    if (column->style == PERCENT)
        return mt_percent(value);
    return mt_figure("%s%s", column->style == FOOTPRINT && holds(row, "estimated") ? "~" : "",
                     value >= 0.1 && value < 100 ? mt_figure("%.3g", value).text
                                                 : mt_count(value).text);
}

static void add_cells(struct mt_grid *grid, const struct column *columns, const json_t *row)
{
    for (; columns->title; columns++)
        MT_CELLS(grid, figure_of(row, columns).text);
}

static void put_summary(FILE *stream, const json_t *results)
{
    const json_t *classes = json_object_get(results, "classes");
    double ratio = number(results, "sample_ratio"), unit = number(results, "unit_bytes");
    mt_put_text(stream, text(results, "trace"));
    fprintf(stream, "\nAccesses: %.0f   Samples: %.0f   Threads: %.0f   Sample ratio: ",
            number(results, "recorded"), number(results, "samples"), number(results, "threads"));
    if (isnan(ratio))
        fputs("not known; give the period with -p\n", stream);
    else
        fprintf(stream, "%.6g\n", ratio);
    fprintf(stream,
            "Classes of instructions: %.0f confirmed by the trace, %.0f %s, %.0f without one from "
            "the code, %.0f seen too seldom\n",
            number(classes, "confirmed"), number(classes, "contradicted"),
            holds(classes, "corrected") ? "corrected" : "contradicted (see --correct)",
            number(classes, "learnt"), number(classes, "untested"));
    if (unit == 1)
        fputs("Footprints count distinct addresses", stream);
    else
        fprintf(stream, "Footprints count distinct blocks of %.0f bytes", unit);
    fputs(", and leave constant accesses out; ~ marks an estimate within 2%.\n", stream);
    if (holds(results, "reuse_cut"))
        fprintf(stream, "Reuse farther than %d lines was not followed.\n", MT_METER_LINES);
}

static void put_spans(FILE *stream, const json_t *spans)
{
    static const struct column columns[] = {
        {"level", "level", AMOUNT},
        {"nodes", "nodes", AMOUNT},
        {"accesses", "accesses", AMOUNT},
        {"constant", "constant_share", PERCENT},
        {"footprint", "footprint", FOOTPRINT},
        {"strided", "strided", AMOUNT},
        {"indirect", "indirect", AMOUNT},
        {"growth", "growth", RATIO},
        {"strided", "strided_growth", RATIO},
        {"indirect", "indirect_growth", RATIO},
        {0},
    };
    struct mt_grid grid = {0};
    bool any_scaled = false;
    add_titles(&grid, columns);
    MT_GRID_ROW(&grid, "");
    for (size_t i = 0; i < json_array_size(spans); i++) {
        bool scaled = number(json_array_get(spans, i), "multiplier") != 1;
        add_cells(&grid, columns, json_array_get(spans, i));
        MT_GRID_ROW(&grid, scaled ? "*" : "");
        any_scaled |= scaled;
    }
    fputs("\nSpans of consecutive accesses, on average\n", stream);
    mt_grid_print(&grid, stream);
    if (any_scaled)
        fputs("  * Multiplied by the sample ratio, which overstates the footprint of data that is "
              "used again.\n",
              stream);
}

static void put_groups(FILE *stream, const char *title, const json_t *groups, size_t most)
{
    static const struct column columns[] = {
        {"accesses", "accesses", AMOUNT},
        {"constant", "constant_share", PERCENT},
        {"footprint", "footprint", FOOTPRINT},
        {"strided", "strided", AMOUNT},
        {"indirect", "indirect", AMOUNT},
        {"growth", "growth", RATIO},
        {"reused", "reused", PERCENT},
        {"distance", "reuse_distance", AMOUNT},
        {0},
    };
    size_t count = json_array_size(groups);
    if (!count)
        return;
    struct mt_grid grid = {0};
    add_titles(&grid, columns);
    MT_GRID_ROW(&grid, "");
    for (size_t i = 0; i < MT_MIN(count, most); i++) {
        const json_t *row = json_array_get(groups, i);
        const char *name = text(row, "name") ? text(row, "name") : "(unknown)";
        add_cells(&grid, columns, row);
        MT_GRID_ROW(&grid, number(row, "cpu") >= 0 ? mt_figure("CPU %.0f", number(row, "cpu")).text
                                                   : name);
    }
    fprintf(stream, "\n%s, as recorded\n", title);
    mt_grid_print(&grid, stream);
    if (count > most)
        fprintf(stream, "  and %zu more; --top shows them\n", count - most);
}

static void put_ranges(FILE *stream, const json_t *ranges)
{
    static const struct column columns[] = {
        {"share", "share", PERCENT},
        {"width", "bytes", BYTES},
        {"lines", "footprint", FOOTPRINT},
        {"reused", "reused", PERCENT},
        {"distance", "reuse_distance", AMOUNT},
        {"interval", "reuse_interval", AMOUNT},
        {0},
    };
    if (!json_array_size(ranges))
        return;
    struct mt_grid grid = {0};
    MT_CELLS(&grid, "from");
    add_titles(&grid, columns);
    MT_GRID_ROW(&grid, "main object", "main function");
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        const json_t *row = json_array_get(ranges, i);
        const char *object = text(row, "object"), *function = text(row, "function");
        MT_CELLS(&grid, mt_figure("%*s%s", (int)number(row, "depth"), "", text(row, "first")).text);
        add_cells(&grid, columns, row);
        MT_GRID_ROW(&grid, object ? object : "", function ? function : "");
    }
    fputs("\nHot address ranges, with the reuse of 64-byte lines within samples\n", stream);
    mt_grid_print(&grid, stream);
}

static struct mt_figure piece_text(const json_t *row, const char *address_key,
                                   const char *object_key)
{
    const char *address = text(row, address_key), *object = text(row, object_key);
    return mt_figure("%s%s%s", address ? address : "", address && object ? " in " : "",
                     object ? object : "");
}

static void put_pairs(FILE *stream, const json_t *pairs, size_t most)
{
    static const struct column columns[] = {
        {"accesses", "accesses", AMOUNT}, {"followed", "anticipation", PERCENT},
        {"gap", "gap", AMOUNT},           {"density", "density", PERCENT},
        {"score", "score", RATIO},        {0},
    };
    size_t count = json_array_size(pairs);
    struct mt_grid grid = {0};
    add_titles(&grid, columns);
    MT_GRID_ROW(&grid, "first", "then");
    for (size_t i = 0; i < MT_MIN(count, most); i++) {
        const json_t *row = json_array_get(pairs, i);
        add_cells(&grid, columns, row);
        MT_GRID_ROW(&grid, piece_text(row, "first", "first_object").text,
                    piece_text(row, "second", "second_object").text);
    }
    mt_grid_print(&grid, stream);
    if (!count)
        fputs("  No two are used together within a sample.\n", stream);
    if (count > most)
        fprintf(stream, "  and %zu more; --top shows them\n", count - most);
}

static void put_affinity(FILE *stream, const json_t *affinity, size_t most)
{
    if (json_array_size(json_object_get(affinity, "objects"))) {
        fputs("\nObjects that are used together\n", stream);
        put_pairs(stream, json_object_get(affinity, "objects"), most);
    }
    fprintf(stream,
            "\nBlocks of %s that are used together, among the busiest (%s of the accesses)\n",
            mt_bytes(number(affinity, "block_bytes")).text,
            mt_percent(number(affinity, "block_share")).text);
    put_pairs(stream, json_object_get(affinity, "blocks"), most);
}

void mt_results_print(FILE *stream, const json_t *results, size_t most)
{
    put_summary(stream, results);
    put_spans(stream, json_object_get(results, "windows"));
    put_groups(stream, "Functions", json_object_get(results, "functions"), most);
    put_groups(stream, "Objects", json_object_get(results, "objects"), most);
    put_groups(stream, "CPUs", json_object_get(results, "cpus"), most);
    put_ranges(stream, json_object_get(results, "ranges"));
    if (json_object_get(results, "affinity"))
        put_affinity(stream, json_object_get(results, "affinity"), most);
}

void mt_results_print_memgaze(FILE *stream, const json_t *results)
{
    static const char *const columns[][2] = {
        {"LVL", "level"},
        {"Number_of_Nodes", "nodes"},
        {"Multiplier", "multiplier"},
        {"Window_Size", "accesses"},
        {"FP", "footprint"},
        {"Strided_FP", "strided"},
        {"Indirect_FP", "indirect"},
        {"Constant_Loads", "constant"},
        {"Unknown", "unknown"},
        {"Total_Loads", "accesses"},
        {"Cont2Load_ratio", "constant_share"},
        {"NPF_Rate", "indirect_share"},
        {"NPF_Growth_Rate", "indirect_growth_per_load"},
        {"Growth_Rate", "growth_per_load"},
    };
    const json_t *spans = json_object_get(results, "windows");
    for (size_t c = 0; c < MT_LENGTH(columns); c++)
        fprintf(stream, "%-16s", columns[c][0]);
    putc('\n', stream);
    for (size_t i = 0; i < json_array_size(spans); i++) {
        for (size_t c = 0; c < MT_LENGTH(columns); c++)
            fprintf(stream, "%-16g", number(json_array_get(spans, i), columns[c][1]));
        putc('\n', stream);
    }
}
