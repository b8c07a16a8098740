/* One rank's evidence about waits, in a fixed amount of memory. It holds two things:
 *
 *   - the MPI calls that were in progress at an instant, each with the steps that it needed;
 *   - for each kind and subject, the first step that the rank took after each instant.
 *
 * When it is full, every other instant is dropped. Times are in nanoseconds after the job's epoch.
 * The caller keeps threads apart. */
#ifndef MT_MODEL_WAITS_LOG_H
#define MT_MODEL_WAITS_LOG_H

#include "model/waits/step.h"

enum {
    /* 1.125 MiB, which leaves room for the exchange at the end within 4 MiB a rank. */
    MT_WAIT_LOG_ENTRIES = 48 * 1024,
    /* These two keep a rank with very many peers from crowding all but a few instants out. */
    MT_MOST_NEEDS = 128,             /* of one call */
    MT_MOST_STEPS_PER_INSTANT = 256, /* with a peer as their subject */
};

/* The end of a poll that found nothing, until a later call ends the polling. */
#define MT_STILL_POLLING UINT64_MAX

struct mt_wait_call {
    uint64_t end_ns;
    uint32_t first, last; /* the instants that it spans */
    uint32_t site;        /* a number of the caller's choice */
    uint16_t thread;      /* 0 is the one that started MPI */
    uint16_t need_count;  /* so many of the following entries are its needs */
};

struct mt_wait_taken {
    uint64_t ns;
    uint32_t instant; /* the latest one before it */
    struct mt_step step;
};

union mt_wait_entry {
    struct mt_wait_call call;
    struct mt_step need;
    struct mt_wait_taken taken;
};

/* Zeroed, it is empty. Calls and their needs fill it from the front, and steps from the back. */
struct mt_wait_log {
    uint32_t front, back;
    uint32_t halvings;
    uint32_t polls_from;                     /* no call before this entry is MT_STILL_POLLING */
    uint32_t counted_instant, counted_steps; /* for MT_MOST_STEPS_PER_INSTANT */
    union mt_wait_entry entries[MT_WAIT_LOG_ENTRIES];
};

/* The log is complete for the instants that are multiples of this power of two. */
static inline uint32_t mt_wait_log_stride(const struct mt_wait_log *log)
{
    return UINT32_C(1) << log->halvings;
}

void mt_wait_log_clear(struct mt_wait_log *log);

/* `call->need_count` is at most MT_MOST_NEEDS. */
void mt_wait_log_call(struct mt_wait_log *log, const struct mt_wait_call *call,
                      const struct mt_step *needs);
void mt_wait_log_step(struct mt_wait_log *log, struct mt_wait_taken taken);

/* Gives `end_ns` to the thread's latest polls that found nothing. Where they would have taken a
 * message from anybody, they get `sender` as their need, unless that is NULL. */
void mt_wait_log_end_polling(struct mt_wait_log *log, uint16_t thread, uint64_t end_ns,
                             const struct mt_step *sender);

/* Adds `need` to a list of at most MT_MOST_NEEDS, in which each kind and subject stands once, with
 * its highest ordinal. Returns the new length. */
size_t mt_needs_add(struct mt_step *needs, size_t count, struct mt_step need);

#define MT_EACH_WAIT_CALL(entry, log)                                                              \
    for (const union mt_wait_entry *entry = (log)->entries; entry < (log)->entries + (log)->front; \
         entry += 1 + entry->call.need_count)

/* How many multiples of `stride` the call spans. */
static inline uint32_t mt_wait_call_instants(const struct mt_wait_call *call, uint32_t stride)
{
    return call->last / stride + 1 - (uint32_t)(((uint64_t)call->first + stride - 1) / stride);
}

static inline union mt_wait_entry *mt_wait_log_steps(struct mt_wait_log *log)
{
    return log->entries + MT_WAIT_LOG_ENTRIES - log->back;
}

#endif
