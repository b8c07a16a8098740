/* `memtrace diff`. */
#include "tools/calibrate/store.h"
#include "tools/cli/cli.h"
#include "tools/diff/machine.h"
#include "tools/diff/noise.h"
#include "tools/diff/print.h"
#include "tools/diff/repairs.h"
#include "tools/diff/scaling_print.h"
#include "tools/loops/loops.h"
#include "tools/report/text.h"
#include "tools/report/values.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { JSON = 256, FAIL_ABOVE, SCALING, MACHINE, DEFAULT_ROWS = 8, MOST_PERCENT = 1000 };
/* Apart from the statuses of errors, so that a script can tell a slowdown from a failure. */
enum { EXIT_SLOWER = 3 };
static const double DEFAULT_THRESHOLD = 0.1;

static const char HELP[] =
    "Usage: memtrace diff [OPTIONS] BEFORE AFTER\n"
    "       memtrace diff [OPTIONS] RUN RUN RUN...\n"
    "Shows what changed between two runs, by function, region and MPI routine, and\n"
    "whether each change is more than noise. Given runs on different numbers of ranks,\n"
    "it shows what stops scaling. A run is a data file or a folder.\n\n"
    "Options:\n"
    "  -t, --threshold PERCENT    how much two runs of one program may differ (default: 10)\n"
    "      --fail-above PERCENT   exit with 3 if AFTER is slower by more than this, and the noise\n"
    "      --scaling KIND         strong or weak; with it, two runs are enough to show scaling\n"
    "  -n, --top ROWS             the most functions, regions and routines (default: 8)\n"
    "  -a, --all                  all of them\n"
    "      --json                 every measure, as JSON on standard output\n"
    "      --machine FILE         the compute nodes' ceilings, from 'memtrace calibrate -o FILE'\n"
    "  -I, --search-path FOLDERS  where moved binaries are, joined by colons\n\n"
    "Examples:\n"
    "  memtrace diff before after\n"
    "  memtrace diff -t 3 --fail-above 5 memtrace.4711.data memtrace.4712.data\n"
    "  memtrace diff on-16 on-64 on-256\n";

struct request {
    const char *search_path;
    double threshold, fail_above; /* fractions; the second is NAN unless it was given */
    enum mt_scaling_kind kind;
    size_t rows, runs;
    bool json, scaling;
};

static double option_fraction(const char *option, const char *value)
{
    char *end;
    double percent = strtod(value, &end);
    if (end == value || end[strspn(end, " \t\r%")] || !(percent >= 0 && percent <= MOST_PERCENT))
        mt_fail_usage("%s takes a percentage from 0 to %d, such as 5 or 2.5%%, not '%s'", option,
                      MOST_PERCENT, value);
    return percent / 100;
}

static enum mt_scaling_kind option_kind(const char *value)
{
    if (strcasecmp(value, "strong") != 0 && strcasecmp(value, "weak") != 0)
        mt_fail_usage("--scaling takes strong or weak, not '%s'", value);
    return strcasecmp(value, "weak") == 0 ? MT_SCALING_WEAK : MT_SCALING_STRONG;
}

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"threshold", required_argument, NULL, 't'},
        {"fail-above", required_argument, NULL, FAIL_ABOVE},
        {"scaling", required_argument, NULL, SCALING},
        {"top", required_argument, NULL, 'n'},
        {"all", no_argument, NULL, 'a'},
        {"json", no_argument, NULL, JSON},
        {"machine", required_argument, NULL, MACHINE},
        {"search-path", required_argument, NULL, 'I'},
        {0},
    };
    struct request request = {
        .threshold = DEFAULT_THRESHOLD, .fail_above = NAN, .rows = DEFAULT_ROWS};
    for (int option; (option = mt_next_option(argc, argv, "t:n:aI:", options)) != -1;) {
        if (option == 't')
            request.threshold = option_fraction("--threshold", optarg);
        else if (option == FAIL_ABOVE)
            request.fail_above = option_fraction("--fail-above", optarg);
        else if (option == SCALING)
            request.kind = option_kind(optarg);
        else if (option == MACHINE)
            mt_machine_choose_file(optarg);
        else if (option == 'I')
            request.search_path = optarg;
        else if (option == JSON)
            request.json = true;
        else
            request.rows = option == 'a' ? INT_MAX : mt_option_integer("--top", optarg, 1, INT_MAX);
    }
    request.runs = (size_t)(argc - optind);
    request.scaling = request.runs > 2 || request.kind != MT_SCALING_GUESS;
    if (request.runs < 2 || request.runs > MT_MOST_SCALING_RUNS)
        mt_fail_usage("give two runs, or up to %d for scaling, each a data file or a folder",
                      MT_MOST_SCALING_RUNS);
    if (request.scaling && !isnan(request.fail_above))
        mt_fail_usage("--fail-above compares two runs, and does not apply to scaling");
    return request;
}

/* A diff needs only functions, so a rebuilt binary matters only if the run saved no names. */
static struct mt_summary *load(const char *path, const char *search_path)
{
    struct mt_summary *summary = mt_summary_open(mt_view_load(path, search_path));
    if (!MT_ROW_COUNT(summary->profile, symbol))
        for (size_t i = 0; i < summary->binary_problems.count; i++)
            mt_remark("%s", summary->binary_problems.items[i]);
    if (summary->loops->exact)
        mt_remark("the exact mode slows a program many times, so compare only the miss ratios");
    return summary;
}

static void explain_noise(const struct mt_page *page, double threshold,
                          struct mt_machine_noise machine)
{
    fputc('\n', page->stream);
    mt_page_paragraph(page, "",
                      "noise: within the sampling error, or the %g%% by which runs may "
                      "differ.",
                      100 * threshold);
    if (machine.speed >= MT_LEAST_CHANGE)
        mt_page_paragraph(page, "",
                          "The same binaries ran the same command and did the same counted work, "
                          "so the %.0f%% by which their speed differs is taken for noise too.",
                          100 * machine.speed);
    if (machine.preemption >= MT_LEAST_CHANGE)
        mt_page_paragraph(page, "",
                          "Other processes took the CPUs for %.0f%% longer in one of the runs, "
                          "which is taken for noise too.",
                          100 * machine.preemption);
}

static int status_of(const struct mt_change *time, double fail_above)
{
    double slowdown = time->after / time->before - 1;
    if (time->verdict != MT_HIGHER || !(slowdown > fail_above))
        return MT_EXIT_OK;
    mt_remark("the later run is %.1f%% slower, which is above %g%% and beyond the noise",
              100 * slowdown, 100 * fail_above);
    return EXIT_SLOWER;
}

static int compare_two(const struct mt_page *page, const struct request *request,
                       const struct mt_summary *before, const struct mt_summary *after)
{
    if (before->ranks.count != after->ranks.count)
        mt_remark("the runs have %zu and %zu ranks; figures are means per rank, and --scaling "
                  "shows what stops scaling",
                  before->ranks.count, after->ranks.count);
    struct mt_comparison plain = mt_compare(before, after, request->threshold, 0);
    struct mt_machine_noise machine = mt_machine_noise(before, after, &plain);
    struct mt_comparison comparison =
        mt_compare(before, after, request->threshold, machine.preemption + machine.speed);
    struct mt_repairs repairs = mt_find_repairs(before, after);
    if (request->json) {
        mt_put_json(page->stream, MT_JSON_OBJECT("format", json_integer(1), "changes",
                                                 mt_comparison_json(&comparison), "machine_noise",
                                                 mt_json_real(machine.preemption + machine.speed),
                                                 "repairs", mt_repairs_json(&repairs)));
        fputc('\n', page->stream);
    } else {
        mt_print_job(page, "Before: job", before);
        mt_print_job(page, "After: job", after);
        mt_print_repairs(page, &repairs);
        mt_print_comparison(page, &comparison);
        explain_noise(page, request->threshold, machine);
    }
    int status = status_of(&comparison.items[0].changes[0], request->fail_above);
    free(repairs.list.items);
    free(comparison.items);
    free(plain.items);
    return status;
}

static int compare_scaling(const struct mt_page *page, const struct request *request,
                           struct mt_summary *const *runs)
{
    for (size_t i = 0; i < request->runs; i++)
        if (!mt_profile_complete(runs[i]->profile))
            mt_fail("job %s is incomplete, so its times say nothing of scaling",
                    mt_profile_string(runs[i]->profile, mt_profile_job(runs[i]->profile)->id));
    struct mt_scaling scaling =
        mt_compare_scaling(runs, request->runs, request->kind, request->threshold);
    if (request->json)
        mt_put_scaling_json(page->stream, &scaling);
    else
        mt_print_scaling(page, &scaling);
    free(scaling.rows.items);
    return MT_EXIT_OK;
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct mt_page page = {stdout, mt_wants_colour(stdout), request.rows};
    struct mt_summary *runs[MT_MOST_SCALING_RUNS] = {0};
    char **paths = argv + optind;
    for (size_t i = 0; i < request.runs; i++)
        runs[i] = load(paths[i], request.search_path);
    int status = request.scaling ? compare_scaling(&page, &request, runs)
                                 : compare_two(&page, &request, runs[0], runs[1]);
    for (size_t i = 0; i < request.runs; i++)
        mt_summary_unload(runs[i]);
    return status;
}

MT_COMMAND(diff) = {
    .name = "diff",
    .summary = "show what changed between runs, or what stops scaling",
    .help = HELP,
    .run = run,
};
