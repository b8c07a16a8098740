/* `memtrace report`. */
#include "tools/bundle/collect.h"
#include "tools/caches/caches.h"
#include "tools/calibrate/store.h"
#include "tools/cli/cli.h"
#include "tools/html/html.h"
#include "tools/report/json.h"
#include "tools/report/text.h"
#include "tools/time/summary.h"
#include "tools/time/text.h"

#include <limits.h>
#include <math.h>

enum { JSON = 256, HTML, MACHINE, BUNDLE, INTERNALS, CACHE, FROM, TO, DEFAULT_ROWS = 10 };

static const char HELP[] =
    "Usage: memtrace report [OPTIONS] [FILE | FOLDER]\n"
    "Shows what to change first, where the time went, and then the detail. Of a\n"
    "folder, by default the current one, it takes the newest job, and merges its parts.\n\n"
    "Options:\n"
    "  -s, --section NAMES        only these sections, such as findings,mpi; a wrong name lists "
    "all\n"
    "  -n, --top ROWS             the most rows in a table (default: 10)\n"
    "  -a, --all                  every row, and every finding in full\n"
    "  -f, --focus NAME           the histograms of one function, object or region\n"
    "      --from S, --to S       only the time profile, between these seconds of the run\n"
    "      --html FILE            one page that needs no network or server\n"
    "      --json                 everything, as JSON on standard output\n"
    "      --cache SPEC           miss ratios for other caches: 32K,1M,32M, or lstopo's XML file\n"
    "      --machine FILE         the compute nodes' ceilings, from 'memtrace calibrate -o FILE'\n"
    "      --bundle FILE          the run with its binaries and sources, for another machine\n"
    "      --internals            keep the functions of MPI, the runtimes and memtrace apart\n"
    "  -I, --search-path FOLDERS  where moved binaries and sources are, joined by colons\n\n"
    "Examples:\n"
    "  memtrace report\n"
    "  memtrace report --focus solve memtrace.4711.data\n"
    "  memtrace report --html report.html results\n"
    "  memtrace report --json | jq '.lines[0]'\n";

struct request {
    const char *input, *search_path, *html, *focus, *bundle;
    bool json;
    size_t rows;
    uint32_t sections;
    double from_s, to_s;
    bool is_stretch;
};

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"section", required_argument, NULL, 's'},
        {"top", required_argument, NULL, 'n'},
        {"all", no_argument, NULL, 'a'},
        {"focus", required_argument, NULL, 'f'},
        {"from", required_argument, NULL, FROM},
        {"to", required_argument, NULL, TO},
        {"html", required_argument, NULL, HTML},
        {"json", no_argument, NULL, JSON},
        {"cache", required_argument, NULL, CACHE},
        {"machine", required_argument, NULL, MACHINE},
        {"bundle", required_argument, NULL, BUNDLE},
        {"internals", no_argument, NULL, INTERNALS},
        {"search-path", required_argument, NULL, 'I'},
        {0},
    };
    struct request request = {.rows = DEFAULT_ROWS, .to_s = INFINITY};
    for (int option; (option = mt_next_option(argc, argv, "s:n:af:I:", options)) != -1;) {
        if (option == 'n')
            request.rows = (size_t)mt_option_integer("--top", optarg, 1, INT_MAX);
        else if (option == 's')
            request.sections |= mt_option_sections(optarg);
        else if (option == 'a')
            request.rows = INT_MAX;
        else if (option == 'f')
            request.focus = optarg;
        else if (option == FROM)
            request.from_s = mt_option_seconds("--from", optarg);
        else if (option == TO)
            request.to_s = mt_option_seconds("--to", optarg);
        else if (option == HTML)
            request.html = optarg;
        else if (option == BUNDLE)
            request.bundle = optarg;
        else if (option == INTERNALS)
            mt_views_show_internals();
        else if (option == JSON)
            request.json = true;
        else if (option == CACHE)
            mt_caches_choose(optarg);
        else if (option == MACHINE)
            mt_machine_choose_file(optarg);
        else
            request.search_path = optarg;
        request.is_stretch |= option == FROM || option == TO;
    }
    if (request.json + !!request.html + !!request.focus + !!request.sections + !!request.bundle > 1)
        mt_fail_usage("give only one of --json, --html, --focus, --section and --bundle");
    if (request.is_stretch && (request.html || request.focus || request.sections || request.bundle))
        mt_fail_usage("--from and --to go only with the plain report and with --json");
    if (request.from_s >= request.to_s)
        mt_fail_usage("--to must be later than --from");
    if (argc - optind > 1)
        mt_fail_usage("give one file or folder; 'memtrace diff' compares two");
    request.input = optind < argc ? argv[optind] : ".";
    return request;
}

static void write_html(const char *path, const struct mt_summary *summary)
{
    FILE *stream = mt_open_output(path);
    mt_report_html(stream, summary);
    mt_close_output(stream, path);
}

static void print_stretch(const struct mt_page *page, const struct mt_summary *summary)
{
    mt_print_job(page, "Job", summary);
    mt_print_time_division(page, summary);
    mt_print_time(page, summary);
    mt_print_functions(page, summary);
    mt_print_source_lines(page, summary);
    mt_print_call_tree(page, summary);
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct mt_summary *summary = request.is_stretch
                                     ? mt_summary_load_stretch(request.input, request.search_path,
                                                               request.from_s, request.to_s)
                                     : mt_summary_load(request.input, request.search_path);
    struct mt_page page = {stdout, mt_wants_colour(stdout), request.rows};
    if (request.json)
        mt_report_json(stdout, summary);
    else if (request.bundle)
        mt_write_bundle(request.bundle, summary->view, request.input);
    else if (request.html)
        write_html(request.html, summary);
    else if (request.is_stretch)
        print_stretch(&page, summary);
    else if (!request.focus)
        mt_report_text(&page, summary, request.sections ? request.sections : MT_ALL_SECTIONS);
    else if (!mt_report_focus(&page, summary, request.focus))
        mt_fail("no function, object or region is called '%s'; --all lists them", request.focus);
    mt_summary_unload(summary);
    return MT_EXIT_OK;
}

MT_COMMAND(report) = {
    .name = "report",
    .summary = "show a run's findings and profile",
    .help = HELP,
    .run = run,
};
