/* What the loops executed. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_LOOPS_H
#define MT_PROFILE_TABLES_LOOPS_H

// clang-format off
#define MT_LOOP_TABLES(T)
// clang-format on

#endif
