/* The full trace of one round of a made-up program, which repeats that round for ever. It holds
 * every access, how long each takes, and the exact answer that a replay is scored against. */
#ifndef MT_TESTS_REPLAY_TRACE_H
#define MT_TESTS_REPLAY_TRACE_H

#include "model/cache/geometry.h"
#include "model/origins.h"

enum {
    TRACE_SITES = 64,
    TRACE_OBJECTS = 16,
};

/* What an analysis found: for the whole program, and by the number of the instruction. */
struct answer {
    struct mt_locality all, by_site[TRACE_SITES];
    double pairs[TRACE_SITES][TRACE_SITES]; /* far reuses, by the use and the reuse */
};

struct trace {
    mt_entry *entries;
    size_t length;
    struct mt_site sites[TRACE_SITES];
    uint64_t object_bytes[TRACE_OBJECTS];
    /* A real program's round is too long to store. So this one stands for a program with this many
     * times the data, by taking that much longer for each access. The larger the scale, the less of
     * a round a window sees, and the more depends on the watchpoints. */
    double scale;
    double access_ns; /* what the accesses that are added from now on take on a real machine */
    double mpi_ns;    /* spent in MPI at the end of each round */

    double *elapsed_ns;              /* from the round's start to each block of accesses */
    uint32_t *by_word, *word_starts; /* the positions, grouped by a hash of their 8-byte word */
    struct answer exact;             /* of any round but the first */
};

/* The CPU that the traces are analysed for. */
extern const struct mt_geometry trace_geometry;

void trace_open(struct trace *trace, double scale);
void trace_free(struct trace *trace);

/* Adds an access to an 8-byte word of an object. Sites whose numbers have the same tens digit are
 * instructions of one loop. Object 0 is the stack. */
void trace_add(struct trace *trace, unsigned site, unsigned object, uint64_t word);

/* Works out the index and the exact answer, after the last trace_add. */
void trace_finish(struct trace *trace);

/* Positions count on through the rounds. This is the time that it takes to reach one, without MPI.
 */
double trace_time_at(const struct trace *trace, uint64_t position);
uint64_t trace_position_at(const struct trace *trace, double ns);

/* The first position from `from` on that uses the word around `address`, or UINT64_MAX. */
uint64_t trace_next_use(const struct trace *trace, uint64_t address, uint64_t from);

/* Lets an analysis find the trace's objects. */
void trace_connect(const struct trace *trace, struct mt_origins *origins);

/* A sink that adds to `answer`. */
struct mt_locality_sink answer_sink(struct answer *answer);

#endif
