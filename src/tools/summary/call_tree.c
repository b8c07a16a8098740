/* The call paths of the PC samples, as a tree of functions. */
#include "base/sort.h"
#include "profile/paths.h"
#include "tools/cli/cli.h"
#include "tools/summary/summary.h"
#include "tools/view/call_path.h"

#include <stdlib.h>
#include <string.h>

/* Smaller branches are left out, which bounds the tree's width. */
static const double LEAST_SHARE = 0.001;

struct node {
    uint64_t parent; /* its index + 1, or 0 */
    const char *function;
    uint64_t samples, own_samples;
};

const char *mt_frame_function(struct mt_view *view, const struct mt_frame_row *frame)
{
    return frame->module ? mt_view_place(view, frame->module, frame->offset)->function
                         : mt_view_name(view, "[unknown]");
}

bool mt_is_start_up(const char *function)
{
    return strstr(function, "__libc_start");
}

struct mt_spot mt_outside_caller(struct mt_view *view, const char *function)
{
    const struct mt_frame_row *busiest = NULL, *frames[MT_DEEPEST_PATH];
    MT_EACH_ROW(row, view->profile, frame)
        if (row->samples > (busiest ? busiest->samples : 0) &&
            mt_frame_function(view, row) == function)
            busiest = row;
    size_t count = mt_path_frames(view->profile, busiest, frames);
    for (size_t i = 1; i < count && frames[i]->module; i++)
        if (frames[i]->module != frames[0]->module)
            return mt_spot_at(view, frames[i]->module, frames[i]->offset);
    return (struct mt_spot){0};
}

static void add_path(struct mt_view *view, struct mt_table *nodes, const struct mt_frame_row *row)
{
    struct mt_call_path path;
    mt_view_call_path(view, row, &path);
    struct node key = {0};
    for (size_t i = path.count; i--;) {
        key.function = mt_path_function(view, path.places[i]);
        struct node *node = mt_checked(mt_table_get(nodes, &key));
        node->samples += row->samples;
        node->own_samples += i ? 0 : row->samples;
        key.parent = mt_table_index(nodes, node) + 1;
    }
}

static int by_samples(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    int order = MT_COMPARE(b->parent, a->parent);
    order = order ? order : MT_COMPARE(b->samples, a->samples);
    return order ? order : strcmp(a->function, b->function);
}

struct walk {
    struct mt_summary *summary;
    const struct mt_table *nodes;
    const struct node **kept; /* siblings together, the largest first */
    size_t count;
    size_t *first_child; /* in `kept`, by parent */
};

static void visit_children(struct walk *walk, uint64_t parent, size_t depth)
{
    for (size_t i = walk->first_child[parent]; i < walk->count; i++) {
        const struct node *node = walk->kept[i];
        if (node->parent != parent)
            return;
        walk->summary->call_tree.items[walk->summary->call_tree.count++] =
            (struct mt_branch){node->function, depth, node->samples, node->own_samples};
        visit_children(walk, mt_table_index(walk->nodes, node) + 1, depth + 1);
    }
}

void mt_sum_call_tree(struct mt_summary *summary)
{
    struct mt_table nodes = MT_TABLE_OF(struct node, samples, 0);
    MT_EACH_ROW(row, summary->profile, frame)
        if (row->samples)
            add_path(summary->view, &nodes, row);
    struct walk walk = {summary, &nodes, mt_allocate(nodes.count, sizeof(void *)), 0,
                        mt_allocate(nodes.count + 1, sizeof(size_t))};
    for (size_t i = 0; i < nodes.count; i++) {
        const struct node *node = mt_table_at(&nodes, i);
        if ((double)node->samples >= LEAST_SHARE * (double)summary->view->total.samples)
            walk.kept[walk.count++] = node;
    }
    qsort(walk.kept, walk.count, sizeof(void *), by_samples);
    for (size_t i = walk.count; i--;)
        walk.first_child[walk.kept[i]->parent] = i;
    summary->call_tree.items = mt_allocate(walk.count, sizeof(struct mt_branch));
    visit_children(&walk, 0, 0);
    free(walk.kept);
    free(walk.first_child);
    mt_table_free(&nodes);
}
