#include "tools/trace/meter.h"

#include "tools/cli/cli.h"

struct mt_reading mt_meter_read(struct mt_meter *meter, const struct mt_access *access)
{
    struct mt_stack *stack = &meter->stack;
    bool full = stack->count == MT_METER_LINES;
    meter->overflowed |= full;
    if ((full || meter->sample != access->sample) && !mt_stack_clear(stack))
        mt_checked(NULL);
    meter->sample = access->sample;

    struct mt_line *line = mt_checked(mt_stack_find(stack, mt_entry_make(access->address, 1)));
    uint32_t distance = mt_stack_use(stack, &stack->top, line);
    struct mt_reading reading = {true, distance, meter->clock - line->when};
    line->when = ++meter->clock;
    return distance == MT_STACK_FIRST_USE ? (struct mt_reading){.distance = stack->count - 1}
                                          : reading;
}
