#include "arch/x86_64/inst/flow.h"

#include "base/sort.h"
#include "tools/cli/cli.h"

#include <stdlib.h>

/* Each loop costs as much as its body, so this keeps the work in step with the function's size. */
enum { DEEPEST_NEST = 24 };

struct graph {
    struct mt_instruction *instructions;
    struct mt_basic_block *blocks, **by_entry;
    struct mt_edge *edges;
    size_t instruction_count, block_count, edge_count, entered, left;
};

/* The instruction that a branch leads to, or instruction_count if it leaves the function. A branch
 * to a no-op leads to what follows it. */
static size_t destination_of(const struct graph *graph, const struct mt_instruction *branch)
{
    size_t low = 0, high = graph->instruction_count;
    if ((branch->transfer != MT_BRANCH && branch->transfer != MT_JUMP) ||
        branch->destination < graph->instructions[0].access.offset)
        return high;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (graph->instructions[middle].access.offset < branch->destination)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns, for each instruction that starts a block, the block. */
static struct mt_basic_block **cut_blocks(struct graph *graph)
{
    size_t count = graph->instruction_count;
    bool *starts = mt_allocate(count + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[destination_of(graph, &graph->instructions[i])] = true;
        starts[i + 1] |= graph->instructions[i].transfer != MT_GO_ON;
    }
    struct mt_basic_block **block_at = mt_allocate(count + 1, sizeof(struct mt_basic_block *));
    graph->blocks = mt_allocate(count, sizeof *graph->blocks);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || starts[i]) {
            block_at[i] = &graph->blocks[graph->block_count++];
            block_at[i]->first = &graph->instructions[i];
        }
        graph->blocks[graph->block_count - 1].end = &graph->instructions[i + 1];
    }
    free(starts);
    return block_at;
}

static void link_blocks(struct graph *graph, struct mt_basic_block *from, struct mt_basic_block *to)
{
    if (!from || !to)
        return;
    struct mt_edge *edge = &graph->edges[graph->edge_count++];
    *edge = (struct mt_edge){from, to, from->out, to->in};
    from->out = to->in = edge;
}

/* Jump tables are not read: a block that nothing else leads to is taken for a case of the last
 * indirect jump before it, or else of the first one. */
static void add_edges(struct graph *graph, struct mt_basic_block **block_at)
{
    struct mt_basic_block *end = graph->blocks + graph->block_count, *jump = NULL;
    graph->edges = mt_allocate(3 * graph->block_count, sizeof *graph->edges);
    for (struct mt_basic_block *block = graph->blocks; block < end; block++) {
        const struct mt_instruction *last = block->end - 1;
        link_blocks(graph, block, block_at[destination_of(graph, last)]);
        if (last->transfer == MT_GO_ON || last->transfer == MT_BRANCH)
            link_blocks(graph, block, block_at[block->end - graph->instructions]);
        if (last->transfer == MT_JUMP_INDIRECT && !jump)
            jump = block;
    }
    for (struct mt_basic_block *block = graph->blocks + 1; block < end; block++) {
        if (!block->in)
            link_blocks(graph, jump, block);
        if (block->end[-1].transfer == MT_JUMP_INDIRECT)
            jump = block;
    }
}

static void search(struct graph *graph)
{
    struct step {
        struct mt_basic_block *block;
        struct mt_edge *next;
    } *path = mt_allocate(graph->block_count, sizeof *path);
    graph->by_entry = mt_allocate(graph->block_count, sizeof(struct mt_basic_block *));
    for (size_t root = 0; root < graph->block_count; root++) {
        struct mt_basic_block *found = &graph->blocks[root];
        for (size_t depth = 0;;) {
            if (found && !found->entered) {
                graph->by_entry[graph->entered] = found;
                found->entered = ++graph->entered;
                path[depth++] = (struct step){found, found->out};
            }
            if (!depth)
                break;
            struct step *top = &path[depth - 1];
            found = top->next ? top->next->to : NULL;
            if (found)
                top->next = top->next->next_out;
            else
                path[--depth].block->left = ++graph->left;
        }
    }
    free(path);
}

/* Adds the blocks that lead to `block` and that the search found below the header. */
static void add_sources(struct mt_flow_loop *loop, const struct mt_basic_block *block)
{
    struct mt_basic_block *header = loop->blocks[0];
    for (const struct mt_edge *edge = block->in; edge; edge = edge->next_in) {
        struct mt_basic_block *from = edge->from;
        if (from->loop != header && mt_edge_leads_back(&(struct mt_edge){.from = from, header})) {
            from->loop = header;
            loop->blocks[loop->count++] = from;
        }
    }
}

static int last_left_first(const void *a, const void *b)
{
    return MT_COMPARE((*(struct mt_basic_block *const *)b)->left,
                      (*(struct mt_basic_block *const *)a)->left);
}

static bool gather_loop(struct mt_flow_loop *loop, struct mt_basic_block *header)
{
    const struct mt_edge *edge = header->in;
    while (edge && !mt_edge_leads_back(edge))
        edge = edge->next_in;
    if (!edge)
        return false;
    header->loop = loop->blocks[0] = header;
    loop->count = 1;
    for (size_t i = 0; i < loop->count; i++) {
        if (++loop->blocks[i]->depth > DEEPEST_NEST)
            return false;
        add_sources(loop, loop->blocks[i]);
    }
    qsort(loop->blocks, loop->count, sizeof(struct mt_basic_block *), last_left_first);
    for (size_t i = 0; i < loop->count; i++)
        loop->blocks[i]->place = i;
    return true;
}

void mt_each_loop(struct mt_instruction *instructions, size_t count,
                  void (*visit)(void *self, const struct mt_flow_loop *loop), void *self)
{
    struct graph graph = {.instructions = instructions, .instruction_count = count};
    struct mt_basic_block **block_at = cut_blocks(&graph);
    add_edges(&graph, block_at);
    search(&graph);
    struct mt_flow_loop loop = {
        .blocks = mt_allocate(graph.block_count, sizeof(struct mt_basic_block *))};
    for (size_t i = graph.block_count; i-- > 0;)
        if (gather_loop(&loop, graph.by_entry[i]))
            visit(self, &loop);
    free(loop.blocks);
    free(graph.by_entry);
    free(graph.edges);
    free(graph.blocks);
    free(block_at);
}
