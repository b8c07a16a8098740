/* The part of the command line that bfdprof and annotate_objdump share. */
#ifndef MT_ANNOTATE_ARGUMENTS_H
#define MT_ANNOTATE_ARGUMENTS_H

#include "bfdprof/annotate/input.h"
#include "tools/cli/cli.h"

// clang-format off
#define MT_INPUT_OPTIONS                                                                           \
    {"search-path", required_argument, NULL, 'I'},                                                 \
    {"help", no_argument, NULL, 'h'},                                                              \
    {"version", no_argument, NULL, 'V'}
// clang-format on

/* Acts on one of those, or on -d. Help and the version end the program. */
void mt_input_option(int option, const char *help, struct mt_symbols_options *options);

/* Opens the two operands that are left after the options, or fails with the usage. */
void mt_input_open_operands(struct mt_input *input, int argc, char **argv,
                            const struct mt_symbols_options *options);

#endif
