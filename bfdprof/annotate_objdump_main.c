/* annotate_objdump: samples by machine instruction. */
#include "bfdprof/annotate/arguments.h"
#include "bfdprof/annotate/dump.h"

static const char help[] =
    "Usage: annotate_objdump [OPTIONS] EXECUTABLE SAMPLES\n"
    "\n"
    "Disassembles the functions that were sampled, with the samples of each instruction.\n"
    "SAMPLES is memtrace.J.data or its folder, which gives all ranks, all libraries and\n"
    "memory locality; or one rank's hpm_histogram.J.RANK or vmon.out.J.RANK.\n"
    "\n"
    "  -a, --all            disassemble all of the executable's .text section\n"
    "  -S, --source         show each source line in front of its instructions\n"
    "  -d N                 names: -1 mangled, 0 demangled (default), 1 with their arguments\n"
    "  -I, --search-path FOLDERS\n"
    "                       where moved binaries and sources are, joined by colons\n"
    "  -h, --help           show this help\n"
    "  --version            show the version\n"
    "\n"
    "Example:\n"
    "  annotate_objdump -S ./app memtrace.4711.data | less\n";

int main(int argc, char **argv)
{
    static const struct option names[] = {
        {"all", no_argument, NULL, 'a'}, {"source", no_argument, NULL, 'S'}, MT_INPUT_OPTIONS, {0}};
    struct mt_symbols_options symbols = {0};
    struct mt_dump_options dump = {0};
    for (int option; (option = mt_next_option(argc, argv, "haSd:I:", names)) != -1;) {
        if (option == 'a')
            dump.all = true;
        else if (option == 'S')
            dump.sources = true;
        else
            mt_input_option(option, help, &symbols);
    }
    struct mt_input input;
    mt_input_open_operands(&input, argc, argv, &symbols);
    mt_put_opening(stdout, &input);
    mt_put_dump(stdout, &input, &dump);
    mt_input_close(&input);
    mt_close_output(stdout, NULL);
    return MT_EXIT_OK;
}
