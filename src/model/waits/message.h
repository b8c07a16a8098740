/* What ranks tell each other at the end of a job to explain their waits, and how it travels.
 *
 * Each instant has a home rank, which sees that instant of the whole job and nothing else of it. */
#ifndef MT_MODEL_WAITS_MESSAGE_H
#define MT_MODEL_WAITS_MESSAGE_H

#include "base/buffer.h"
#include "model/waits/step.h"

/* What all ranks agree on before they start. */
struct mt_wait_plan {
    uint32_t ranks;
    uint32_t stride, instants; /* they study the first `instants` multiples of `stride` */
    uint64_t tolerance_ns;     /* by which two ranks' clocks may differ */
    uint64_t (*time_of)(uint64_t instant);
};

/* A home sorts its messages by these numbers, so the order matters. */
enum mt_wait_message_type {
    /* To the home. */
    MT_WAIT_CALL,       /* `rank` was in a call at `site`, which stands for `seconds` */
    MT_WAIT_RANK,       /* `rank` was running, and next paused at `ns` */
    MT_WAIT_ARRIVAL,    /* `rank` took `step`, of a group, at `ns` */
    MT_WAIT_GROUP_NEED, /* the call of `rank` needed `step` of a group, and ended at `ns` */
    MT_WAIT_ANSWER,     /* the call of `rank` needed a step that `step.subject` took at `ns` */
    /* To a peer. */
    MT_WAIT_QUESTION, /* the call of `rank` needed `step` of the peer, and ended at `ns` */
    /* From the home. The first three return an MT_WAIT_CALL to its rank. */
    MT_WAIT_TRANSFERRED,
    MT_WAIT_BEHIND_WORK,     /* it waited, in the end for a rank that was outside MPI */
    MT_WAIT_BEHIND_TRANSFER, /* it waited, in the end for a rank that was transferring */
    MT_WAIT_CAUSED,          /* the rank kept others waiting for `seconds` */
    MT_WAIT_CRITICAL,        /* the rank was on the job's critical path */
};

/* What an MT_WAIT_ANSWER rests on, in `ordinal`; a higher number is better evidence. */
enum mt_wait_evidence {
    MT_PEER_OUTSIDE, /* the peer was outside MPI, and came back before the call ended */
    MT_PEER_ENGAGED, /* it had yet to take the step, but was in a call that needed the asker */
    MT_PEER_LATE,    /* it had yet to take the step */
};

struct mt_wait_message {
    uint32_t to, rank;
    uint32_t index; /* of the instant, which is index * stride */
    uint8_t type;
    uint8_t kind; /* of the step; `subject` and `ordinal` are the rest of it */
    uint16_t thread;
    union {
        uint32_t subject;
        uint32_t site;
    };
    uint32_t ordinal;
    union {
        uint64_t ns;
        double seconds;
    };
};

/* The messages that a rank holds. `failed` is set if there were too many, or memory ran out. */
static inline struct mt_wait_message *mt_wait_messages(const struct mt_buffer *held, size_t *count)
{
    *count = held->size / sizeof(struct mt_wait_message);
    return (struct mt_wait_message *)held->bytes;
}

/* The most bytes of messages that a rank may hold. */
size_t mt_wait_most_bytes(const struct mt_wait_plan *plan);

void mt_wait_post(const struct mt_wait_plan *plan, struct mt_buffer *held,
                  struct mt_wait_message message);

uint32_t mt_wait_home(const struct mt_wait_plan *plan, uint32_t index);

/* Messages travel in hops of 1, 2, 4 and so on ranks, so a rank talks to only log2(ranks) others.
 * For each `hop` below the number of ranks, every rank calls this, which moves some messages from
 * `held` to the empty `leaving`. It passes those to rank + hop, modulo the number of ranks, and
 * adds to `held` what rank - hop passes to it. */
void mt_wait_route(const struct mt_wait_plan *plan, uint32_t rank, uint32_t hop,
                   struct mt_buffer *held, struct mt_buffer *leaving);

#endif
