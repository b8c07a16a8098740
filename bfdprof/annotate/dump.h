/* annotate_objdump's sections: each sampled binary's instructions. */
#ifndef MT_ANNOTATE_DUMP_H
#define MT_ANNOTATE_DUMP_H

#include "bfdprof/annotate/input.h"

struct mt_dump_options {
    bool all;     /* all of the program's .text, and not only the functions that were sampled */
    bool sources; /* a source line in front of the instructions that it became */
};

void mt_put_dump(FILE *out, const struct mt_input *input, const struct mt_dump_options *options);

#endif
