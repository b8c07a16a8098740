/* The made-up programs that the replay runs. */
#ifndef MT_TESTS_REPLAY_PROGRAMS_H
#define MT_TESTS_REPLAY_PROGRAMS_H

#include "trace.h"

struct program {
    const char *name;
    void (*write_round)(struct trace *trace);
    double scale;
};

extern const struct program programs[];
extern const size_t program_count;

/* Opens, writes and finishes the trace of the program with this name. */
void program_trace(const char *name, struct trace *trace);

#endif
