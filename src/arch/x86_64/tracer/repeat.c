#include "arch/x86_64/tracer/repeat.h"

enum { LINE_BYTES = 1 << MT_LINE_BITS, FEWEST_LINES = 256, MOST_LINES = 1 << 16 };

bool mt_repeat_prepare(struct mt_repeat *repeat, struct mt_cache *cache, uintptr_t pc,
                       const struct mt_code_range *range, uint64_t *registers, uint64_t accesses)
{
    struct mt_decoded *instruction = &repeat->instruction;
    bool continues = repeat->unfinished && instruction->pc == pc;
    mt_decode(pc, range->high - pc, instruction);
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        repeat->sites[i] = mt_cache_site(cache, instruction, i, range);
        repeat->starts[i] = registers[instruction->operands[i].address.base];
        if (!continues)
            repeat->lines[i] = UINT64_MAX;
        if (!repeat->sites[i])
            return false;
    }
    uint64_t lines = MT_MIN(MT_MAX(accesses / 2, (uint64_t)FEWEST_LINES), (uint64_t)MOST_LINES);
    uint64_t portion = lines * LINE_BYTES / instruction->operands[0].size;
    /* A comparing repeat runs whole. If it found its match at a portion's last element, the count
     * would be 0, just as if it had found none. */
    repeat->count =
        instruction->conditional ? registers[MT_RCX] : MT_MIN(registers[MT_RCX], portion);
    repeat->withheld = registers[MT_RCX] - repeat->count;
    registers[MT_RCX] = repeat->count;
    return true;
}

/* How many elements from `address` on start in the same line. */
static uint64_t left_in_line(uint64_t address, int64_t step)
{
    uint64_t offset = address % LINE_BYTES;
    return (step < 0 ? offset / (uint64_t)-step : (LINE_BYTES - 1 - offset) / (uint64_t)step) + 1;
}

static void list_lines(struct mt_repeat *repeat, uint64_t done, int64_t step,
                       struct mt_delivery *delivery)
{
    for (uint64_t element = 0; element < done && !delivery->refused;) {
        uint64_t same = UINT64_MAX;
        for (unsigned i = 0; i < repeat->instruction.operand_count; i++) {
            uint64_t address = repeat->starts[i] + element * (uint64_t)step;
            if (address / LINE_BYTES != repeat->lines[i])
                mt_delivery_add(delivery, mt_entry_make(address, repeat->sites[i]));
            repeat->lines[i] = address / LINE_BYTES;
            same = MT_MIN(same, left_in_line(address, step));
        }
        element += same;
    }
    mt_delivery_flush(delivery);
}

uint64_t mt_repeat_finish(struct mt_repeat *repeat, uint64_t *registers, uintptr_t *pc,
                          struct mt_delivery *delivery)
{
    const struct mt_decoded *instruction = &repeat->instruction;
    uint64_t done = repeat->count - registers[MT_RCX];
    int64_t size = instruction->operands[0].size;
    bool backward = registers[instruction->operands[0].address.base] < repeat->starts[0];
    if (delivery && size)
        list_lines(repeat, done, backward ? -size : size, delivery);
    registers[MT_RCX] += repeat->withheld;
    if (repeat->withheld)
        *pc = instruction->pc;
    repeat->unfinished = *pc == instruction->pc && (done || repeat->unfinished);
    return instruction->operand_count * ((done * (uint64_t)size + LINE_BYTES - 1) / LINE_BYTES);
}
