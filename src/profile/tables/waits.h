/* Waits in MPI, and their causes. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_WAITS_H
#define MT_PROFILE_TABLES_WAITS_H

// clang-format off
#define MT_WAIT_TABLES(T)
// clang-format on

#endif
