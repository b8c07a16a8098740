/* bfdprof: samples by function, source file and line. */
#include "bfdprof/annotate/arguments.h"
#include "bfdprof/annotate/listing.h"

static const char help[] =
    "Usage: bfdprof [OPTIONS] EXECUTABLE SAMPLES\n"
    "\n"
    "Lists a run's samples by function, by source file, and on each line of the source.\n"
    "SAMPLES is memtrace.J.data or its folder, which gives all ranks, all libraries and\n"
    "memory locality; or one rank's hpm_histogram.J.RANK or vmon.out.J.RANK.\n"
    "\n"
    "  -i N                 step out of N inlined calls at most; 0 shows the inlined code's own\n"
    "                       lines (default: all, to the line of the outermost call)\n"
    "  -v                   also list every sampled address\n"
    "  -r                   leave out the source listings\n"
    "  -c N                 list the source of files with more than N hits (default: 3)\n"
    "  -d N                 names: -1 mangled, 0 demangled (default), 1 with their arguments\n"
    "  -I, --search-path FOLDERS\n"
    "                       where moved binaries and sources are, joined by colons\n"
    "  -h, --help           show this help\n"
    "  --version            show the version\n"
    "\n"
    "Example:\n"
    "  bfdprof ./app memtrace.4711.data | less\n";

int main(int argc, char **argv)
{
    static const struct option names[] = {MT_INPUT_OPTIONS, {0}};
    struct mt_symbols_options symbols = {0};
    struct mt_listing_options listing = {.unwind = MT_MOST_FRAMES, .sources = true, .cutoff = 3};
    for (int option; (option = mt_next_option(argc, argv, "hi:vrc:d:I:", names)) != -1;) {
        if (option == 'i')
            listing.unwind = (size_t)mt_option_integer("-i", optarg, -1, INT32_MAX);
        else if (option == 'v')
            listing.addresses = true;
        else if (option == 'r')
            listing.sources = false;
        else if (option == 'c')
            listing.cutoff = (uint64_t)mt_option_integer("-c", optarg, 0, INT32_MAX);
        else
            mt_input_option(option, help, &symbols);
    }
    struct mt_input input;
    mt_input_open_operands(&input, argc, argv, &symbols);
    mt_put_opening(stdout, &input);
    mt_put_listing(stdout, &input, &listing);
    mt_input_close(&input);
    mt_close_output(stdout, NULL);
    return MT_EXIT_OK;
}
