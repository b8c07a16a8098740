/* Which threads have lately used and written which lines, as a cache's directory would know. It
 * has a fixed size, so it forgets. Any number of threads may post at once. Pure. */
#ifndef MT_MODEL_SHARING_DIRECTORY_H
#define MT_MODEL_SHARING_DIRECTORY_H

#include "model/sharing/stretch.h"

#include <stdatomic.h>

enum {
    MT_DIRECTORY_BITS = 16,
    MT_ABREAST_NS = 500000, /* stretches that end this close together ran side by side */
};

struct mt_posting {
    struct mt_visit visit;
    uint64_t time_ns;
    uint32_t thread, weight; /* from mt_posting_weight */
};

/* A zeroed struct is an empty directory. */
struct mt_directory {
    struct mt_directory_line {
        atomic_bool busy;
        uint32_t waiting;        /* postings side by side, up to `last`, that met no writer */
        uint64_t users, holders; /* a bit for each thread: it has had a copy; it still has */
        struct mt_posting last, writer;
    } lines[1 << MT_DIRECTORY_BITS];
};

/* A visit that found its line written by another thread. */
struct mt_clash {
    uint64_t victim, writer;
    bool is_false;
    /* How often within the visit, if the two advance in step. 0 if they did not run side by side.
     */
    double invalidations;
};

struct mt_meeting {
    size_t count;
    struct mt_clash clashes[2]; /* what the poster suffered, and what it did to earlier ones */
    bool abreast;               /* the visit ran beside a writer's, so no probe need follow it */
};

/* How many visits this one is to stand for, or 0 if it is not to be posted. Posting is slow, so a
 * stretch with many little-used lines posts only a sample of them. */
uint32_t mt_posting_weight(const struct mt_stretch *stretch, const struct mt_visit *visit,
                           uint64_t time_ns);

struct mt_meeting mt_directory_post(struct mt_directory *directory,
                                    const struct mt_posting *posting);

#endif
