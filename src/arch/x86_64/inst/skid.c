#include "arch/x86_64/inst/skid.h"

#include "arch/x86_64/inst/instruction.h"
#include "base/sort.h"
#include "tools/cli/cli.h"

#include <elf.h>
#include <stdlib.h>

/* The ways to reach an instruction. */
struct arrivals {
    size_t count;
    size_t from;    /* the index of the instruction that one of them comes from */
    bool is_closer; /* that one closes a loop with no other branch in it, so it is the usual one */
};

/* A string instruction with a rep prefix can be interrupted between two repetitions, and is then
 * reported itself. */
static bool is_repeated(const uint8_t *code, size_t size)
{
    enum { REPNE = 0xf2, REP = 0xf3, REX = 0x40, MOVS = 0xa4, SCAS = 0xaf };
    if (size < 2 || (code[0] != REP && code[0] != REPNE))
        return false;
    uint8_t opcode = size > 2 && (code[1] & 0xf0) == REX ? code[2] : code[1];
    return opcode >= MOVS && opcode <= SCAS;
}

static void arrive(struct arrivals *arrivals, size_t from, bool is_closer)
{
    arrivals->count++;
    if (!arrivals->is_closer)
        *arrivals = (struct arrivals){arrivals->count, from, is_closer};
}

static struct arrivals *find_arrivals(const struct mt_instruction *instructions,
                                      const struct mt_skid *skids, size_t count)
{
    struct arrivals *arrivals = mt_allocate(count, sizeof *arrivals);
    size_t straight_since = 0; /* the instruction after the latest jump or branch */
    for (size_t i = 0; i < count; i++) {
        enum mt_transfer transfer = instructions[i].transfer;
        if (i + 1 < count && (transfer == MT_GO_ON || transfer == MT_BRANCH))
            arrive(&arrivals[i + 1], i, false);
        /* The offset is the first member of a row. */
        const struct mt_skid *target = transfer == MT_BRANCH || transfer == MT_JUMP
                                           ? bsearch(&instructions[i].destination, skids, count,
                                                     sizeof *skids, mt_compare_integers)
                                           : NULL;
        if (target) {
            size_t index = (size_t)(target - skids);
            arrive(&arrivals[index], i, index >= straight_since && index <= i);
        }
        straight_since = transfer == MT_GO_ON ? straight_since : i + 1;
    }
    return arrivals;
}

struct mt_skid *mt_find_skids(unsigned machine, const uint8_t *code, size_t size, uint64_t offset,
                              size_t *count)
{
    *count = 0;
    if (machine != EM_X86_64)
        return NULL;
    struct mt_instruction *instructions = mt_decode_function(code, size, offset, count);
    struct mt_skid *skids = mt_allocate(*count, sizeof *skids);
    for (size_t i = 0; i < *count; i++)
        skids[i].sampled = skids[i].cause = instructions[i].access.offset;
    struct arrivals *arrivals = find_arrivals(instructions, skids, *count);
    for (size_t i = 0; i < *count; i++) {
        size_t at = skids[i].sampled - offset;
        /* The first instruction is also reached by calls. */
        bool is_known = arrivals[i].is_closer || (i && arrivals[i].count == 1);
        if (is_known && !is_repeated(code + at, size - at))
            skids[i].cause = skids[arrivals[i].from].sampled;
    }
    free(arrivals);
    free(instructions);
    return skids;
}
