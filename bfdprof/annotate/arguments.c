#include "bfdprof/annotate/arguments.h"

#include "tools/cli/bundle.h"

#include <errno.h>
#include <stdlib.h>

void mt_input_option(int option, const char *help, struct mt_symbols_options *options)
{
    if (option == 'd') {
        options->demangling = (enum mt_demangling)mt_option_integer("-d", optarg, -1, 1);
    } else if (option == 'I') {
        static char *joined;
        char *before = joined;
        options->search_path = joined = mt_sprintf("%s:%s", before ? before : "", optarg);
        free(before);
    } else {
        fputs(option == 'h' ? help : PACKAGE_STRING "\n", stdout);
        mt_close_output(stdout, NULL);
        exit(MT_EXIT_OK);
    }
}

void mt_input_open_operands(struct mt_input *input, int argc, char **argv,
                            const struct mt_symbols_options *options)
{
    if (argc - optind != 2)
        mt_fail_usage("give an executable and one file of samples, as in: %s ./app "
                      "memtrace.4711.data",
                      program_invocation_short_name);
    struct mt_symbols_options all = *options;
    all.bundle = mt_bundle_root(mt_unbundled(argv[optind + 1]));
    mt_input_init(input, argv[optind], argv[optind + 1], &all);
    mt_input_read(input, options->search_path);
}
