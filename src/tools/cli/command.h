/* The subcommands of `memtrace`, and the formats of `memtrace export`. Each lives in a file of its
 * own, which defines it with MT_COMMAND or MT_EXPORTER; nothing else needs to know of it. */
#ifndef MT_TOOLS_CLI_COMMAND_H
#define MT_TOOLS_CLI_COMMAND_H

#include "base/compiler.h"

enum mt_exit {
    MT_EXIT_OK,
    MT_EXIT_FAILED, /* bad or missing input, or output that could not be written */
    MT_EXIT_USAGE,
};

struct mt_command {
    const char *name;
    const char *summary;               /* a line in the list of commands */
    const char *help;                  /* what --help prints: usage, options, examples */
    int (*run)(int argc, char **argv); /* argv[0] is the name; returns an mt_exit */
    void (*print_help)(void);          /* in place of `help`, for text that is computed */
};

struct mt_exporter {
    const char *name; /* the option, without its dashes */
    const char *summary;
    /* `input` is a file or a folder, and `output` is NULL unless the user gave -o. */
    int (*run)(const char *input, const char *output, const char *search_path);
};

#define MT_REGISTERED(list) __attribute__((used, section(list), aligned(8)))
#define MT_COMMAND(name) static const struct mt_command name##_command MT_REGISTERED("mt_commands")
#define MT_EXPORTER(name)                                                                          \
    static const struct mt_exporter name##_exporter MT_REGISTERED("mt_exporters")

#endif
