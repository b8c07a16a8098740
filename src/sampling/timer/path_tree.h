/* One thread's sampled call paths, as a tree of bounded size. Signal-safe.
 *
 * Only that thread adds to it. Any other may read its nodes meanwhile, as of any mt_table with a
 * limit. A node comes after its caller, except in a tree that is being cleared under the reader. */
#ifndef MT_SAMPLING_TIMER_PATH_TREE_H
#define MT_SAMPLING_TIMER_PATH_TREE_H

#include "profile/paths.h"
#include "runtime/unwind/unwind.h"

struct mt_path_weight {
    uint64_t samples, cpu_ns;
};

struct mt_path_node {
    mt_place place, function; /* as in mt_unwound; a place of 0 stands for unknown frames */
    uint32_t function_size;
    uint32_t caller;             /* its index + 1, or 0 */
    struct mt_path_weight own;   /* of the paths that end here */
    struct mt_path_weight below; /* of those that go on, but found the tree full */
};

struct mt_path_tree {
    struct mt_table nodes;
    struct mt_path_weight rootless; /* of the paths whose outermost frame found it full */
    uint64_t samples;

    /* The latest path, outermost first. The next one usually starts alike, and then needs no
     * lookups in a table that the application has pushed out of the caches. */
    size_t latest_count;
    struct {
        mt_place place;
        uint32_t node; /* its index + 1 */
    } latest[MT_DEEPEST_PATH];
};

/* Empties the tree, which may be zeroed memory. `most_nodes` must be the same each time. */
void mt_path_tree_reset(struct mt_path_tree *tree, uint32_t most_nodes);

/* Counts one sample of 1 to MT_DEEPEST_PATH frames, innermost first. False if the tree was full, so
 * that only the path's outer part was kept. */
bool mt_path_tree_add(struct mt_path_tree *tree, const struct mt_unwound *frames, size_t count,
                      uint64_t cpu_ns);

/* Adds a path that is no sample, and has no weight. */
void mt_path_tree_reach(struct mt_path_tree *tree, const struct mt_unwound *frames, size_t count);

/* The index + 1 of the innermost node that was kept of the latest path, or 0. */
static inline uint32_t mt_path_tree_latest(const struct mt_path_tree *tree)
{
    return tree->latest_count ? tree->latest[tree->latest_count - 1].node : 0;
}

/* Adds the path that ends at the node with index `node` - 1 to the profile's frame table, without
 * its samples. Returns the id of its innermost frame, or 0 if there is no such node. */
uint64_t mt_path_tree_export_path(const struct mt_path_tree *tree, uint32_t node,
                                  struct mt_profile *profile);

/* Adds the tree to the profile's frame table. */
void mt_path_tree_export(const struct mt_path_tree *tree, struct mt_profile *profile);

static inline const struct mt_path_node *mt_path_tree_node(const struct mt_path_tree *tree,
                                                           size_t index)
{
    return mt_table_at(&tree->nodes, index);
}

/* The index + 1 of a node's caller, or 0. It is never above `index`, even during a clearing. */
static inline size_t mt_path_tree_caller(const struct mt_path_tree *tree, size_t index)
{
    uint32_t caller = *(const volatile uint32_t *)&mt_path_tree_node(tree, index)->caller;
    return caller <= index ? caller : 0;
}

#endif
