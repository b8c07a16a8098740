/* `memtrace calibrate`. */
#include "output/text/figures.h"
#include "output/text/grid.h"
#include "tools/calibrate/machine_file.h"
#include "tools/calibrate/measure.h"
#include "tools/calibrate/store.h"
#include "tools/cli/cli.h"
#include "tools/cli/quote.h"

#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "Usage: memtrace calibrate [-o FILE]\n"
    "Measures how fast this machine can compute and move data, in a few seconds. Reports hold\n"
    "each loop against these ceilings. They are kept in ~/.cache/memtrace for this model of CPU.\n"
    "Run it on an idle node, where it may use every CPU.\n\n"
    "Options:\n"
    "  -o, --output FILE  also write them to FILE, for 'memtrace report --machine FILE'\n\n"
    "Examples:\n"
    "  memtrace calibrate\n"
    "  srun --exclusive -N1 -n1 --cpu-bind=none memtrace calibrate -o node.json\n";

static struct mt_figure giga(double rate)
{
    return mt_figure("%.1f", rate / 1e9);
}

static void print_arithmetic(const struct mt_machine *machine)
{
    unsigned widest = mt_width_of(machine->processor.vector_bits);
    struct mt_grid grid = {0};
    puts("\nArithmetic on doubles, in Gflop/s");
    MT_GRID_ROW(&grid, "width", ">one core", ">all cores");
    for (unsigned width = 0; width <= widest; width++)
        MT_GRID_ROW(&grid, width ? mt_figure("%u bits", 64U << width).text : "scalar",
                    giga(mt_machine_flops(machine, width)).text,
                    width == widest && !machine->busy ? giga(machine->all_cores_flops).text : "");
    mt_grid_print(&grid, stdout);
}

static void print_memory(const struct mt_machine *machine)
{
    struct mt_grid grid = {0};
    puts("\nMemory, with bandwidths in GB/s");
    MT_GRID_ROW(&grid, "level", ">size", ">usable", ">latency", ">read", ">update", ">all read",
                ">all update");
    for (size_t i = 0; i < machine->level_count; i++) {
        const struct mt_memory_level *level = &machine->levels[i];
        MT_GRID_ROW(&grid, mt_machine_level_name(machine, i),
                    level->bytes > 0 ? mt_bytes(level->bytes).text : "",
                    level->usable_bytes < level->bytes ? mt_bytes(level->usable_bytes).text : "",
                    mt_figure("%.1f ns", 1e9 * level->latency_s).text,
                    giga(level->one_core.read).text, giga(level->one_core.update).text,
                    machine->busy ? "" : giga(level->all_cores.read).text,
                    machine->busy ? "" : giga(level->all_cores.update).text);
    }
    mt_grid_print(&grid, stdout);
}

static void print_machine(const struct mt_machine *machine)
{
    mt_put_text(stdout, machine->processor.name);
    printf(": %s at %.2f GHz\n", mt_plural((uint64_t)machine->cpus, "CPU").text,
           1e-9 / machine->cycle_s);
    print_arithmetic(machine);
    print_memory(machine);
    if (machine->busy)
        puts("\nOther work was running. So these ceilings may be too low, and those of all cores\n"
             "together are unknown. Calibrate again when the machine is idle.");
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'}, {0}};
    const char *output = NULL;
    while (mt_next_option(argc, argv, "o:", options) != -1)
        output = optarg;
    if (optind < argc)
        mt_fail_usage("calibrate takes no file to read; -o %s would write one", argv[optind]);
    struct mt_machine machine;
    const char *problem = mt_machine_measure(&machine);
    if (problem)
        mt_fail("%s", problem);
    bool piped = output && strcmp(output, "-") == 0;
    if (!piped)
        print_machine(&machine);
    char *path = mt_machine_keep(&machine);
    if (path && !piped) {
        fputs("\nKept in ", stdout);
        mt_put_text(stdout, path);
        putchar('\n');
    }
    free(path);
    if (output) {
        FILE *stream = mt_open_output(output);
        char *text = mt_machine_text(&machine);
        fputs(text, stream);
        free(text);
        mt_close_output(stream, output);
    }
    return MT_EXIT_OK;
}

MT_COMMAND(calibrate) = {
    .name = "calibrate",
    .summary = "measure this machine's ceilings of arithmetic and memory",
    .help = HELP,
    .run = run,
};
