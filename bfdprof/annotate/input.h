/* What bfdprof and annotate_objdump annotate: a program, and the sampled instructions of a data
 * file, an hpm_histogram or a vmon.out. */
#ifndef MT_ANNOTATE_INPUT_H
#define MT_ANNOTATE_INPUT_H

#include "bfdprof/annotate/weight.h"
#include "bfdprof/symbols/symbols.h"
#include "hpmprof/histogram_file.h"

struct mt_input {
    const char *program_path, *samples_path; /* as the user typed them */
    struct mt_symbols *symbols;
    struct mt_binary *program;

    bool is_histogram;
    struct mt_histogram histogram;
    struct mt_profile profile; /* with a histogram, the data file of the same job, or empty */

    struct mt_table instructions; /* sums by binary and offset, in order */
    struct mt_table binaries;     /* sums by binary, named by path */
    struct mt_columns columns;
};

void mt_input_init(struct mt_input *input, const char *program_path, const char *samples_path,
                   const struct mt_symbols_options *options);
void mt_input_close(struct mt_input *input);

/* Exits with a message if a file cannot be read, or the two do not belong together. */
void mt_input_read(struct mt_input *input, const char *search_path);

/* Its last step for a data file: fills the sums from the profile, in which `program_module` is the
 * program. */
void mt_input_add_profile(struct mt_input *input, mt_text program_module);

/* Writes the totals and the section on libraries, with which both programs begin. Says on standard
 * error which binaries lack debug information, or could not be used. */
void mt_put_opening(FILE *out, struct mt_input *input);

#endif
