/* Writes a trace file. Signal-safe, and open to all threads at once. It holds no descriptor between
 * calls, so the application cannot close one. A zeroed recorder is stopped. */
#ifndef MT_OUTPUT_TRACE_RECORDER_H
#define MT_OUTPUT_TRACE_RECORDER_H

#include "base/lock.h"
#include "output/trace/format.h"
#include "runtime/objects/label.h"
#include "runtime/session/accesses.h"
#include "runtime/session/samples.h"

#include <limits.h>

struct mt_recorder {
    struct mt_lock lock;
    enum { MT_RECORDER_STOPPED, MT_RECORDER_RUNNING, MT_RECORDER_FULL } state;
    char path[PATH_MAX];
    uint64_t written, sampled;
    struct mt_buffer waiting;
    struct mt_profile news; /* modules and objects that the file does not have yet */
    struct mt_table sites, objects;
    struct mt_saved_access staged[1024]; /* until the records of their sites have been put */
};

/* The file appears with the first bytes to be written, and never replaces another. */
void mt_recorder_start(struct mt_recorder *recorder, const char *path);

/* Adds consecutive accesses of the calling thread. */
void mt_recorder_add(struct mt_recorder *recorder, struct mt_thread *thread,
                     const struct mt_accesses *batch, bool opens_sample);

/* Adds an access that was sampled alone. `site` says what is known of its instruction. */
void mt_recorder_add_single(struct mt_recorder *recorder, unsigned thread, int tid,
                            const struct mt_sample *sample, const struct mt_site *site,
                            struct mt_label label);

/* Completes the file, and stops. False if it was stopped already, or the file is not whole. */
bool mt_recorder_finish(struct mt_recorder *recorder);

/* Removes the file, and stops. */
void mt_recorder_discard(struct mt_recorder *recorder);

#endif
