/* The event trace, J.trc, in mpitrace's format: these records, grouped by rank. Signal-safe. */
#ifndef MT_PROFILE_EVENTS_H
#define MT_PROFILE_EVENTS_H

#include "base/compiler.h"

/* Integers are -1 where they do not apply. */
struct mt_event {
    double begin_s, end_s;
    int32_t rank, id;
    union {
        struct {
            int32_t source, destination; /* in the call's communicator or window */
        };
        int64_t file_offset; /* if `is_io` */
    };
    int32_t bytes;                  /* INT32_MAX stands for that many or more */
    int32_t caller, callers_caller; /* return addresses, as offsets in their modules */
    int32_t is_io;
};
_Static_assert(sizeof(struct mt_event) == 48, "the file format fixes the size of an event");

/* The routines that mpitrace knows. Their order gives the event ids and the order of its reports.
 * Any other routine has a higher id, which the profile's mpi_event_name table explains. */
enum { MT_CLASSIC_ROUTINES = 146 };
extern const char *const mt_classic_routines[MT_CLASSIC_ROUTINES];

/* The id of a routine or of its large-count form; -1 if it is not one of those. */
int mt_classic_id(const char *routine);

/* Reverses the bytes of each field. */
void mt_event_swap(struct mt_event *event);

#endif
