/* What the groups count. A quantity has several names, of which a run uses the first that its
 * machine can count. */
#ifndef MT_HPMPROF_CATALOGUE_H
#define MT_HPMPROF_CATALOGUE_H

#include "base/compiler.h"

enum mt_quantity {
    MT_NO_QUANTITY,
    MT_CYCLES,
    MT_INSTRUCTIONS,
    MT_BRANCHES,
    MT_BRANCH_MISSES,
    MT_L1_ACCESSES,
    MT_L1_MISSES,
    MT_L2_ACCESSES,
    MT_L2_MISSES,
    MT_L3_ACCESSES,
    MT_L3_MISSES,
    MT_TLB_MISSES,
    MT_DOUBLE_OPERATIONS,
    MT_SINGLE_OPERATIONS,
    MT_FLOAT_OPERATIONS,
    MT_FRONT_STALLS,
    MT_BACK_STALLS,
    MT_LINES_READ, /* these two have an uncore event for each channel of each socket */
    MT_LINES_WRITTEN,
    MT_CPU_TIME,
    MT_PAGE_FAULTS,
    MT_QUANTITIES
};

struct mt_named_event {
    enum mt_quantity quantity;
    const char *name, *label;
};

/* In the order of preference; the last has no name. */
extern const struct mt_named_event mt_catalogue[];

enum { MT_MEMORY_GROUP = 5, MT_GROUPS, MT_LIST_GROUP = 1000 };

/* A group's core events, up to MT_NO_QUANTITY. Every group also counts CPU time and page faults. */
const enum mt_quantity *mt_group_quantities(unsigned group);

/* How Intel's memory controllers name their event, in front of :RD and :WR. */
#define MT_CHANNEL_EVENT "::UNC_M_CAS_COUNT"

/* The entry that this name, in any spelling, stands for. The last one if there is none. */
const struct mt_named_event *mt_catalogue_find(const char *name);

#endif
