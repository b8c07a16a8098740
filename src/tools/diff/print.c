#include "tools/diff/print.h"

#include "tools/report/values.h"

static const struct {
    const char *key, *title, *column;
} SCOPES[MT_SCOPES] = {
    [MT_SCOPE_JOB] = {"job", "Whole job", ""},
    [MT_SCOPE_FUNCTION] = {"function", "Functions", "function"},
    [MT_SCOPE_REGION] = {"region", "Regions", "region"},
    [MT_SCOPE_MPI] = {"mpi", "MPI routines", "routine"},
};

static const char *const VERDICTS[] = {[MT_SAME] = "same",
                                       [MT_NOISE] = "noise",
                                       [MT_TOO_SHORT] = "too short to tell",
                                       [MT_LOWER] = "lower",
                                       [MT_HIGHER] = "higher"};

static struct mt_figure figure_of(const struct mt_change *change, double value)
{
    static struct mt_figure (*const figures[])(double) = {[MT_UNIT_SECONDS] = mt_seconds,
                                                          [MT_UNIT_RATIO] = mt_percent,
                                                          [MT_UNIT_COUNT] = mt_count,
                                                          [MT_UNIT_BYTES] = mt_bytes};
    return figures[change->unit](value);
}

/* A ratio is given only if the figure that it divides by stands out from the noise. */
static struct mt_figure relative(const struct mt_change *change)
{
    if (change->verdict == MT_TOO_SHORT)
        return mt_figure("-");
    if (change->before == change->after)
        return mt_figure("0%%");
    if (change->before <= change->noise)
        return mt_figure(mt_is_real(change) && change->before == 0 ? "new" : "-");
    if (change->after >= 10 * change->before)
        return mt_figure("x %s", mt_count(change->after / change->before).text);
    return mt_figure("%+.1f%%", 100 * (change->after / change->before - 1));
}

static void add_change(struct mt_grid *grid, const struct mt_subject *subject, size_t index)
{
    const struct mt_change *change = &subject->changes[index];
    const char *verdict = VERDICTS[change->verdict];
    bool is_part = index > 0 && change->unit == MT_UNIT_SECONDS;
    if (index == 0 && mt_is_real(change))
        verdict = change->verdict == MT_LOWER ? "faster" : "slower";
    MT_GRID_ROW(grid, mt_figure("%s%s", is_part ? "  " : "", change->measure).text,
                figure_of(change, change->before).text, figure_of(change, change->after).text,
                relative(change).text, verdict, subject->name);
}

/* The job shows every measure; other subjects show their time, and what else really changed. */
static void print_scope(const struct mt_page *page, const struct mt_subject *subjects, size_t count)
{
    struct mt_grid grid = {0};
    size_t shown = mt_page_table(page, SCOPES[subjects->scope].title, count);
    MT_GRID_ROW(&grid, "per rank", ">before", ">after", ">change", "verdict",
                SCOPES[subjects->scope].column);
    for (const struct mt_subject *subject = subjects; subject < subjects + shown; subject++)
        for (size_t i = 0; i < subject->count; i++)
            if (!i || subject->scope == MT_SCOPE_JOB || mt_is_real(&subject->changes[i]))
                add_change(&grid, subject, i);
    mt_grid_print(&grid, page->stream);
}

void mt_print_comparison(const struct mt_page *page, const struct mt_comparison *comparison)
{
    const struct mt_subject *items = comparison->items;
    for (size_t first = 0, end = 0; first < comparison->count; first = end) {
        while (end < comparison->count && items[end].scope == items[first].scope)
            end++;
        print_scope(page, items + first, end - first);
    }
}

json_t *mt_comparison_json(const struct mt_comparison *comparison)
{
    json_t *changes = json_array();
    for (size_t s = 0; s < comparison->count; s++) {
        const struct mt_subject *subject = &comparison->items[s];
        for (const struct mt_change *change = subject->changes;
             change < subject->changes + subject->count; change++)
            // clang-format off
            json_array_append_new(changes, MT_JSON_OBJECT(
                "scope", json_string(SCOPES[subject->scope].key),
                "name", mt_json_text(subject->name),
                "measure", json_string(change->measure),
                "before", mt_json_real(change->before),
                "after", mt_json_real(change->after),
                "noise", mt_json_real(change->noise),
                "verdict", json_string(VERDICTS[change->verdict])));
        // clang-format on
    }
    return changes;
}
