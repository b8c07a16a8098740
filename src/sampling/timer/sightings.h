/* What each thread was doing at the latest instant. A thread tells that itself, at a tick that
 * falls on the instant. Its ticks drift off the instants whenever it leaves its CPU, and then the
 * observer finds it asleep, or asks it with a signal. Signal-safe. */
#ifndef MT_SAMPLING_TIMER_SIGHTINGS_H
#define MT_SAMPLING_TIMER_SIGHTINGS_H

#include "model/time/parts.h"
#include "sampling/timer/paths.h"

/* A tick this near to an instant shows what the thread did at the instant. It is several times the
 * delay of a timer's signal, and short against the phases whose cause is worth finding. */
enum { MT_ON_TIME_NS = 250000 };

struct mt_sighting {
    _Atomic uint64_t instant; /* plus 1 */
    _Atomic mt_path path;
    _Atomic bool spinning;  /* it was waiting for another thread */
    _Atomic bool computing; /* it was neither in the kernel nor waiting for a CPU */
};

/* The thread writes these, and any other may read them. */
struct mt_sightings {
    _Atomic uint64_t told_for; /* the latest instant at which it was seen running, plus 1 */
    /* Two instants take turns here, since the observer uses one only after the next has passed. */
    struct mt_sighting at[2];
    _Atomic bool in_kernel;      /* at the latest sample of its CPU time */
    _Atomic bool uses_openmp;    /* it has been seen in an OpenMP runtime */
    _Atomic bool is_own;         /* the application started it during the session */
    _Atomic unsigned work_ticks; /* outside MPI */

    /* The observer writes these. The thread clears `asked_since` when it answers. */
    _Atomic uint64_t asked_since, asked_for; /* the first and last unanswered instant, plus 1 */
    _Atomic uint64_t asked_at_ns, asked_at_cpu_ns;
    _Atomic bool asked_in_mpi;
    _Atomic int question_fd; /* of the perf event that asks */

    uint64_t cpus[MT_CPU_MASK_WORDS]; /* its affinity at a recent tick */
};

/* The thread's, or NULL without memory. */
struct mt_sightings *mt_sightings_of(struct mt_thread *thread);

/* Where the thread was at `instant` or, if it has not told that, where it was seen last. */
const struct mt_sighting *mt_sighting_at(const struct mt_sightings *seen, uint64_t instant);

/* Whether the thread does the application's work, unlike the helper threads of MPI. */
bool mt_is_worker(const struct mt_thread *thread);

#define MT_NO_INSTANT UINT64_MAX

/* Enters the thread's state in the log of instants, if it is the main thread. */
void mt_sight_instant(const struct mt_thread *thread, uint64_t instant, mt_path path,
                      enum mt_time_part part, bool in_mpi);

/* At a tick of the calling thread, once its path has been taken. `instant` is the one that the tick
 * fell on, or MT_NO_INSTANT. */
void mt_sight_tick(struct mt_thread *thread, const ucontext_t *context, uint64_t instant,
                   uint64_t cpu_ns);

/* The calling thread was found at `path`. If the observer has asked, this is the answer. */
void mt_sight_answer(struct mt_thread *thread, const ucontext_t *context, mt_path path,
                     enum mt_time_part part);

/* The code at the context's program counter, if the bytes from `before` it to `after` it can be
 * read; otherwise NULL. */
const uint8_t *mt_code_at(const ucontext_t *context, size_t before, size_t after);

/* Whether the place lies in the runtime of GNU, LLVM, Intel or NVIDIA OpenMP. */
bool mt_is_openmp_runtime(mt_place place);

#endif
