/* Compiled once for each library. */
#include "base/flavour.h"

#ifndef MT_FLAVOUR
#define MT_FLAVOUR MT_FLAVOUR_memtrace
#endif

const enum mt_flavour mt_flavour = MT_FLAVOUR;
