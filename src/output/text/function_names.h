/* The functions of the profile's modules, from their own symbol tables. Signal-safe. */
#ifndef MT_OUTPUT_TEXT_FUNCTION_NAMES_H
#define MT_OUTPUT_TEXT_FUNCTION_NAMES_H

#include "base/elf_symbols.h"
#include "profile/profile.h"

/* Gives no symbols if the file was rebuilt while the job ran. Close them in either case. */
void mt_functions_open(struct mt_elf_symbols *symbols, const struct mt_profile *profile,
                       mt_text module);

#endif
