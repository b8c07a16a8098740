/* Function names, for reports made after a binary was rebuilt. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_SYMBOLS_H
#define MT_PROFILE_TABLES_SYMBOLS_H

// clang-format off
#define MT_SYMBOL_TABLES(T) T(symbol)

/* The functions in which some of the ranks had samples; not all of a binary's. */
#define MT_COLUMNS_symbol(C, A, B)                                                                 \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(HIGHEST, size)                                                                               \
    C(TEXT, name)        /* still mangled */
// clang-format on

#endif
