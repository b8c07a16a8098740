/* `memtrace`: finds the subcommand and runs it. */
#include "base/spelling.h"
#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

extern const struct mt_command __start_mt_commands[], __stop_mt_commands[];

#define COUNT ((size_t)(__stop_mt_commands - __start_mt_commands))

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct mt_command *)a)->name, ((const struct mt_command *)b)->name);
}

static void print_help(FILE *stream)
{
    struct mt_command sorted[COUNT];
    memcpy(sorted, __start_mt_commands, sizeof sorted);
    qsort(sorted, COUNT, sizeof *sorted, by_name);
    fputs("Usage: memtrace COMMAND [OPTIONS] [ARGUMENTS]\n"
          "Shows where an MPI job spends its time, and which lines use memory badly.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < COUNT; i++)
        fprintf(stream, "  %-9s %s\n", sorted[i].name, sorted[i].summary);
    fputs("\nOptions:\n"
          "  -h, --help     show this help; after a command, show that command's\n"
          "  -V, --version  show the version\n\n"
          "Examples:\n"
          "  mpirun -np 64 memtrace run -o before ./app\n"
          "  memtrace report before\n"
          "  memtrace report --html report.html before\n"
          "  memtrace diff before after\n\n"
          "Exit status:\n"
          "  0  success\n"
          "  1  input that cannot be read, or output that cannot be written\n"
          "  2  a mistake on the command line\n",
          stream);
}

static const struct mt_command *find_command(const char *typed)
{
    const char *names[COUNT + 2];
    for (size_t i = 0; i < COUNT; i++) {
        names[i] = __start_mt_commands[i].name;
        if (strcmp(names[i], typed) == 0)
            return &__start_mt_commands[i];
    }
    names[COUNT] = "--help";
    names[COUNT + 1] = "--version";
    const char *closest = mt_spelling_closest(typed, names, COUNT + 2);
    if (closest)
        mt_fail_usage("unknown command '%s'; did you mean '%s'?", typed, closest);
    mt_fail_usage("unknown command '%s'", typed);
}

static bool is_one_of(const char *word, const char *bare, const char *letter)
{
    return strcmp(word + (strncmp(word, "--", 2) == 0 ? 2 : 0), bare) == 0 ||
           strcmp(word, letter) == 0;
}

static int dispatch(int argc, char **argv)
{
    if (is_one_of(argv[0], "version", "-V")) {
        puts(PACKAGE_STRING);
        return MT_EXIT_OK;
    }
    bool help = is_one_of(argv[0], "help", "-h");
    if (help && argc == 1) {
        print_help(stdout);
        return MT_EXIT_OK;
    }
    const struct mt_command *command = find_command(argv[help]);
    mt_set_command(command);
    if (help || (argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))) {
        mt_print_command_help();
        return MT_EXIT_OK;
    }
    return command->run(argc, argv);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return MT_EXIT_USAGE;
    }
    int status = dispatch(argc - 1, argv + 1);
    mt_close_output(stdout, NULL);
    return status;
}
