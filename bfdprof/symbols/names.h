/* The symboliser's strings. Each is stored once, so equal strings have equal pointers. */
#ifndef MT_SYMBOLS_NAMES_H
#define MT_SYMBOLS_NAMES_H

#include "base/table.h"
#include "base/texts.h"
#include "profile/demangle.h"

struct mt_names {
    enum mt_demangling demangling;
    struct mt_texts numbers;
    struct mt_table entries;
};

void mt_names_open(struct mt_names *names, enum mt_demangling demangling);
void mt_names_close(struct mt_names *names);

/* The one stored copy of `string`; NULL for NULL. */
const char *mt_names_store(struct mt_names *names, const char *string);

/* The same for a string from malloc, which this frees. */
const char *mt_names_take(struct mt_names *names, char *string);

/* The symbol as `demangling` asks for it, stored. */
const char *mt_names_demangle(struct mt_names *names, const char *symbol);

/* An mt_cxx_decoder that uses libbfd. */
char *mt_decode_cxx(const char *mangled, bool with_arguments);

#endif
