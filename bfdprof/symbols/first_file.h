/* A correction to libbfd. Each sequence of a DWARF line program starts in file 1, but for DWARF 5
 * libbfd 2.40 starts it in file 0. Where a unit's first code comes from a header, as templates do,
 * that puts the header's line numbers in the unit's main file. This finds the code in question. */
#ifndef MT_SYMBOLS_FIRST_FILE_H
#define MT_SYMBOLS_FIRST_FILE_H

#include "base/buffer.h"
#include "base/texts.h"

#include <bfd.h>

/* A zeroed struct knows no code. */
struct mt_first_files {
    struct mt_buffer ranges;
    struct mt_texts paths;
};

/* Passes over units that it cannot read. */
void mt_first_files_read(struct mt_first_files *files, bfd *debug);
void mt_first_files_free(struct mt_first_files *files);

/* The source file of the code at `offset`, if its sequence has not named one yet; else NULL. */
const char *mt_first_file_at(const struct mt_first_files *files, uint64_t offset);

#endif
