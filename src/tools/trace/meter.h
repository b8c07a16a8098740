/* Reuse of 64-byte lines within each sample of a trace. */
#ifndef MT_TOOLS_TRACE_METER_H
#define MT_TOOLS_TRACE_METER_H

#include "model/stack.h"
#include "tools/trace/trace.h"

/* After this many different lines in one sample, the meter forgets them and starts afresh. */
enum { MT_METER_LINES = 1 << 20 };

/* Zeroed before its first use. */
struct mt_meter {
    struct mt_stack stack;
    uint64_t sample, clock;
    bool overflowed;
};

struct mt_reading {
    bool reused;
    uint32_t distance; /* other lines since its last use; if not `reused`, that many at least */
    uint64_t interval; /* accesses in between */
};

struct mt_reading mt_meter_read(struct mt_meter *meter, const struct mt_access *access);

static inline void mt_meter_free(struct mt_meter *meter)
{
    mt_stack_free(&meter->stack);
}

#endif
