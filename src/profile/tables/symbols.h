/* What a report needs if a binary is rebuilt after the run. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_SYMBOLS_H
#define MT_PROFILE_TABLES_SYMBOLS_H

// clang-format off
#define MT_SYMBOL_TABLES(T) T(symbol) T(checksum)

/* The functions in which some of the ranks had samples; not all of a binary's. */
#define MT_COLUMNS_symbol(C, A, B)                                                                 \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(HIGHEST, size)                                                                               \
    C(TEXT, name)        /* still mangled */

/* The binaries that had samples and were linked without a build id. */
#define MT_COLUMNS_checksum(C, A, B)                                                               \
    C(KEY_TEXT, module)                                                                            \
    C(TEXT, identity)    /* see profile/identity.h */
// clang-format on

#endif
