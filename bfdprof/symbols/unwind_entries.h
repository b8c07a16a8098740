/* The extent of each function according to .eh_frame, which a binary keeps when it is stripped. */
#ifndef MT_SYMBOLS_UNWIND_ENTRIES_H
#define MT_SYMBOLS_UNWIND_ENTRIES_H

#include "base/elf_symbols.h"

#include <bfd.h>

/* Fills `entries` as if they were symbols with no name. Release them with mt_elf_symbols_close. */
void mt_read_unwind_entries(struct mt_elf_symbols *entries, bfd *image);

#endif
