#include "tools/loops/counts.h"

#include <math.h>

/* Student's t at 97.5%, with one degree of freedom fewer than there are groups. */
static const double STUDENT_T = 2.365;
/* Every count rests on the speed of counting code, which may differ from the original's by this
 * much (docs/user/accuracy.md). The groups share that error, so their differences cannot show it.
 */
static const double SPEED_ERROR = 0.10;

void mt_passes_add(struct mt_passes *sum, const double groups[MT_REPLICATES], double factor)
{
    for (size_t i = 0; i < MT_REPLICATES; i++)
        sum->groups[i] += factor * groups[i];
}

double mt_passes_total(const struct mt_passes *passes)
{
    double sum = 0;
    for (size_t i = 0; i < MT_REPLICATES; i++)
        sum += passes->groups[i];
    return fmax(sum, 0);
}

struct mt_estimate mt_passes_estimate(const struct mt_passes *passes, bool exact, double time_error)
{
    double sum = mt_passes_total(passes), squares = 0;
    for (size_t i = 0; i < MT_REPLICATES; i++)
        squares += pow(passes->groups[i] - sum / MT_REPLICATES, 2);
    double error = hypot(sqrt(squares * MT_REPLICATES / (MT_REPLICATES - 1)), time_error * sum);
    double margin = exact ? 0 : hypot(STUDENT_T * error, SPEED_ERROR * sum);
    return (struct mt_estimate){sum, fmax(sum - margin, 0), sum + margin, false};
}

double mt_entries_of(const struct mt_code_loop *code, const struct mt_passes *passes)
{
    double entries = 0;
    for (size_t i = 0; i < code->entry_count; i++)
        entries += mt_passes_total(&passes[code->entries[i]]);
    return entries;
}

/* Data files of older versions have no blocks. There, every instruction of a basic block is taken
 * to have run as often as its busiest access. That serves the findings, but is not reported. */
static void infer_passes(struct mt_loop *loop, const struct mt_nest *nest)
{
    for (size_t i = 0; i < loop->accesses.count; i++) {
        const struct mt_loop_access *access = &loop->accesses.items[i];
        if (access->step)
            loop->steps.items[access->step - loop->steps.items].passes +=
                access->memory->accesses / MT_MAX(access->step->code->work.loads, 1);
    }
    struct mt_loop_step *steps = loop->steps.items;
    for (size_t first = 0, end; first < loop->steps.count; first = end) {
        double most = steps[first].passes;
        for (end = first + 1;
             end < loop->steps.count && !nest->starts_block[steps[end].code - nest->instructions];
             end++)
            most = fmax(most, steps[end].passes);
        for (size_t i = first; i < end; i++)
            steps[i].passes = most;
    }
}

static unsigned commonest_width(const struct mt_loop *loop)
{
    enum { UNIT = 16, WIDEST = 512 };
    double flops[WIDEST / UNIT + 1] = {0};
    size_t most = 0;
    for (size_t i = 0; i < loop->steps.count; i++) {
        const struct mt_work *work = &loop->steps.items[i].code->work;
        flops[work->bits / UNIT] += loop->steps.items[i].passes * work->flops;
    }
    for (size_t i = 0; i < MT_LENGTH(flops); i++)
        most = flops[i] > flops[most] ? i : most;
    return (unsigned)most * UNIT;
}

void mt_count_loop(struct mt_loop *loop, const struct mt_nest *nest,
                   const struct mt_code_loop *code, const struct mt_passes *passes,
                   struct mt_loop_totals *totals)
{
    struct mt_passes flops = {0}, bytes = {0};
    for (struct mt_loop_step *step = loop->steps.items;
         step < loop->steps.items + loop->steps.count; step++) {
        const struct mt_passes *own = &passes[step->code - nest->instructions];
        const struct mt_work *work = &step->code->work;
        step->passes = mt_passes_total(own);
        mt_passes_add(&flops, own->groups, work->flops);
        mt_passes_add(&bytes, own->groups, work->loaded + work->stored);
        mt_passes_add(&totals->instructions, own->groups, 1);
        loop->flops_by_precision[work->precision] += step->passes * work->flops;
        loop->loaded_bytes += step->passes * work->loaded;
        loop->instructions += step->passes;
    }
    mt_passes_add(&totals->flops, flops.groups, 1);
    loop->counted = loop->instructions > 0;
    /* Of a fixed number of ticks, a loop that gets nearly all of them cannot get many more. */
    double time_error = loop->time_error * sqrt(fmax(1 - loop->seconds / totals->seconds, 0));
    loop->flops = mt_passes_estimate(&flops, totals->exact, time_error);
    loop->bytes = mt_passes_estimate(&bytes, totals->exact, time_error);
    if (code) {
        loop->trips = mt_passes_estimate(&passes[code->header], totals->exact, time_error);
        loop->entries = mt_entries_of(code, passes);
    }
    if (!loop->counted)
        infer_passes(loop, nest);
    loop->vector_bits = commonest_width(loop);
}
