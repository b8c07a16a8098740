/* The heap. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_HEAP_H
#define MT_PROFILE_TABLES_HEAP_H

// clang-format off
#define MT_HEAP_TABLES(T)
// clang-format on

#endif
