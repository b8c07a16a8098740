#include "tools/analyze/tree.h"

enum { LEAF_ACCESSES = 1 << MT_FIRST_LEVEL };

static struct mt_span_level *level_of(struct mt_tree *tree, const struct mt_span *span)
{
    unsigned number = mt_bit_length(span->accesses + span->constants - 1);
    return &tree->levels[MT_MAX(number, (unsigned)MT_FIRST_LEVEL)];
}

static void count_node(struct mt_tree *tree, struct mt_span *span)
{
    struct mt_footprint footprint = mt_address_set_measure(&span->addresses);
    struct mt_span_level *level = level_of(tree, span);
    level->nodes++;
    level->accesses += span->accesses;
    level->constants += span->constants;
    level->footprint.all += footprint.all;
    for (size_t part = 0; part < MT_PARTS; part++)
        level->footprint.parts[part] += footprint.parts[part];
    level->footprint.estimated |= footprint.estimated;
}

static void absorb(struct mt_span *span, struct mt_span *other)
{
    mt_address_set_absorb(&span->addresses, &other->addresses);
    span->accesses += other->accesses;
    span->constants += other->constants;
}

static void pair_up(struct mt_tree *tree, struct mt_pairing *pairing, struct mt_span span)
{
    unsigned height = 0;
    for (; pairing->count >> height & 1; height++) {
        absorb(&span, &pairing->waiting[height]);
        count_node(tree, &span);
        level_of(tree, &span)->whole += pairing == &tree->samples;
    }
    pairing->waiting[height] = span;
    pairing->count++;
}

/* Merges what waits, of which there must be something. As in MemGaze, a node without a neighbour
 * gets a parent of its own, so every level of the tree covers all of its accesses. */
static struct mt_span root_of(struct mt_tree *tree, struct mt_pairing *pairing)
{
    unsigned height = (unsigned)__builtin_ctzll(pairing->count);
    struct mt_span root = pairing->waiting[height];
    for (uint64_t rest = (pairing->count >> height) - 1; rest; rest >>= 1, height++) {
        if (rest & 1)
            absorb(&root, &pairing->waiting[height]);
        count_node(tree, &root);
        level_of(tree, &root)->whole += pairing == &tree->samples;
    }
    pairing->count = 0;
    return root;
}

static void end_leaf(struct mt_tree *tree)
{
    count_node(tree, &tree->leaf);
    tree->accesses += tree->leaf.accesses + tree->leaf.constants;
    pair_up(tree, &tree->leaves, tree->leaf);
    tree->leaf = (struct mt_span){0};
}

static void take_constants(struct mt_tree *tree)
{
    tree->leaf.constants += tree->constants;
    tree->constants = 0;
}

void mt_tree_add(struct mt_tree *tree, uint64_t address, enum mt_pattern pattern)
{
    if (tree->leaf.accesses == LEAF_ACCESSES)
        end_leaf(tree);
    tree->leaf.addresses.limit = MT_EXACT_SPAN_FOOTPRINT;
    mt_address_set_add(&tree->leaf.addresses, address, pattern);
    tree->leaf.accesses++;
    take_constants(tree);
}

/* A sample of nothing but constant accesses makes no node: they count with the next one. */
void mt_tree_end_sample(struct mt_tree *tree)
{
    if (!tree->leaf.accesses)
        return;
    take_constants(tree);
    end_leaf(tree);
    struct mt_span sample = root_of(tree, &tree->leaves);
    level_of(tree, &sample)->whole++;
    pair_up(tree, &tree->samples, sample);
    tree->sample_count++;
}

void mt_tree_end_thread(struct mt_tree *tree)
{
    mt_tree_end_sample(tree);
    tree->constants = 0;
    if (!tree->samples.count)
        return;
    struct mt_span root = root_of(tree, &tree->samples);
    mt_address_set_free(&root.addresses);
}

unsigned mt_tree_sample_level(const struct mt_tree *tree)
{
    return tree->sample_count ? mt_bit_length(tree->accesses / tree->sample_count - 1) : 0;
}
