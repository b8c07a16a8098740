/* `memtrace diff`. */
#include "tools/cli/cli.h"
#include "tools/diff/print.h"
#include "tools/report/text.h"

#include <limits.h>
#include <stdlib.h>

enum { JSON = 256, DEFAULT_ROWS = 8, DEFAULT_THRESHOLD = 10 };

static const char HELP[] =
    "Usage: memtrace diff [OPTIONS] BEFORE AFTER\n"
    "Shows what changed between two runs, by function, region and MPI routine, and\n"
    "whether each change is more than noise. A run is a data file or a folder.\n\n"
    "Options:\n"
    "  -t, --threshold PERCENT    how much two runs of one program may differ (default: 10)\n"
    "  -n, --top ROWS             the most functions, regions and routines (default: 8)\n"
    "  -a, --all                  all of them\n"
    "      --json                 every measure, as JSON on standard output\n"
    "  -I, --search-path FOLDERS  where moved binaries are, joined by colons\n\n"
    "Examples:\n"
    "  memtrace diff before after\n"
    "  memtrace diff -t 3 memtrace.4711.data memtrace.4712.data\n";

struct request {
    const char *search_path;
    int64_t threshold;
    size_t rows;
    bool json;
};

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"threshold", required_argument, NULL, 't'},
        {"top", required_argument, NULL, 'n'},
        {"all", no_argument, NULL, 'a'},
        {"json", no_argument, NULL, JSON},
        {"search-path", required_argument, NULL, 'I'},
        {0},
    };
    struct request request = {.threshold = DEFAULT_THRESHOLD, .rows = DEFAULT_ROWS};
    for (int option; (option = mt_next_option(argc, argv, "t:n:aI:", options)) != -1;) {
        if (option == 't')
            request.threshold = mt_option_integer("--threshold", optarg, 0, 1000);
        else if (option == 'I')
            request.search_path = optarg;
        else if (option == JSON)
            request.json = true;
        else
            request.rows = option == 'a' ? INT_MAX : mt_option_integer("--top", optarg, 1, INT_MAX);
    }
    if (argc - optind != 2)
        mt_fail_usage("give two runs, each a data file or a folder");
    return request;
}

/* A diff needs only functions, so a rebuilt binary matters only if the run saved no names. */
static struct mt_summary *load(const char *path, const char *search_path)
{
    struct mt_summary *summary = mt_summary_open(mt_view_load(path, search_path));
    if (!MT_ROW_COUNT(summary->profile, symbol))
        for (size_t i = 0; i < summary->binary_problems.count; i++)
            mt_remark("%s", summary->binary_problems.items[i]);
    return summary;
}

static void warn_if_unlike(const struct mt_summary *before, const struct mt_summary *after)
{
    if (before->ranks.count != after->ranks.count)
        mt_remark("the runs have %zu and %zu ranks; figures are means per rank",
                  before->ranks.count, after->ranks.count);
    if (before->view->total.memory.exact > 0 || after->view->total.memory.exact > 0)
        mt_remark("the exact mode slows a program many times, so compare only the miss ratios");
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct mt_summary *before = load(argv[optind], request.search_path);
    struct mt_summary *after = load(argv[optind + 1], request.search_path);
    struct mt_comparison comparison = mt_compare(before, after, (double)request.threshold / 100);
    struct mt_page page = {stdout, mt_wants_colour(stdout), request.rows};
    warn_if_unlike(before, after);
    if (request.json) {
        mt_put_comparison_json(stdout, &comparison);
    } else {
        mt_print_job(&page, "Before: job", before);
        mt_print_job(&page, "After: job", after);
        mt_print_comparison(&page, &comparison);
        printf("\nnoise: within the sampling error, or the %d%% by which runs may differ.\n",
               (int)request.threshold);
    }
    free(comparison.items);
    mt_summary_unload(after);
    mt_summary_unload(before);
    return MT_EXIT_OK;
}

MT_COMMAND(diff) = {
    .name = "diff",
    .summary = "show what changed between two runs",
    .help = HELP,
    .run = run,
};
