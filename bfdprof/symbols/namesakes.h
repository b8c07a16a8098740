/* Functions of one binary that would be shown under one name: static functions of different files,
 * C++ overloads, and procedures that different Fortran hosts contain. Which they are depends on the
 * binary alone, not on what a run sampled, so a function has the same name in every report. */
#ifndef MT_SYMBOLS_NAMESAKES_H
#define MT_SYMBOLS_NAMESAKES_H

#include "base/elf_symbols.h"
#include "bfdprof/symbols/debug_info.h"

struct mt_namesakes {
    const struct mt_elf_symbols *functions;
    struct mt_debug_info *debug_info;
    struct mt_names *names;
    /* Both are made when first needed. */
    const struct mt_elf_symbol **by_name;
    const char **qualifiers; /* by the symbol's index; empty if it needs none */
};

/* Returns `name`, with whatever tells the function of `symbol` from its namesakes:
 * "scale(double)", "kernel (ocean/step.c)", "relax (in solver)" or, without debug information,
 * "kernel (at 0x1190)". */
const char *mt_distinct_name(struct mt_namesakes *namesakes, const struct mt_elf_symbol *symbol,
                             const char *name);
void mt_namesakes_close(struct mt_namesakes *namesakes);

#endif
