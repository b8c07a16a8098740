#include "hpmprof/summary.h"

#include "base/printable.h"
#include "base/settings.h"
#include "base/sort.h"
#include "hpmprof/rates.h"
#include "runtime/session/output.h"
#include "runtime/session/session.h"

#include <inttypes.h>

static const char double_rule[] =
    "======================================================================\n";
static const char rule[] = "----------------------------------------------------------------\n";

struct item {
    mt_text name;
    uint64_t position;
};

/* A group's part of a profile, in the order in which it is shown. */
struct report {
    FILE *out;
    const struct mt_profile *profile;
    uint64_t group;
    struct mt_table events, regions, ranks; /* of struct item; a rank is in both of its fields */
};

#define EACH_ITEM(each, table)                                                                     \
    for (const struct item *each = (const struct item *)(table)->rows;                             \
         each && each < (const struct item *)(table)->rows + (table)->count; each++)

static void add_item(struct mt_table *items, mt_text name, uint64_t position)
{
    bool known = mt_table_find(items, &name);
    struct item *item = mt_table_get(items, &name);
    if (item)
        item->position = known ? MT_MIN(item->position, position) : position;
}

static int by_position(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    return a->position != b->position ? MT_COMPARE(a->position, b->position)
                                      : MT_COMPARE(a->name, b->name);
}

static void open_report(struct report *report, FILE *out, const struct mt_hpm_summary *summary)
{
    const struct mt_table empty = MT_TABLE_OF(struct item, position, 0);
    *report = (struct report){out, summary->profile, summary->group, empty, empty, empty};
    MT_EACH_ROW(row, report->profile, counter_event)
        if (row->group == report->group)
            add_item(&report->events, row->event, row->position);
    MT_EACH_ROW(row, report->profile, counter_region)
        if (row->group == report->group) {
            add_item(&report->regions, row->region, row->position);
            add_item(&report->ranks, row->rank, row->rank);
        }
    struct mt_table *lists[] = {&report->events, &report->regions, &report->ranks};
    for (size_t i = 0; i < MT_LENGTH(lists); i++)
        mt_sort(lists[i]->rows, lists[i]->count, sizeof(struct item), by_position);
}

static void close_report(struct report *report)
{
    mt_table_free(&report->events);
    mt_table_free(&report->regions);
    mt_table_free(&report->ranks);
}

static const char *text_of(const struct report *report, mt_text text)
{
    return mt_profile_string(report->profile, text);
}

static const struct mt_counter_region_row *use_of(const struct report *report, uint64_t rank,
                                                  mt_text region)
{
    return MT_PROFILE_FIND(report->profile, counter_region, .rank = rank, .region = region);
}

static const struct mt_counter_row *count_of(const struct report *report, uint64_t rank,
                                             mt_text region, mt_text event)
{
    return MT_PROFILE_FIND(report->profile, counter, .rank = rank, .region = region,
                           .event = event);
}

static void print_label(const struct report *report, mt_text event)
{
    const char *name = text_of(report, event);
    if (report->group == MT_LIST_GROUP)
        fprintf(report->out, "%s\n", name);
    else
        fprintf(report->out, "(%s) %s\n", name, mt_catalogue_find(name)->label);
}

static void print_distortion(const struct report *report)
{
    double cpu_s = 0, added_s = 0;
    uint64_t traced = 0;
    EACH_ITEM(rank, &report->ranks) {
        const struct mt_sampling_row *row =
            MT_PROFILE_FIND(report->profile, sampling, .rank = rank->position);
        if (row) {
            cpu_s += row->cpu_s;
            added_s += row->added_s;
            traced += row->traced;
        }
    }
    if (traced && cpu_s > 0)
        fprintf(report->out,
                "The counts include memory sampling, which traced %.1e accesses and took an\n"
                "estimated %.1f%% of the CPU time. MEMTRACE_SOURCE=none leaves it out.\n",
                (double)traced, 100 * added_s / cpu_s);
}

/* What the reader must know in order to trust the numbers. */
static void print_caveats(const struct report *report)
{
    if (!report->events.count)
        fputs("No event could be counted, so there are only times.\n", report->out);
    MT_EACH_ROW(row, report->profile, counter_event)
        if (row->group == report->group && row->missed_threads)
            fprintf(report->out, "%s leaves out %" PRIu64 " threads that could not be counted.\n",
                    text_of(report, row->event), row->missed_threads);
    print_distortion(report);
}

static void print_mismatch(const struct report *report, const struct mt_counter_region_row *use)
{
    fprintf(report->out, "mismatch in starts/stops for code block '%s'\n",
            MT_PRINTABLE(text_of(report, use->region)));
    fprintf(report->out, "  starts = %" PRIu64 "\n  stops  = %" PRIu64 "\n", use->calls,
            use->calls - use->left_open);
    fprintf(report->out, "  on rank %" PRIu64 ", where it is counted up to the end\n", use->rank);
}

static void print_region_heading(const struct report *report, mt_text region)
{
    const struct mt_counter_region_row *unbalanced = NULL;
    uint64_t calls = 0, ranks = 0;
    double total_s = 0, max_s = 0;
    EACH_ITEM(rank, &report->ranks) {
        const struct mt_counter_region_row *use = use_of(report, rank->position, region);
        if (!use)
            continue;
        ranks++;
        calls = MT_MAX(calls, use->calls);
        total_s += use->time_s;
        max_s = MT_MAX(max_s, use->time_s);
        unbalanced = !unbalanced && use->left_open ? use : unbalanced;
    }
    fprintf(report->out, "%s%s, call count = %" PRIu64 ", avg time = %.4f, max time = %.4f :\n",
            rule, MT_PRINTABLE(text_of(report, region)), calls, total_s / (double)ranks, max_s);
    if (unbalanced)
        print_mismatch(report, unbalanced);
}

static void print_spread(const struct report *report, mt_text region, mt_text event,
                         struct mt_counts *counts)
{
    const struct mt_counter_row *least = NULL, *most = NULL;
    double total = 0, seconds = 0, ranks = 0;
    EACH_ITEM(rank, &report->ranks) {
        const struct mt_counter_row *row = count_of(report, rank->position, region, event);
        const struct mt_counter_region_row *use = use_of(report, rank->position, region);
        if (!row || !use)
            continue;
        least = !least || row->value < least->value ? row : least;
        most = !most || row->value > most->value ? row : most;
        total += (double)row->value;
        seconds += use->time_s;
        ranks++;
    }
    if (!least)
        return;
    fprintf(report->out, "%14.6e %7" PRIu64 " %14.6e %7" PRIu64 " %14.6e ", (double)least->value,
            least->rank, (double)most->value, most->rank, total / ranks);
    print_label(report, event);
    mt_counts_add(counts, text_of(report, event), total / ranks, seconds / ranks);
}

static void print_all_ranks(const struct report *report, mt_text region)
{
    FILE *out = report->out;
    fputs("world_rank   elapsed(sec)", out);
    for (size_t i = 0; i < report->events.count; i++)
        fprintf(out, "%15s%zu", "counter", i + 1);
    fputc('\n', out);
    EACH_ITEM(rank, &report->ranks) {
        const struct mt_counter_region_row *use = use_of(report, rank->position, region);
        if (!use)
            continue;
        fprintf(out, "%-10" PRIu64 "   %12.3f", use->rank, use->time_s);
        EACH_ITEM(event, &report->events) {
            const struct mt_counter_row *row = count_of(report, use->rank, region, event->name);
            if (row)
                fprintf(out, "  %14" PRIu64, row->value);
            else
                fprintf(out, "  %14s", "-");
        }
        fputc('\n', out);
    }
    fputc('\n', out);
}

static uint64_t most_ranks_per_node(const struct mt_profile *profile)
{
    struct mt_table hosts = MT_TABLE_OF(struct item, position, 0);
    uint64_t most = 0;
    MT_EACH_ROW(row, profile, rank) {
        struct item *host = mt_table_get(&hosts, &row->host);
        if (host && ++host->position > most)
            most = host->position;
    }
    mt_table_free(&hosts);
    return most;
}

void mt_print_job_summary(FILE *out, const void *summary)
{
    struct report report;
    open_report(&report, out, summary);
    fprintf(out, "%sHardware counter summary for job %s, counter group %" PRIu64 ".\n", double_rule,
            text_of(&report, mt_profile_job(report.profile)->id), report.group);
    fprintf(out, "Number of MPI ranks in the reporting group = %u.\n", report.ranks.count);
    fprintf(out, "Max number of MPI ranks per node = %" PRIu64 ".\n%s",
            most_ranks_per_node(report.profile), double_rule);
    print_caveats(&report);
    EACH_ITEM(region, &report.regions) {
        struct mt_counts counts = {0};
        print_region_heading(&report, region->name);
        fputs("  -- Counter values for processes in this reporting group ----\n"
              "    min-value  min-rank    max-value  max-rank    avg-value   label\n",
              out);
        EACH_ITEM(event, &report.events)
            print_spread(&report, region->name, event->name, &counts);
        fputc('\n', out);
        if (mt_print_rates(out, &counts, report.profile, region->name))
            fputc('\n', out);
        if (((const struct mt_hpm_summary *)summary)->all_ranks)
            print_all_ranks(&report, region->name);
    }
    close_report(&report);
}

static void print_own_region(const struct report *report, const struct mt_counter_region_row *use)
{
    struct mt_counts counts = {0};
    fprintf(report->out, "%s%s, call count = %" PRIu64 ", elapsed time = %.4f\n", rule,
            MT_PRINTABLE(text_of(report, use->region)), use->calls, use->time_s);
    if (use->left_open)
        print_mismatch(report, use);
    EACH_ITEM(event, &report->events) {
        const struct mt_counter_row *row = count_of(report, use->rank, use->region, event->name);
        if (!row)
            continue;
        fprintf(report->out, "%15" PRIu64 " : ", row->value);
        print_label(report, event->name);
        mt_counts_add(&counts, text_of(report, event->name), (double)row->value, use->time_s);
    }
    fputc('\n', report->out);
    if (mt_print_rates(report->out, &counts, report->profile, use->region))
        fputc('\n', report->out);
}

void mt_print_process_summary(FILE *out, const void *summary)
{
    struct report report;
    open_report(&report, out, summary);
    fprintf(out, "%sHardware counter data, group = %" PRIu64, double_rule, report.group);
    if (mt_profile_job(report.profile)->uses_mpi)
        fprintf(out, ", rank = %" PRIu64, MT_ROWS(report.profile, counter_region)->rank);
    fprintf(out, ".\n%s", double_rule);
    print_caveats(&report);
    MT_EACH_ROW(use, report.profile, counter_region)
        print_own_region(&report, use);
    close_report(&report);
}

static void write_job_summaries(const struct mt_profile *job)
{
    struct mt_table groups = MT_TABLE_OF(struct item, position, 0);
    MT_EACH_ROW(row, job, counter_region)
        add_item(&groups, row->group, row->group);
    EACH_ITEM(group, &groups)
        mt_output_text(
            mt_print_job_summary,
            &(struct mt_hpm_summary){job, group->position, mt_settings.collect_all_counts},
            "hpm_job_summary.%s.%lu", mt_session.identity.job, group->position);
    mt_table_free(&groups);
}

static void write_summaries(const struct mt_outcome *outcome)
{
    const struct mt_identity *identity = &mt_session.identity;
    if (identity->uses_mpi && outcome->job)
        write_job_summaries(outcome->job);
    if (!MT_ROW_COUNT(outcome->own, counter_region))
        return;
    struct mt_hpm_summary own = {outcome->own, MT_ROWS(outcome->own, counter_region)->group, false};
    if (!identity->uses_mpi)
        mt_output_text(mt_print_process_summary, &own, "hpm_group%lu.%s.txt", own.group,
                       identity->job);
    else if (!mt_settings.gather || (outcome->writing_rank && !mt_settings.collect_all_counts))
        mt_output_text(mt_print_process_summary, &own, "hpm_process_summary.%s.%d", identity->job,
                       identity->rank);
}

MT_MODULE(counter_summaries) = {.write = write_summaries};
