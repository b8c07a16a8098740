/* `memtrace report`. */
#include "bfdprof/cli/cli.h"
#include "bfdprof/report/json.h"

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, {0}};
    bool json = false;
    while (mt_next_option(argc, argv, "", options) != -1)
        json = true;
    if (!json)
        mt_fail_usage("give --json");
    struct mt_view *view = mt_view_load(optind < argc ? argv[optind] : ".", NULL);
    mt_report_json(stdout, view);
    mt_view_unload(view);
    return MT_EXIT_OK;
}

MT_COMMAND(report) = {
    .name = "report",
    .summary = "show a run's profile",
    .help = "Usage: memtrace report --json [FILE | FOLDER]\n",
    .run = run,
};
