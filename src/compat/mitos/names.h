/* The words in which Mitos and MemAxes describe perf's data_src. */
#ifndef MT_COMPAT_MITOS_NAMES_H
#define MT_COMPAT_MITOS_NAMES_H

#include "base/compiler.h"

/* Such as "L2" or "Local RAM"; "Not Available" if the level is not known. */
const char *mt_mitos_level_name(uint64_t data_source);

/* "Hit", "Miss" or "Not Available". */
const char *mt_mitos_hit_name(uint64_t data_source);

#endif
