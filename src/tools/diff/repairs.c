#include "tools/diff/repairs.h"

#include "tools/cli/cli.h"
#include "tools/diff/stem.h"
#include "tools/report/values.h"

#include <math.h>
#include <string.h>

/* A repair seldom removes all of a fault, so this much of its share of the run may be left. */
static const double MOST_LEFT = 0.1;

/* Two faults may cost the same seconds, as when the late rank runs a slow loop. So the second
 * remedy is taken to save its share of what the first leaves, and at best its share of the whole.
 */
static struct mt_gain together(struct mt_gain a, struct mt_gain b)
{
    return (struct mt_gain){1 - (1 - a.value) * (1 - b.value), fmax(a.low, b.low),
                            mt_gain_sum(a, b).high};
}

/* The share of a run that is lost to faults like `fault`. An edit moves source lines, so only the
 * kind and the function are compared. */
static double lost_to_like(const struct mt_findings *findings, const struct mt_finding *fault)
{
    double share = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const struct mt_finding *other = &findings->items[i];
        if (strcmp(other->kind, fault->kind) == 0 &&
            mt_same_stem(mt_finding_cause(other)->function, mt_finding_cause(fault)->function))
            share += mt_has_gain(other) ? other->gain.value : other->share;
    }
    return share;
}

struct mt_repairs mt_find_repairs(const struct mt_summary *before, const struct mt_summary *after)
{
    struct mt_findings earlier = mt_find(before), later = mt_find(after);
    struct mt_repairs repairs = {.before = before,
                                 .obtained = 1 - after->ranks.elapsed_s / before->ranks.elapsed_s};
    repairs.list.items = mt_allocate(earlier.count, sizeof *repairs.list.items);
    for (size_t i = 0; i < earlier.count; i++) {
        const struct mt_finding *finding = &earlier.items[i];
        bool mended = lost_to_like(&later, finding) < MOST_LEFT * lost_to_like(&earlier, finding);
        repairs.list.items[repairs.list.count++] = (struct mt_repair){*finding, mended};
        repairs.mended += mended;
        if (mended)
            repairs.predicted = together(repairs.predicted, finding->gain);
    }
    mt_findings_free(&earlier);
    mt_findings_free(&later);
    return repairs;
}

void mt_print_repairs(const struct mt_page *page, const struct mt_repairs *repairs)
{
    struct mt_grid grid = {0};
    struct mt_figure obtained = mt_figure("%.0f%%", round(100 * repairs->obtained) + 0.0);
    size_t shown = mt_page_table(page, "The findings of the earlier run", repairs->list.count);
    MT_GRID_ROW(&grid, ">predicted gain", ">obtained", "now", "kind", "where");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_repair *repair = &repairs->list.items[i];
        MT_GRID_ROW(&grid, mt_gain_figure(repair->finding.gain).text,
                    repair->mended && repairs->mended == 1 ? obtained.text : "",
                    repair->mended ? "gone" : "still there", repair->finding.kind,
                    mt_spot_text(repairs->before->view, mt_finding_cause(&repair->finding)));
    }
    if (repairs->mended > 1)
        MT_GRID_ROW(&grid, mt_gain_figure(repairs->predicted).text, obtained.text, "", "",
                    "all that are gone, together");
    mt_grid_print(&grid, page->stream);
}

json_t *mt_repairs_json(const struct mt_repairs *repairs)
{
    json_t *findings = json_array();
    for (size_t i = 0; i < repairs->list.count; i++) {
        const struct mt_repair *repair = &repairs->list.items[i];
        json_t *row = MT_JSON_OBJECT("kind", json_string(repair->finding.kind), "gain",
                                     mt_json_gain(repair->finding.gain), "mended",
                                     json_boolean(repair->mended));
        json_array_append_new(findings, mt_json_add_spot(row, mt_finding_cause(&repair->finding)));
    }
    return MT_JSON_OBJECT("findings", findings, "predicted", mt_json_gain(repairs->predicted),
                          "obtained", mt_json_real(repairs->obtained));
}
