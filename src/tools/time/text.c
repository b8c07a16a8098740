#include "tools/time/text.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/time/loss_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 64 }; /* of the timeline; with its labels it fits in 80 */

static const char LETTERS[MT_SHOWN_PARTS + 1] = "csbpwtm";

static const char *share_text(struct mt_view *view, double seconds, double total_s)
{
    return isnan(seconds) ? "?"
                          : mt_view_name(view, "%.1f%%", total_s > 0 ? 100 * seconds / total_s : 0);
}

static bool is_shown(const struct mt_summary *summary, enum mt_shown_part part)
{
    return mt_profile_job(summary->profile)->uses_mpi ||
           (part != MT_SHOWN_MPI_WAIT && part != MT_SHOWN_MPI_TRANSFER);
}

static void add_titles(struct mt_grid *grid, const struct mt_summary *summary)
{
    for (enum mt_shown_part part = 0; part < MT_SHOWN_PARTS; part++)
        if (is_shown(summary, part))
            MT_CELLS(grid, mt_view_name(summary->view, ">%s", mt_shown_part_name(part)));
}

static void add_shares(struct mt_grid *grid, const struct mt_summary *summary,
                       const struct mt_division *division)
{
    for (enum mt_shown_part part = 0; part < MT_SHOWN_PARTS; part++)
        if (is_shown(summary, part))
            MT_CELLS(grid, share_text(summary->view, division->part_s[part], division->total_s));
}

static void print_asides(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_time_summary *time = summary->time;
    const struct mt_division *job = &time->job;
    struct mt_view *view = summary->view;
    const char *mpi = "", *off_cpu = "", *idle = "";
    if (isnan(job->part_s[MT_SHOWN_MPI_WAIT]))
        mpi = mt_view_name(view, "In MPI, waiting or transferring: %s. ",
                           share_text(view, job->unsplit_mpi_s, job->total_s));
    if (isnan(job->part_s[MT_SHOWN_BLOCKED]))
        off_cpu = mt_view_name(view, "Blocked or preempted: %s. ",
                               share_text(view, job->unsplit_off_cpu_s, job->total_s));
    if (time->idle_threads_s >= 0.01 * job->total_s && job->total_s > 0)
        idle = mt_view_name(view, "On average %.2f of %.0f threads were idle.",
                            time->idle_threads_s / job->total_s, time->team);
    if (*mpi || *off_cpu || *idle)
        mt_page_paragraph(page, "  ", "%s%s%s", mpi, off_cpu, idle);
}

void mt_print_time_division(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_time_summary *time = summary->time;
    if (!time)
        return;
    const char *title = "Where the time went";
    if (time->is_stretch)
        title = mt_view_name(summary->view, "%s from %s to %s", title,
                             mt_seconds(time->timeline.items[0].start_s).text,
                             mt_seconds(time->timeline.items[time->timeline.count - 1].end_s).text);
    mt_page_heading(page, mt_view_name(summary->view, "%s%s", title,
                                       time->rank_count > 1 ? " (the mean of the ranks)" : ""));
    struct mt_grid grid = {0};
    add_titles(&grid, summary);
    mt_grid_end_row(&grid);
    add_shares(&grid, summary, &time->job);
    mt_grid_end_row(&grid);
    mt_grid_print(&grid, page->stream);
    print_asides(page, summary);
}

/* The slices that one character of the timeline stands for. */
struct column {
    const struct mt_time_slice *first, *end;
    struct mt_division time;
};

static struct column column_at(const struct mt_time_summary *time, size_t index, size_t count)
{
    struct column column = {.first = time->timeline.items + index * time->timeline.count / count,
                            .end =
                                time->timeline.items + (index + 1) * time->timeline.count / count};
    for (const struct mt_time_slice *slice = column.first; slice < column.end; slice++)
        mt_division_add(&column.time, &slice->time, 1);
    return column;
}

static char chief_letter(const struct mt_division *time)
{
    double most = fmax(time->unsplit_mpi_s, time->unsplit_off_cpu_s);
    char letter = (char)(most <= 0 ? ' ' : time->unsplit_mpi_s == most ? 'M' : '?');
    for (enum mt_shown_part part = 0; part < MT_SHOWN_PARTS; part++)
        if (time->part_s[part] > most) {
            most = time->part_s[part];
            letter = LETTERS[part];
        }
    return letter;
}

/* From 0 to 9, for tenths. */
static char digit_of(double share)
{
    return (char)(share >= 0 ? '0' + (int)fmin(share * 10, 9) : ' ');
}

static const char *name_in(const struct mt_time_slice *slice, bool regions)
{
    return regions ? slice->region : slice->function;
}

static const char *commonest_name(const struct column *column, bool regions)
{
    const char *best = NULL;
    size_t most = 0;
    for (const struct mt_time_slice *slice = column->first; slice < column->end; slice++) {
        size_t count = 0;
        for (const struct mt_time_slice *other = slice; other < column->end; other++)
            count += name_in(slice, regions) && name_in(other, regions) == name_in(slice, regions);
        best = count > most ? name_in(slice, regions) : best;
        most = MT_MAX(most, count);
    }
    return best;
}

/* Draws the chief functions or regions as capital letters, and explains those that are commonest.
 */
static void print_names(const struct mt_page *page, const struct mt_summary *summary,
                        const struct column *columns, size_t count, bool regions)
{
    enum { MOST_NAMES = 6, LONGEST_NAME = 40 };
    const char *names[COLUMNS], *legend = "";
    char row[COLUMNS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        row[i] = (names[i] = commonest_name(&columns[i], regions)) ? '.' : ' ';
    for (int letter = 'A'; letter < 'A' + MOST_NAMES && strchr(row, '.'); letter++) {
        const char *chosen = NULL;
        for (size_t i = 0, most = 0; i < count; i++) {
            size_t equal = 0;
            for (size_t j = i; j < count; j++)
                equal += row[j] == '.' && names[j] == names[i];
            chosen = equal > most ? names[i] : chosen;
            most = MT_MAX(most, equal);
        }
        for (size_t i = 0; i < count; i++)
            row[i] = (char)(names[i] == chosen ? letter : row[i]);
        legend = mt_view_name(summary->view, "%s%s%c=%.*s", legend, *legend ? ", " : "", letter,
                              LONGEST_NAME, chosen);
    }
    if (!*legend)
        return;
    fprintf(page->stream, "  %-12s%s\n", regions ? "region" : "function", row);
    mt_page_paragraph(page, "                ", "%s", legend);
}

static void print_timeline(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_time_summary *time = summary->time;
    size_t count = MT_MIN(time->timeline.count, (size_t)COLUMNS);
    struct column columns[COLUMNS];
    char chief[COLUMNS + 1] = {0}, compute[COLUMNS + 1] = {0}, memory[COLUMNS + 1] = {0};
    double peak = 0;
    if (count < 2)
        return;
    for (size_t i = 0; i < time->timeline.count; i++)
        peak = fmax(peak, time->timeline.items[i].rss_bytes);
    for (size_t i = 0; i < count; i++) {
        columns[i] = column_at(time, i, count);
        chief[i] = chief_letter(&columns[i].time);
        compute[i] = digit_of(columns[i].time.part_s[MT_SHOWN_COMPUTE] / columns[i].time.total_s);
        memory[i] = digit_of(columns[i].end[-1].rss_bytes / peak);
    }
    mt_page_heading(page, mt_view_name(summary->view, "Timeline, from %s to %s",
                                       mt_seconds(columns[0].first->start_s).text,
                                       mt_seconds(columns[count - 1].end[-1].end_s).text));
    fprintf(page->stream, "  chief part  %s\n", chief);
    const char *legend = strchr(chief, 'M') ? "M=in MPI" : "";
    for (enum mt_shown_part part = 0; part < MT_SHOWN_PARTS; part++)
        if (strchr(chief, LETTERS[part]))
            legend = mt_view_name(summary->view, "%s%s%c=%s", legend, *legend ? ", " : "",
                                  LETTERS[part], mt_shown_part_name(part));
    mt_page_paragraph(page, "                ", "%s%s", legend,
                      strchr(chief, '?') ? " ?=blocked or preempted" : "");
    print_names(page, summary, columns, count, false);
    print_names(page, summary, columns, count, true);
    fprintf(page->stream, "  compute     %s\n", compute);
    if (peak > 0)
        fprintf(page->stream, "  memory      %s\n%16sin tenths: of the time, and of %s resident\n",
                memory, "", mt_bytes(peak).text);
    else
        fprintf(page->stream, "%16sin tenths of the time\n", "");
}

static void print_losses(const struct mt_page *page, const struct mt_summary *summary)
{
    static const double LEAST_SHARE = 0.005;
    const struct mt_time_summary *time = summary->time;
    struct mt_view *view = summary->view;
    double ranks = (double)time->rank_count, whole_s = time->job.total_s * ranks;
    size_t count = 0;
    while (count < time->losses.count && time->losses.items[count].seconds >= LEAST_SHARE * whole_s)
        count++;
    count = mt_page_table(page, "System time, blocked time and idle threads, by line", count);
    struct mt_grid grid = {0};
    MT_GRID_ROW(&grid, ">of elapsed", ">per rank", "what", "line", "called from");
    for (const struct mt_loss *loss = time->losses.items; loss < time->losses.items + count; loss++)
        MT_GRID_ROW(&grid, mt_share(loss->seconds, whole_s).text,
                    mt_seconds(loss->seconds / ranks).text, mt_loss_name(view, loss),
                    loss->spot.function ? mt_spot_text(view, &loss->spot) : "(no place)",
                    mt_loss_callers(view, loss, 1));
    mt_grid_print(&grid, page->stream);
    if (!time->observed && time->job.part_s[MT_SHOWN_BLOCKED] >= 0.02 * time->job.total_s)
        mt_page_paragraph(page, "  ",
                          "Blocked time has no lines, since no thread of ours looked for them. "
                          "MEMTRACE_OBSERVER=always starts one in a program that has no other.");
}

static int by_least_mpi(const void *left, const void *right)
{
    const struct mt_time_rank *a = *(const struct mt_time_rank *const *)left;
    const struct mt_time_rank *b = *(const struct mt_time_rank *const *)right;
    int order = MT_COMPARE(mt_division_mpi_s(&a->time), mt_division_mpi_s(&b->time));
    return order ? order : MT_COMPARE(a, b);
}

/* Where not all ranks fit, those shown are spread evenly from the least time in MPI to the most. */
static void print_ranks(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_time_summary *time = summary->time;
    if (time->rank_count < 2 || time->is_stretch)
        return;
    const struct mt_time_rank **ranks = mt_allocate(time->rank_count, sizeof(void *));
    for (size_t i = 0, count = 0; i < summary->ranks.count; i++)
        if (time->ranks[i].row)
            ranks[count++] = &time->ranks[i];
    qsort((void *)ranks, time->rank_count, sizeof(void *), by_least_mpi);
    size_t shown = MT_MIN(page->rows, time->rank_count);
    mt_page_heading(page, shown < time->rank_count
                              ? "Time by rank: a selection, from the least in MPI to the most"
                              : "Time by rank, from the least in MPI to the most");
    struct mt_grid grid = {0};
    MT_CELLS(&grid, ">rank");
    add_titles(&grid, summary);
    mt_grid_end_row(&grid);
    for (size_t i = 0; i < shown; i++) {
        const struct mt_time_rank *rank = ranks[i * (time->rank_count - 1) / MT_MAX(shown - 1, 1)];
        MT_CELLS(&grid, mt_figure("%lu", rank->row->rank).text);
        add_shares(&grid, summary, &rank->time);
        mt_grid_end_row(&grid);
    }
    mt_grid_print(&grid, page->stream);
    free((void *)ranks);
}

static void print_regions(const struct mt_page *page, const struct mt_summary *summary)
{
    const struct mt_entries *regions = &summary->view->regions;
    size_t shown =
        summary->time->is_stretch ? 0 : mt_page_table(page, "Time by region", regions->count);
    struct mt_grid grid = {0};
    MT_CELLS(&grid, ">time");
    add_titles(&grid, summary);
    MT_GRID_ROW(&grid, "region");
    for (size_t i = 0; i < shown; i++) {
        const struct mt_division *division = &summary->time->regions[regions->items[i]->index];
        MT_CELLS(&grid, isnan(division->total_s) ? "?" : mt_seconds(division->total_s).text);
        add_shares(&grid, summary, division);
        MT_GRID_ROW(&grid, regions->items[i]->name);
    }
    mt_grid_print(&grid, page->stream);
}

void mt_print_time(const struct mt_page *page, const struct mt_summary *summary)
{
    if (!summary->time)
        return;
    print_timeline(page, summary);
    print_losses(page, summary);
    print_ranks(page, summary);
    print_regions(page, summary);
}
