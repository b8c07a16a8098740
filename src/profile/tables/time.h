/* The division of time, and the timeline. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_TIME_H
#define MT_PROFILE_TABLES_TIME_H

// clang-format off
#define MT_TIME_TABLES(T)
// clang-format on

#endif
