/* Sharing between threads. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_SHARING_H
#define MT_PROFILE_TABLES_SHARING_H

// clang-format off
#define MT_SHARING_TABLES(T) T(sharing)

/* Accesses to a line that another thread had written since this one last used it. */
#define MT_COLUMNS_sharing(C, A, B)                                                                \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(KEY_TEXT, object)                                                                            \
    C(KEY, is_false)     /* 1: the two threads used different bytes of the line */                 \
    C(COUNT, observed)   /* how often it was seen */                                               \
    C(TOTAL, invalidations) /* estimated for the whole run */
// clang-format on

#endif
