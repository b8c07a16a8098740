/* Samples of time with their call paths: summed for the whole run, and a random selection of fixed
 * size with their times, for the timeline. Signal-safe. */
#ifndef MT_SAMPLING_TIMER_PLACES_H
#define MT_SAMPLING_TIMER_PLACES_H

#include "sampling/timer/paths.h"

enum { MT_NO_SYSTEM_CALL = -1 };

struct mt_time_sample {
    struct mt_time_key {
        mt_path path;
        uint32_t object;
        uint16_t context;
        int16_t call;  /* a system call's number, or MT_NO_SYSTEM_CALL */
        uint16_t kind; /* enum mt_time_sample_kind */
        uint16_t is_main;
    } key;
    double seconds, saving_s, bytes_s; /* as in the time_place table */
};

/* A tick goes only into the selection, since the pc and frame tables sum those. */
void mt_places_add(const struct mt_time_sample *sample);

/* Adds the rows of time_place and time_sample, with slices of `length_ns`. The main thread's
 * samples are scaled to the system and blocked time that its clocks measured. */
void mt_places_collect(struct mt_profile *profile, const struct mt_time_spent *measured,
                       uint64_t length_ns);

#endif
