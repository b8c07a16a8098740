/* The things that one rank does and another may have to wait for (docs/internals/waits.md). */
#ifndef MT_MODEL_WAITS_STEP_H
#define MT_MODEL_WAITS_STEP_H

#include "base/compiler.h"

/* The numbers are in the file format. */
enum mt_step_kind {
    MT_STEP_NONE,
    /* The subject of these three is the other rank, in MPI_COMM_WORLD. */
    MT_STEP_SEND,     /* starts its nth send to that rank */
    MT_STEP_RECEIVE,  /* posts its nth receive from that rank */
    MT_STEP_PROGRESS, /* makes any call that communicates, which lets MPI serve the other rank */
    /* The subject of these three is a number on which a group of ranks agree. */
    MT_STEP_JOIN,    /* enters the group's nth collective call */
    MT_STEP_FINISH,  /* starts to wait for that collective, if it is a nonblocking one */
    MT_STEP_RELEASE, /* exposes an RMA window, ends its access to one, or gives up a lock */
    /* Nobody waits for this one. */
    MT_STEP_PAUSE, /* enters a call that turns out to be long */
};

/* A step that this rank takes or, as a call's need, one that it needs another rank to take. */
struct mt_step {
    uint32_t kind, subject;
    uint32_t ordinal; /* the n above, which may wrap around; otherwise 0, except as below */
};

enum {
    /* The ordinal of an MT_STEP_PROGRESS that is a poll. */
    MT_PROGRESS_BY_POLL = 1,
    /* A call is a pause only if it takes at least this long, which is several times as long as a
     * short message that is not kept waiting. */
    MT_SHORTEST_PAUSE_NS = 5000,
};

/* The subject of a need whose sender is not known yet. */
#define MT_ANY_SENDER UINT32_MAX

static inline bool mt_step_concerns_group(unsigned kind)
{
    return kind >= MT_STEP_JOIN && kind <= MT_STEP_RELEASE;
}

/* Whether the step with `ordinal` is the one with `needed`, or comes before it. */
static inline bool mt_ordinal_within(uint32_t ordinal, uint32_t needed)
{
    return (int32_t)(needed - ordinal) >= 0;
}

#endif
