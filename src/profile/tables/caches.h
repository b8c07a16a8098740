/* What the models of real caches and TLBs need. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_CACHES_H
#define MT_PROFILE_TABLES_CACHES_H

// clang-format off
#define MT_CACHE_TABLES(T)
// clang-format on

#endif
