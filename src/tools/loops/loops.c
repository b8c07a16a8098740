#include "tools/loops/loops.h"

#include "tools/cli/cli.h"

struct claim {
    const struct mt_place *place;
    struct mt_loop *loop;
};

struct mt_loop *mt_loop_at(const struct mt_loop_summary *loops, const struct mt_place *place)
{
    const struct claim *claim =
        loops->by_instruction.count ? mt_table_find(&loops->by_instruction, &place) : NULL;
    return claim ? claim->loop : NULL;
}

void mt_loop_claim(struct mt_loop_summary *loops, const struct mt_place *place,
                   struct mt_loop *loop)
{
    if (!loops->by_instruction.row_size)
        loops->by_instruction = (struct mt_table)MT_TABLE_OF(struct claim, loop, 0);
    struct claim *claim = mt_checked(mt_table_get(&loops->by_instruction, &place));
    claim->loop = loop;
}

const struct mt_loop *mt_loop_root(const struct mt_loop *loop)
{
    while (loop->parent)
        loop = loop->parent;
    return loop;
}

double mt_loop_time_share(const struct mt_loop_summary *loops, double seconds)
{
    return loops->seconds > 0 ? seconds / loops->seconds : 0;
}

const char *mt_bound_name(enum mt_bound bound)
{
    static const char *const names[] = {[MT_BOUND_COMPUTE] = "compute",
                                        [MT_BOUND_BANDWIDTH] = "bandwidth",
                                        [MT_BOUND_LATENCY] = "latency"};
    return names[bound];
}
