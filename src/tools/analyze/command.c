/* `memtrace analyze`. */
#include "base/spelling.h"
#include "model/entry.h"
#include "tools/analyze/results.h"
#include "tools/cli/cli.h"
#include "tools/cli/quote.h"
#include "tools/trace/find.h"
#include "tools/trace/lines.h"
#include "tools/view/focus.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { JSON = 256, RANGE, ZOOM_STOP, RANK, CORRECT, TOP, AFFINITY };

static const char HELP[] =
    "Usage: memtrace analyze [OPTIONS] [TRACE | FOLDER]\n"
    "Gives the footprints of spans, functions and objects, and the hot address ranges, of a\n"
    "trace from memtrace run --save-trace or from MemGaze.\n\n"
    "Options:\n"
    "      --json                 everything as JSON, with each instruction's class\n"
    "  -o, --output FILE          also write the spans as MemGaze's memgaze-fp.txt has them\n"
    "  -f, --function NAME        only from this function's first access to its last\n"
    "      --range FIRST-LAST     only these addresses, in hexadecimal\n"
    "  -b, --block-bits BITS      count footprints in blocks of 2^BITS bytes; 6 counts lines\n"
    "      --affinity             also which objects and blocks are used together; -b sizes them\n"
    "      --zoom-stop BYTES      do not divide a range of this size (default: 16384)\n"
    "      --top ROWS             of each table (default: 20; 0 shows all)\n"
    "      --rank RANK            which trace of a folder (default: the lowest rank's)\n"
    "  -I, --search-path FOLDERS  where moved binaries are, joined by colons\n\n"
    "Options for MemGaze's traces:\n"
    "  -p, --period LOADS         between samples (default: from memgaze.config)\n"
    "  -l, --binanlys FILE        the classes (default: the file beside the trace)\n"
    "  -s, --hpcstruct FILE       the functions, if the classes lack them (likewise)\n"
    "      --correct              let the trace overrule a class that it contradicts\n\n"
    "Examples:\n"
    "  memtrace run --save-trace ./app && memtrace analyze\n"
    "  memtrace analyze -f solve -b 6 memtrace.4711.0.trace\n"
    "  memtrace analyze --json -p 100000 app.trace\n";

struct request {
    const char *path, *output, *function;
    bool json, affinity, has_block_bits;
    int64_t rank;
    size_t top;
    struct mt_study_options study;
    struct mt_analysis_options analysis;
};

static void parse_range(const char *text, struct mt_analysis_options *options)
{
    int length = 0;
    if (sscanf(text, "%" SCNx64 " - %" SCNx64 " %n", &options->first, &options->last, &length) !=
            2 ||
        text[length] || options->first > options->last)
        mt_fail_usage("--range takes two addresses, such as 7f0000-7fffff, not '%s'", text);
}

static void apply_option(struct request *request, int option)
{
    switch (option) {
    case JSON:
        request->json = true;
        break;
    case 'o':
        request->output = optarg;
        break;
    case 'f':
        request->function = optarg;
        break;
    case RANGE:
        parse_range(optarg, &request->analysis);
        break;
    case 'b':
        request->analysis.drop_bits = (unsigned)mt_option_integer("--block-bits", optarg, 0, 40);
        request->has_block_bits = true;
        break;
    case AFFINITY:
        request->affinity = true;
        break;
    case ZOOM_STOP:
        request->analysis.narrowest = mt_option_integer("--zoom-stop", optarg, 64, INT64_MAX);
        break;
    case TOP:
        request->top = (size_t)mt_option_integer("--top", optarg, 0, INT32_MAX);
        break;
    case RANK:
        request->rank = mt_option_integer("--rank", optarg, 0, INT32_MAX);
        break;
    case 'I':
        request->study.search_path = optarg;
        break;
    case 'p':
        request->analysis.period = mt_option_integer("--period", optarg, 0, INT64_MAX);
        break;
    case 'l':
        request->study.binanlys = optarg;
        break;
    case 's':
        request->study.hpcstruct = optarg;
        break;
    case CORRECT:
        request->study.correct = true;
        break;
    default:
        request->path = optarg;
    }
}

static struct request parse_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, JSON},
        {"output", required_argument, NULL, 'o'},
        {"function", required_argument, NULL, 'f'},
        {"range", required_argument, NULL, RANGE},
        {"block-bits", required_argument, NULL, 'b'},
        {"zoom-stop", required_argument, NULL, ZOOM_STOP},
        {"affinity", no_argument, NULL, AFFINITY},
        {"spatial", no_argument, NULL, AFFINITY}, /* MemGaze's name */
        {"top", required_argument, NULL, TOP},
        {"rank", required_argument, NULL, RANK},
        {"search-path", required_argument, NULL, 'I'},
        {"period", required_argument, NULL, 'p'},
        {"binanlys", required_argument, NULL, 'l'},
        {"hpcstruct", required_argument, NULL, 's'},
        {"correct", no_argument, NULL, CORRECT},
        {"trace-dir", required_argument, NULL, 't'}, /* MemGaze's way to give the input */
        {0},
    };
    struct request request = {
        .rank = -1, .top = 20, .analysis = {.period = -1, .last = UINT64_MAX, .narrowest = 16384}};
    for (int option; (option = mt_next_option(argc, argv, "o:f:b:I:p:l:s:t:", options)) != -1;)
        apply_option(&request, option);
    if (argc - optind + !!request.path > 1)
        mt_fail_usage("give one trace or folder");
    int block_bits = request.has_block_bits ? (int)request.analysis.drop_bits : MT_LINE_BITS;
    request.analysis.affinity_bits = request.affinity ? block_bits : -1;
    if (!request.path)
        request.path = optind < argc ? argv[optind] : ".";
    return request;
}

static void open_study(struct mt_study *study, const struct request *request)
{
    size_t count, chosen = 0;
    struct mt_trace_file *files = mt_find_traces(request->path, &count);
    while (request->rank >= 0 && files[chosen].rank != (uint64_t)request->rank)
        if (++chosen == count)
            mt_fail("%s has no trace of rank %" PRId64, request->path, request->rank);
    if (count > 1 && request->rank < 0)
        mt_remark("%zu ranks saved a trace; this is rank %" PRIu64 "'s, and --rank gives another",
                  count, files->rank);
    mt_study_open(study, files[chosen].path, &request->study);
    mt_free_traces(files, count);
    if (!study->trace.accesses)
        mt_fail("%s holds no accesses%s", study->trace.path,
                study->trace.ours ? ": the run was too short to sample, so try memtrace run -p 0"
                                  : "");
}

/* memgaze-run leaves lines such as "-p 100000" there. In mode 0 the period is a time. */
static int64_t configured_period(const char *trace)
{
    char *path = mt_beside(trace, "memgaze.config");
    FILE *file = fopen(path, "re");
    int64_t period = -1;
    bool counts_loads = true;
    if (file) {
        struct mt_lines lines;
        mt_lines_open(&lines, file, path);
        while (mt_lines_next(&lines)) {
            const char *key = mt_lines_field(&lines);
            if (strcasecmp(key, "-p") == 0)
                period = (int64_t)mt_lines_number(&lines, 10, INT64_MAX, "a period");
            else if (strcasecmp(key, "-m") == 0)
                counts_loads = strcmp(lines.rest, "0") != 0;
        }
        char *problem = mt_lines_close(&lines);
        if (problem)
            mt_fail("%s", problem);
        fclose(file);
    }
    free(path);
    return counts_loads || period == 0 ? period : -1;
}

static mt_text find_function(const struct mt_trace *trace, const char *typed)
{
    size_t count = mt_texts_count(&trace->functions);
    const char **names = mt_allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = mt_texts_get(&trace->functions, i + 1);
        if (strcmp(names[i], typed) == 0) {
            free(names);
            return i + 1;
        }
    }
    size_t matches = 0, match = 0;
    for (size_t i = 0; i < count; i++)
        if (mt_name_matches(names[i], NULL, typed) && !matches++)
            match = i;
    if (matches > 1)
        mt_fail("'%s' may mean %zu functions; give the whole name, such as '%s'", typed, matches,
                names[match]);
    if (matches) {
        free(names);
        return match + 1;
    }
    const char *closest = mt_spelling_closest(typed, names, count);
    if (closest)
        mt_fail("%s has no access by '%s'; did you mean '%s'?", trace->path, typed, closest);
    mt_fail("%s has no access by '%s'; %s", trace->path, typed,
            count ? "--top 0 lists its functions" : "it names no functions, so give -l or -s");
}

static int run(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
    struct mt_study study;
    open_study(&study, &request);
    if (!study.trace.ours && request.analysis.period < 0)
        request.analysis.period = configured_period(study.trace.path);
    if (request.function)
        request.analysis.function = find_function(&study.trace, request.function);

    struct mt_analysis analysis;
    mt_analyze(&analysis, &study, &request.analysis);
    if (!analysis.total.accesses && !analysis.total.constants)
        mt_fail("%s has no access in that range of addresses", study.trace.path);
    json_t *results = mt_analysis_results(&analysis);
    if (request.output) {
        FILE *stream = mt_open_output(request.output);
        mt_results_print_memgaze(stream, results);
        mt_close_output(stream, request.output);
    }
    if (request.json)
        mt_put_json(stdout, json_incref(results));
    else
        mt_results_print(stdout, results, request.top ? request.top : SIZE_MAX);
    if (request.json)
        putchar('\n');
    json_decref(results);
    mt_analysis_free(&analysis);
    mt_study_close(&study);
    return MT_EXIT_OK;
}

MT_COMMAND(analyze) = {
    .name = "analyze",
    .summary = "find footprints and hot addresses in a saved trace",
    .help = HELP,
    .run = run,
};
