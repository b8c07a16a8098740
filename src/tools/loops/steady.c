#include "tools/loops/steady.h"

#include "tools/cli/cli.h"

#include <math.h>
#include <stdlib.h>

/* A window measures the speed over the 15 us before it records. In a loop that runs for much longer
 * than that, the speed is the loop's own. */
static const double LONG_S = 100e-6;
/* A callee, or a loop without accesses, takes time that the windows do not see as the loop's. If
 * these are rarer than this among its instructions, they are taken not to matter. */
static const double RARE_CALLS = 1e-3, RARE_UNTIMED = 0.05;
/* The groups of windows that must have seen a loop: for its speed alone, and for its time too. With
 * 8 windows dealt at random into 8 groups, about 5 groups get one. */
enum { GROUPS_FOR_SPEED = 2, GROUPS_FOR_TIME = 5 };

/* A loop that runs for long at a stretch, with the brief loops inside it. */
struct stretch {
    double nest_window_s;
    int owner; /* the long loop that this one is counted with, or MT_NO_LOOP */
    struct mt_passes window_s;
    double tick_s, samples, instructions, calls, untimed;
};

static void find_owners(struct stretch *stretches, const struct mt_nest *nest,
                        const struct mt_loop_windows *windows, const struct mt_passes *passes)
{
    for (size_t i = 0; i < nest->loop_count; i++) {
        stretches[i].nest_window_s += mt_passes_total(&windows[i].seconds);
        if (nest->loops[i].parent != MT_NO_LOOP)
            stretches[nest->loops[i].parent].nest_window_s += stretches[i].nest_window_s;
    }
    for (size_t i = nest->loop_count; i--;) {
        const struct mt_code_loop *code = &nest->loops[i];
        bool is_long = stretches[i].nest_window_s >= LONG_S * mt_entries_of(code, passes);
        stretches[i].owner = is_long                      ? (int)i
                             : code->parent != MT_NO_LOOP ? stretches[code->parent].owner
                                                          : MT_NO_LOOP;
    }
}

static void add_member(struct stretch *stretch, const struct mt_nest *nest, size_t number,
                       const struct mt_loop *loop, const struct mt_loop_windows *windows,
                       const struct mt_passes *passes)
{
    const struct mt_code_loop *code = &nest->loops[number];
    mt_passes_add(&stretch->window_s, windows->seconds.groups, 1);
    stretch->untimed += windows->untimed;
    stretch->tick_s += loop->seconds;
    stretch->samples += (double)loop->samples;
    for (size_t i = 0; i < code->body_count; i++) {
        double count = mt_passes_total(&passes[code->body[i]]);
        stretch->instructions += count;
        stretch->calls += nest->instructions[code->body[i]].work.kind == MT_WORK_CALL ? count : 0;
    }
}

static bool can_be_scaled(const struct stretch *stretch)
{
    return mt_passes_total(&stretch->window_s) > 0 && stretch->tick_s > 0 &&
           stretch->calls <= RARE_CALLS * stretch->instructions &&
           stretch->untimed <= RARE_UNTIMED * stretch->instructions;
}

/* Each group keeps only what sets it apart from the others after its share of the time is allowed
 * for, so that the spread of the groups is that of the speed. */
static void scale(struct mt_passes *passes, const struct mt_passes *window_s, double factor)
{
    double total = mt_passes_total(passes), total_s = mt_passes_total(window_s);
    for (size_t i = 0; i < MT_REPLICATES; i++)
        passes->groups[i] =
            factor *
            (passes->groups[i] + total * (1.0 / MT_REPLICATES - window_s->groups[i] / total_s));
}

static unsigned groups_of(const struct mt_passes *passes)
{
    unsigned seen = 0;
    for (size_t i = 0; i < MT_REPLICATES; i++)
        seen += passes->groups[i] > 0;
    return seen;
}

void mt_steady_counts(const struct mt_nest *nest, struct mt_loop *const *loops,
                      const struct mt_loop_windows *windows, struct mt_passes *passes,
                      double own_share)
{
    struct stretch *stretches = mt_allocate(nest->loop_count, sizeof *stretches);
    find_owners(stretches, nest, windows, passes);
    for (size_t i = 0; i < nest->loop_count; i++)
        if (stretches[i].owner != MT_NO_LOOP)
            add_member(&stretches[stretches[i].owner], nest, i, loops[i], &windows[i], passes);
    for (size_t i = 0; i < nest->loop_count; i++) {
        const struct mt_code_loop *code = &nest->loops[i];
        const struct stretch *stretch =
            stretches[i].owner == MT_NO_LOOP ? NULL : &stretches[stretches[i].owner];
        bool scaled = stretch && can_be_scaled(stretch);
        /* Only a loop that is alone in its stretch gets exactly its own ticks' time. */
        bool alone = scaled && loops[i]->seconds > stretch->tick_s / 2;
        loops[i]->few_windows =
            groups_of(&passes[code->header]) < (alone ? GROUPS_FOR_SPEED : GROUPS_FOR_TIME);
        if (!scaled)
            continue;
        double factor = own_share * stretch->tick_s / mt_passes_total(&stretch->window_s);
        loops[i]->time_error = 1 / sqrt(fmax(stretch->samples, 1));
        for (size_t step = 0; step < code->body_count; step++)
            scale(&passes[code->body[step]], &stretch->window_s, factor);
        for (size_t access = 0; access < loops[i]->accesses.count; access++)
            loops[i]->accesses.items[access].scale = factor;
    }
    free(stretches);
}
