/* `memtrace inst`: classes a binary's accesses from its code, and writes a .binanlys file. */
#include "arch/x86_64/inst/program.h"
#include "tools/cli/cli.h"
#include "tools/cli/progress.h"
#include "tools/cli/quote.h"
#include "tools/trace/binanlys.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LIST = 256 };

static const char HELP[] =
    "Usage: memtrace inst [OPTIONS] APP\n"
    "Classes each load and store of an x86-64 executable or library as constant, strided or\n"
    "indirect, and writes APP.binanlys in MemGaze's format. APP is neither run nor changed.\n\n"
    "Options:\n"
    "  -o, --output FOLDER  where the file goes; it is created (default: here)\n"
    "  -b, --outapp NAME    write NAME.binanlys\n"
    "      --list           also show each access with its stride, function and line\n"
    "  -l, --loads 0|1      0 leaves these out; the default of all five is 1\n"
    "  -s, --stores 0|1\n"
    "  -f, --frame 0|1      the constant ones\n"
    "  -t, --strided 0|1\n"
    "  -n, --indirect 0|1\n\n"
    "Examples:\n"
    "  memtrace inst ./app\n"
    "  memtrace inst --list -f 0 -t 0 ./app | grep solver.c\n";

struct request {
    const char *app, *folder, *name;
    bool list, loads, stores, patterns[MT_PATTERNS];
};

static bool parse_switch(int letter)
{
    return mt_option_integer((char[]){'-', (char)letter, '\0'}, optarg, 0, 1);
}

static struct request parse_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"app", required_argument, NULL, 'i'},      {"output", required_argument, NULL, 'o'},
        {"outapp", required_argument, NULL, 'b'},   {"list", no_argument, NULL, LIST},
        {"loads", required_argument, NULL, 'l'},    {"stores", required_argument, NULL, 's'},
        {"frame", required_argument, NULL, 'f'},    {"strided", required_argument, NULL, 't'},
        {"indirect", required_argument, NULL, 'n'}, {0},
    };
    static const char pattern_letters[] = "ftn";
    struct request request = {.loads = true, .stores = true, .patterns = {true, true, true}};
    for (int option; (option = mt_next_option(argc, argv, "i:o:b:l:s:f:t:n:", options)) != -1;) {
        if (option == 'i')
            request.app = optarg;
        else if (option == 'o')
            request.folder = optarg;
        else if (option == 'b')
            request.name = optarg;
        else if (option == LIST)
            request.list = true;
        else if (option == 'l')
            request.loads = parse_switch(option);
        else if (option == 's')
            request.stores = parse_switch(option);
        else
            request.patterns[strchr(pattern_letters, option) - pattern_letters] =
                parse_switch(option);
    }
    if (argc - optind + !!request.app != 1)
        mt_fail_usage("give one executable or library");
    request.app = request.app ? request.app : argv[optind];
    return request;
}

static bool is_wanted(const struct request *request, const struct mt_operand *operand)
{
    return request->patterns[operand->pattern] &&
           ((operand->load && request->loads) || (operand->store && request->stores));
}

static void list_operand(struct mt_binary *binary, const struct mt_operand *operand)
{
    struct mt_location location;
    char stride[24] = "-";
    mt_binary_locate(binary, operand->offset, &location);
    if (operand->stride)
        snprintf(stride, sizeof stride, "%" PRId64, operand->stride);
    else if (operand->pattern == MT_PATTERN_STRIDED)
        snprintf(stride, sizeof stride, "?");
    printf("%#10" PRIx64 " %-6s %-8s %7s  ", operand->offset,
           !operand->store ? "load"
           : operand->load ? "modify"
                           : "store",
           mt_pattern_name(operand->pattern), stride);
    mt_put_text(stdout, location.function ? location.function : "??");
    if (location.frames[0].file) {
        fputs("  ", stdout);
        mt_put_text(stdout, mt_base_name(location.frames[0].file));
        printf(":%u", location.frames[0].line);
    }
    putchar('\n');
}

static void write_classes(const struct request *request, struct mt_program *program,
                          const char *path)
{
    size_t counts[MT_PATTERNS] = {0};
    FILE *stream = mt_open_output(path);
    if (request->list)
        puts("   Address Kind   Class     Stride  Function and line");
    for (size_t i = 0; i < program->count; i++) {
        struct mt_function *function = &program->functions[i];
        if (!request->list)
            mt_progress("Classing accesses", i, program->count);
        mt_program_classify(program, function);
        for (size_t k = 0; k < function->operand_count; k++) {
            const struct mt_operand *operand = &function->operands[k];
            if (!is_wanted(request, operand))
                continue;
            mt_binanlys_put(stream, operand->offset, operand, function->symbol);
            counts[operand->pattern]++;
            if (request->list)
                list_operand(program->binary, operand);
        }
    }
    mt_close_output(stream, path);
    mt_remark("wrote %s: %zu constant, %zu strided and %zu indirect accesses in %zu functions",
              path, counts[MT_PATTERN_CONSTANT], counts[MT_PATTERN_STRIDED],
              counts[MT_PATTERN_INDIRECT], program->count);
}

static int run(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
#ifndef HAVE_ZYDIS
    mt_fail("this build cannot read x86-64 code: install libzydis-dev and build again");
#endif
    struct mt_symbols *symbols = mt_symbols_open(&(struct mt_symbols_options){0});
    struct mt_program program;
    mt_program_open(&program, mt_symbols_binary(symbols, request.app, ""));
    if (mt_binary_state(program.binary) == MT_BINARY_MISSING)
        mt_fail("%s was not found, or is not an executable or library", request.app);
    if (!program.count)
        mt_fail("%s holds no x86-64 functions", request.app);
    int error = request.folder ? mt_make_folder(request.folder) : 0;
    if (error)
        mt_fail("cannot make the folder %s: %s", request.folder, strerror(error));
    char *path = mt_sprintf("%s%s%s.binanlys", request.folder ? request.folder : "",
                            request.folder ? "/" : "",
                            request.name ? request.name : mt_base_name(request.app));
    write_classes(&request, &program, path);
    free(path);
    mt_program_close(&program);
    mt_symbols_close(symbols);
    return MT_EXIT_OK;
}

MT_COMMAND(inst) = {
    .name = "inst",
    .summary = "class a binary's loads and stores from its code",
    .help = HELP,
    .run = run,
};
