#include "tools/loops/loops_text.h"

#include "tools/loops/loops.h"

#include <inttypes.h>
#include <math.h>

/* Nearer than this to a ceiling, the rest is within the error of the counts and the calibration. */
static const double AT_THE_LIMIT = 0.8;

static struct mt_figure rate_text(const struct mt_loop *loop, double count, bool timed)
{
    if (!loop->counted || !timed || !(loop->seconds > 0))
        return mt_figure("-");
    double rate = count / loop->seconds / 1e9;
    return mt_figure("%.*f%s", rate >= 10 || !(rate > 0) ? 0 : 1, rate,
                     loop->few_windows ? "?" : "");
}

static struct mt_figure width_text(const struct mt_loop *loop)
{
    return loop->vector_bits >= 128 ? mt_figure("%u", loop->vector_bits)
                                    : mt_figure(loop->vector_bits ? "scalar" : "-");
}

static struct mt_figure limit_text(const struct mt_loop *loop)
{
    if (loop->bound == MT_BOUND_UNKNOWN)
        return mt_figure("%s", "");
    return mt_figure("%3.0f%% %s %s", 100 * loop->ceiling_share, loop->limit,
                     loop->bound == MT_BOUND_COMPUTE ? "" : mt_bound_name(loop->bound));
}

static const char *loop_text(struct mt_view *view, const struct mt_loop *loop)
{
    if (!loop->spot.file)
        return mt_view_name(view, "0x%" PRIx64 " in %s", loop->offset, loop->spot.function);
    const char *first = mt_line_text(view, loop->spot.file, loop->spot.line);
    return loop->last_line > loop->spot.line
               ? mt_view_name(view, "%s-%" PRIu64 " in %s", first, loop->last_line,
                              loop->spot.function)
               : mt_view_name(view, "%s in %s", first, loop->spot.function);
}

static void print_ceilings(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_loop_summary *loops = summary->loops;
    const struct mt_machine *machine = &loops->machine;
    double share = mt_machine_core_share(machine, loops->busy_cpus);
    const char *levels = "";
    for (size_t i = 0; i < machine->level_count; i++) {
        struct mt_bandwidth each = mt_machine_bandwidth(machine, i, loops->busy_cpus);
        levels =
            mt_view_name(summary->view, "%s%s%s %.0f", levels, i ? ", " : "",
                         mt_machine_level_name(machine, i), fmax(each.read, each.update) / 1e9);
    }
    unsigned bits = machine->processor.vector_bits;
    mt_page_paragraph(page, "  ",
                      "One thread of this job can do %.0f Gflop/s on scalars and %.0f on %u-bit "
                      "vectors of doubles, and can move these GB/s: %s.",
                      share * mt_machine_flops(machine, 0) / 1e9,
                      share * mt_machine_flops(machine, mt_width_of(bits)) / 1e9, bits, levels);
}

static void print_at_the_limit(const struct mt_page *page, const struct mt_loop_summary *loops)
{
    double memory_s = 0, arithmetic_s = 0;
    const char *memory = mt_machine_level_name(&loops->machine, loops->machine.level_count - 1);
    for (size_t i = 0; i < loops->listed.count; i++) {
        const struct mt_loop *loop = loops->listed.items[i];
        if (!(loop->ceiling_share >= AT_THE_LIMIT))
            continue;
        if (loop->bound == MT_BOUND_BANDWIDTH && loop->limit == memory)
            memory_s += loop->seconds;
        else if (loop->vector_bits == loops->machine.processor.vector_bits &&
                 loop->demand.arithmetic_s >= AT_THE_LIMIT * loop->seconds)
            arithmetic_s += loop->seconds;
    }
    if (memory_s > 0)
        mt_page_paragraph(
            page, "  ",
            "%s of the time is in loops at the limit of the memory's bandwidth. There "
            "is nothing to gain in them but by moving fewer bytes.",
            mt_percent(mt_loop_time_share(loops, memory_s)).text);
    if (arithmetic_s > 0)
        mt_page_paragraph(
            page, "  ",
            "%s of the time is in loops at the limit of the CPU's arithmetic. There is "
            "nothing to gain in them but by doing fewer operations.",
            mt_percent(mt_loop_time_share(loops, arithmetic_s)).text);
}

static void add_row(struct mt_grid *grid, const struct mt_summary *summary,
                    const struct mt_loop *loop)
{
    const struct mt_loop_summary *loops = summary->loops;
    double far_bytes = loop->demand.traffic[loops->machine.level_count - 1];
    MT_GRID_ROW(grid, mt_percent(mt_loop_time_share(loops, loop->seconds)).text,
                loop->counted ? mt_count(loop->trips.value).text : "-",
                loop->counted ? mt_count(loop->flops.value).text : "-", width_text(loop).text,
                rate_text(loop, loop->flops.value, !loops->exact).text,
                rate_text(loop, loop->bytes.value, !loops->exact).text,
                rate_text(loop, far_bytes, !loops->exact).text, limit_text(loop).text,
                loop_text(summary->view, loop));
}

void mt_print_loops(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_loop_summary *loops = summary->loops;
    size_t shown = mt_page_table(page, "Loops", loops->listed.count);
    if (!shown)
        return;
    struct mt_grid grid = {0};
    MT_GRID_ROW(&grid, ">time", ">trips", ">flops", ">width", ">Gflop/s", ">GB/s", ">memory",
                "limit", "loop");
    for (size_t i = 0; i < shown; i++)
        add_row(&grid, summary, loops->listed.items[i]);
    mt_grid_print(&grid, page->stream);
    if (!loops->exact && !isnan(loops->flops.value))
        mt_page_paragraph(page, "  ",
                          "Counts are estimates, and rates are for one thread. GB/s is what a loop "
                          "loads and stores, and \"memory\" the GB/s predicted to and from main "
                          "memory. The job did %s flops in all (%s to %s).",
                          mt_count(loops->flops.value).text, mt_count(loops->flops.low).text,
                          mt_count(loops->flops.high).text);
    if (!loops->machine.assumed && !loops->exact)
        print_ceilings(page, summary);
    print_at_the_limit(page, loops);
    if (loops->caveat)
        mt_page_paragraph(page, "  ", "%s", loops->caveat);
}

void mt_print_inlined(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_view *view = summary->view;
    size_t timed = 0;
    while (timed < view->inlined.count && view->inlined.items[timed]->cost.samples)
        timed++;
    size_t shown = mt_page_table(page, "Inlined functions", timed);
    if (!shown)
        return;
    struct mt_grid grid = {0};
    MT_GRID_ROW(&grid, ">time", ">accesses", "function", "source");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_entry *function = view->inlined.items[i];
        MT_GRID_ROW(&grid, mt_percent(mt_view_time_share(view, &function->cost)).text,
                    mt_share(function->cost.memory.accesses, view->total.memory.accesses).text,
                    function->name, mt_line_text(view, function->file, function->line));
    }
    mt_grid_print(&grid, page->stream);
}
