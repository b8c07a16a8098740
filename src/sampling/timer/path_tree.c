#include "sampling/timer/path_tree.h"

#include "base/pages.h"

void mt_path_tree_reset(struct mt_path_tree *tree, uint32_t most_nodes)
{
    if (!tree->nodes.row_size)
        tree->nodes = (struct mt_table)MT_TABLE_OF(struct mt_path_node, own, most_nodes);
    mt_table_clear(&tree->nodes);
    tree->rootless = (struct mt_path_weight){0};
    tree->samples = tree->latest_count = 0;
}

void mt_path_tree_reach(struct mt_path_tree *tree, const struct mt_unwound *frames, size_t count)
{
    /* The outer frames that it shares with the latest path have their nodes already. */
    size_t depth = 0;
    while (depth < MT_MIN(count, tree->latest_count) &&
           tree->latest[depth].place == frames[count - 1 - depth].place)
        depth++;
    for (; depth < count; depth++) {
        const struct mt_unwound *frame = &frames[count - 1 - depth];
        struct mt_path_node key = {.place = frame->place,
                                   .function = frame->function,
                                   .function_size = frame->function_size,
                                   .caller = depth ? tree->latest[depth - 1].node : 0};
        const struct mt_path_node *node = mt_table_get(&tree->nodes, &key);
        if (!node)
            break;
        tree->latest[depth].place = frame->place;
        tree->latest[depth].node = mt_table_index(&tree->nodes, node) + 1;
    }
    tree->latest_count = depth;
}

bool mt_path_tree_add(struct mt_path_tree *tree, const struct mt_unwound *frames, size_t count,
                      uint64_t cpu_ns)
{
    mt_path_tree_reach(tree, frames, count);
    size_t kept = tree->latest_count;
    struct mt_path_weight *weight = &tree->rootless;
    if (kept) {
        struct mt_path_node *node = mt_table_at(&tree->nodes, tree->latest[kept - 1].node - 1);
        weight = kept == count ? &node->own : &node->below;
    }
    tree->samples++;
    weight->samples++;
    weight->cpu_ns += cpu_ns;
    return kept == count;
}

/* Returns the row's id. */
static uint64_t add_row(struct mt_profile *profile, uint64_t caller, mt_place place,
                        struct mt_path_weight weight)
{
    uint64_t offset = mt_place_offset(place);
    uint64_t id = mt_path_id(caller, mt_loadmap_path(mt_place_module(place)), offset);
    MT_PROFILE_ADD(profile, frame, .id = id, .caller = caller,
                   .module = mt_place_export(profile, place), .offset = offset,
                   .samples = weight.samples, .cpu_s = 1e-9 * (double)weight.cpu_ns);
    return id;
}

uint64_t mt_path_tree_export_path(const struct mt_path_tree *tree, uint32_t node,
                                  struct mt_profile *profile)
{
    mt_place places[MT_DEEPEST_PATH];
    size_t count = 0;
    for (size_t at = node <= tree->nodes.count ? node : 0; at && count < MT_DEEPEST_PATH;
         at = mt_path_tree_caller(tree, at - 1))
        places[count++] = mt_path_tree_node(tree, at - 1)->place;
    uint64_t id = 0;
    while (count)
        id = add_row(profile, id, places[--count], (struct mt_path_weight){0});
    return id;
}

void mt_path_tree_export(const struct mt_path_tree *tree, struct mt_profile *profile)
{
    size_t count = tree->nodes.count, size = (count + 1) * sizeof(uint64_t);
    uint64_t *ids = mt_pages_get(size); /* by index + 1 */
    profile->failed |= !ids;
    for (size_t i = 0; ids && i < count; i++) {
        const struct mt_path_node *node = mt_path_tree_node(tree, i);
        ids[i + 1] = add_row(profile, ids[mt_path_tree_caller(tree, i)], node->place, node->own);
        if (node->below.samples)
            add_row(profile, ids[i + 1], 0, node->below);
    }
    if (tree->rootless.samples)
        add_row(profile, 0, 0, tree->rootless);
    mt_pages_put(ids, size);
}
