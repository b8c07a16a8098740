/* `memtrace export`: hands a run to one of the registered exporters. */
#include "tools/cli/bundle.h"
#include "tools/cli/cli.h"
#include "tools/view/view.h"

/* Weak, because the linker defines them only if there is an exporter. */
extern const struct mt_exporter __start_mt_exporters[] __attribute__((weak));
extern const struct mt_exporter __stop_mt_exporters[] __attribute__((weak));

#define COUNT ((size_t)(__stop_mt_exporters - __start_mt_exporters))
enum { INTERNALS = 256, FIRST_FORMAT };

static void print_help(void)
{
    puts("Usage: memtrace export --FORMAT [OPTIONS] [FILE | FOLDER]\n"
         "Converts a run, by default the one in the current folder, for another tool.\n\n"
         "Formats:");
    for (size_t i = 0; i < COUNT; i++)
        printf("  --%-10s %s\n", __start_mt_exporters[i].name, __start_mt_exporters[i].summary);
    puts("\nOptions:\n"
         "  -o, --output PATH          the file or folder to write\n"
         "      --internals            keep the frames of MPI, the runtimes and memtrace\n"
         "  -I, --search-path FOLDERS  where moved binaries and sources are, joined by colons\n\n"
         "Examples:\n"
         "  memtrace export --callgrind -o callgrind.out.app . && kcachegrind callgrind.out.app\n"
         "  memtrace export --folded . | flamegraph.pl > time.svg\n"
         "  memtrace export --csv -o tables .");
}

static int run(int argc, char **argv)
{
    struct option options[COUNT + 4];
    for (size_t i = 0; i < COUNT; i++)
        options[i] = (struct option){.name = __start_mt_exporters[i].name, .val = FIRST_FORMAT + i};
    options[COUNT] = (struct option){"output", required_argument, NULL, 'o'};
    options[COUNT + 1] = (struct option){"search-path", required_argument, NULL, 'I'};
    options[COUNT + 2] = (struct option){"internals", no_argument, NULL, INTERNALS};
    options[COUNT + 3] = (struct option){0};

    const struct mt_exporter *exporter = NULL;
    const char *output = NULL, *search_path = NULL;
    for (int option; (option = mt_next_option(argc, argv, "o:I:", options)) != -1;) {
        if (option == 'o')
            output = optarg;
        else if (option == 'I')
            search_path = optarg;
        else if (option == INTERNALS)
            mt_views_show_internals();
        else if (exporter)
            mt_fail_usage("give only one format");
        else
            exporter = &__start_mt_exporters[option - FIRST_FORMAT];
    }
    if (!exporter)
        mt_fail_usage("give a format, such as --csv");
    if (argc - optind > 1)
        mt_fail_usage("give one file or folder, and name the output with -o");
    return exporter->run(mt_unbundled(optind < argc ? argv[optind] : "."), output, search_path);
}

MT_COMMAND(export) = {
    .name = "export",
    .summary = "convert a run for another tool",
    .run = run,
    .print_help = print_help,
};
