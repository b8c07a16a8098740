/* Where each rank stood in a job that was cut short, and for whom it was waiting. */
#ifndef MT_TOOLS_WAITS_STOPS_H
#define MT_TOOLS_WAITS_STOPS_H

#include "tools/summary/summary.h"

enum { MT_MOST_AWAITED_RANKS = 8 };

struct mt_awaited {
    uint64_t count;
    uint64_t ranks[MT_MOST_AWAITED_RANKS]; /* the first of them, in order */
};

struct mt_stop {
    const struct mt_stop_row *row;
    const char *routine; /* NULL outside MPI */
    struct mt_spot spot; /* nowhere if it is unknown */
    struct mt_awaited awaited;
    bool any_sender; /* it would take a message from any rank */
    bool mismatched; /* the awaited ranks had sent or posted enough messages, but not this one */
};

/* The threads that are outside MPI come first, since they are the ones that hold the others up. */
struct mt_stops {
    struct mt_stop *items;
    size_t count;
};

/* Free `items` afterwards. */
struct mt_stops mt_find_stops(const struct mt_summary *summary);

#endif
