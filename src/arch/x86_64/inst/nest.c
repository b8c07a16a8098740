#include "arch/x86_64/inst/nest.h"

#include "arch/x86_64/inst/classify.h"
#include "arch/x86_64/inst/flow.h"
#include "tools/cli/cli.h"

#include <stdlib.h>

/* Between two loops lies only the second one's set-up, so the search for it need not go far. */
enum { FARTHEST_FOLLOWER = 64 };

static size_t index_of(const struct mt_nest *nest, const struct mt_instruction *instruction)
{
    return (size_t)(instruction - nest->instructions);
}

static void add_neighbour(size_t *list, size_t *count, size_t index)
{
    if (*count < MT_MOST_NEIGHBOURS)
        list[(*count)++] = index;
}

/* Of the loops found so far, the outermost around the instruction; or MT_NO_LOOP. */
static int outermost_loop(const struct mt_nest *nest, size_t instruction)
{
    int loop = nest->loop_of[instruction];
    while (loop != MT_NO_LOOP && nest->loops[loop].parent != MT_NO_LOOP)
        loop = nest->loops[loop].parent;
    return loop;
}

static void take_block(struct mt_nest *nest, int number, const struct mt_basic_block *block)
{
    struct mt_code_loop *loop = &nest->loops[number];
    size_t first = index_of(nest, block->first), end = index_of(nest, block->end);
    int inner = outermost_loop(nest, first);
    if (inner != MT_NO_LOOP) {
        if (inner != number)
            nest->loops[inner].parent = number;
        loop->innermost = false;
        return;
    }
    loop->body = mt_reallocate(loop->body, loop->body_count + end - first, sizeof *loop->body);
    for (size_t i = first; i < end; i++) {
        nest->loop_of[i] = number;
        loop->body[loop->body_count++] = i;
    }
}

struct search {
    const struct mt_basic_block *blocks[FARTHEST_FOLLOWER];
    size_t count;
};

static void reach(struct search *search, const struct mt_edge *edge)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->blocks[i] == edge->to)
            return;
    if (search->count < FARTHEST_FOLLOWER && !mt_edge_leads_back(edge))
        search->blocks[search->count++] = edge->to;
}

/* Loops are found from the last to the first, so those that follow this one are known by now. */
static void find_followers(const struct mt_nest *nest, struct mt_code_loop *loop,
                           struct search *search)
{
    for (size_t i = 0; i < search->count && loop->follower_count < MT_MOST_NEIGHBOURS; i++) {
        int other = outermost_loop(nest, index_of(nest, search->blocks[i]->first));
        if (other != MT_NO_LOOP)
            loop->followers[loop->follower_count++] = other;
        else
            for (const struct mt_edge *edge = search->blocks[i]->out; edge; edge = edge->next_out)
                reach(search, edge);
    }
}

static void take_loop(void *self, const struct mt_flow_loop *found)
{
    struct mt_nest *nest = self;
    const struct mt_basic_block *header = found->blocks[0];
    int number = (int)nest->loop_count++;
    nest->loops = mt_reallocate(nest->loops, nest->loop_count, sizeof *nest->loops);
    struct mt_code_loop *loop = &nest->loops[number];
    *loop = (struct mt_code_loop){MT_NO_LOOP, index_of(nest, header->first), .innermost = true};
    struct search after = {.count = 0};
    for (size_t i = 0; i < found->count; i++) {
        const struct mt_basic_block *block = found->blocks[i];
        take_block(nest, number, block);
        for (const struct mt_edge *edge = block->out; edge; edge = edge->next_out) {
            nest->starts_block[index_of(nest, edge->to->first)] = true;
            if (edge->to->loop != header) {
                add_neighbour(loop->exits, &loop->exit_count, index_of(nest, block->end - 1));
                reach(&after, edge);
            }
        }
    }
    for (const struct mt_edge *edge = header->in; edge; edge = edge->next_in)
        if (edge->from->loop == header)
            add_neighbour(loop->latches, &loop->latch_count, index_of(nest, edge->from->end - 1));
        else
            add_neighbour(loop->entries, &loop->entry_count, index_of(nest, edge->from->end - 1));
    find_followers(nest, loop, &after);
}

void mt_nest_open(struct mt_nest *nest, const uint8_t *code, size_t size, uint64_t offset)
{
    *nest = (struct mt_nest){0};
    nest->instructions = mt_decode_function(code, size, offset, &nest->instruction_count);
    size_t count = nest->instruction_count;
    nest->loop_of = mt_allocate(count, sizeof *nest->loop_of);
    nest->starts_block = mt_allocate(count, sizeof *nest->starts_block);
    for (size_t i = 0; i < count; i++) {
        nest->loop_of[i] = MT_NO_LOOP;
        nest->starts_block[i] = !i || nest->instructions[i - 1].transfer != MT_GO_ON;
    }
    if (!count)
        return;
    mt_class_accesses(nest->instructions, count);
    mt_each_loop(nest->instructions, count, take_loop, nest);
}

void mt_nest_close(struct mt_nest *nest)
{
    for (size_t i = 0; i < nest->loop_count; i++)
        free(nest->loops[i].body);
    free(nest->loops);
    free(nest->starts_block);
    free(nest->loop_of);
    free(nest->instructions);
}

size_t mt_nest_index(const struct mt_nest *nest, uint64_t offset)
{
    size_t low = 0, high = nest->instruction_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (nest->instructions[middle].access.offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}
