#include "sampling/timer/callers.h"

#include "base/format.h"
#include "base/lock.h"
#include "base/pages.h"
#include "base/sort.h"
#include "runtime/session/session.h"
#include "sampling/timer/paths.h"

#include <string.h>

/* A function, and one way in which it was reached. */
struct chain {
    mt_place function;
    mt_place callers[MT_MOST_CALLERS]; /* innermost first; 0 after the last */
    uint64_t function_size;
    struct votes {
        uint64_t own;    /* samples in the function itself */
        uint64_t passed; /* those in what it called too; they only break ties */
    } votes;
};

/* Every thread's chains, sorted. One `collect` may ask thousands of times, so they are kept. */
static struct {
    struct mt_lock lock;
    struct mt_table chains;
    uint64_t samples; /* that the threads had then */
    unsigned generation;
} known = {.chains = MT_TABLE_OF(struct chain, votes, 0)};

static void add_chain(const struct mt_path_tree *tree, size_t index, struct votes votes)
{
    const struct mt_path_node *node = mt_path_tree_node(tree, index);
    struct chain key = {.function = node->function, .function_size = node->function_size};
    size_t caller = mt_path_tree_caller(tree, index);
    for (size_t depth = 0; caller && depth < MT_MOST_CALLERS; depth++) {
        key.callers[depth] = mt_path_tree_node(tree, caller - 1)->place;
        caller = mt_path_tree_caller(tree, caller - 1);
    }
    struct chain *chain = key.function && key.callers[0] ? mt_table_get(&known.chains, &key) : NULL;
    if (chain) {
        chain->votes.own += votes.own;
        chain->votes.passed += votes.passed;
    }
}

static void add_tree(const struct mt_path_tree *tree)
{
    size_t count = tree->nodes.count, size = (count + 1) * sizeof(uint64_t);
    uint64_t *passed = mt_pages_get(size); /* by index + 1 */
    for (size_t i = count; passed && i-- > 0;) {
        const struct mt_path_node *node = mt_path_tree_node(tree, i);
        passed[i + 1] += node->own.samples + node->below.samples;
        passed[mt_path_tree_caller(tree, i)] += passed[i + 1];
        add_chain(tree, i, (struct votes){node->own.samples, passed[i + 1]});
    }
    mt_pages_put(passed, size);
}

static int compare_chains(const void *left, const void *right)
{
    const struct chain *a = left, *b = right;
    if (a->function != b->function)
        return MT_COMPARE(a->function, b->function);
    return memcmp(a->callers, b->callers, sizeof a->callers);
}

static void refresh(void)
{
    uint64_t samples = 0;
    MT_EACH_THREAD(thread) {
        const struct mt_path_tree *tree = mt_paths_of(thread);
        samples += tree ? tree->samples : 0;
    }
    /* While threads are still sampled, every call would find new samples and rebuild the chains.
     * So they are rebuilt only once the samples have grown by a sixteenth. */
    uint64_t slack = mt_session.running ? known.samples / 16 : 0;
    if (known.generation == mt_session.generation && samples - known.samples <= slack)
        return;
    known.generation = mt_session.generation;
    known.samples = samples;
    mt_table_clear(&known.chains);
    MT_EACH_THREAD(thread) {
        const struct mt_path_tree *tree = mt_paths_of(thread);
        if (tree)
            add_tree(tree);
    }
    /* This spoils the table's lookups, which are not needed before it is cleared again. */
    mt_sort(known.chains.rows, known.chains.count, sizeof(struct chain), compare_chains);
}

static const struct chain *chain_at(size_t index)
{
    return mt_table_at(&known.chains, index);
}

/* How many chains have a function that starts at or before `place`. */
static size_t rank_of(mt_place place)
{
    size_t low = 0, high = known.chains.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (chain_at(middle)->function <= place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct span {
    size_t first, end;
};

static struct span chains_around(mt_place instruction)
{
    size_t end = rank_of(instruction);
    const struct chain *last = end ? chain_at(end - 1) : NULL;
    if (!last || instruction - last->function >= last->function_size)
        return (struct span){0, 0};
    return (struct span){rank_of(last->function - 1), end};
}

/* Of chains that agree below `depth`, those with the commonest caller there; or none. */
static struct span narrow(struct span span, size_t depth)
{
    struct span best = {0, 0};
    struct votes most = {0, 0};
    for (size_t first = span.first, end = first; first < span.end; first = end) {
        mt_place caller = chain_at(first)->callers[depth];
        struct votes votes = {0, 0};
        for (; end < span.end && chain_at(end)->callers[depth] == caller; end++) {
            votes.own += chain_at(end)->votes.own;
            votes.passed += chain_at(end)->votes.passed;
        }
        if (votes.own > most.own || (votes.own == most.own && votes.passed > most.passed)) {
            best = caller ? (struct span){first, end} : (struct span){0, 0};
            most = votes;
        }
    }
    return best;
}

static void append_line(struct mt_buffer *text, struct mt_profile *profile, mt_place caller)
{
    char offset[24];
    const char *module = mt_loadmap_path(mt_place_module(caller));
    mt_place_export(profile, caller);
    mt_buffer_append(text, offset,
                     mt_format(offset, sizeof offset, "%lx ", mt_place_offset(caller) + 1));
    mt_buffer_append(text, module, strlen(module));
    mt_buffer_append(text, "\n", 1);
}

mt_text mt_callers_export(struct mt_profile *profile, mt_place instruction)
{
    struct mt_buffer text = {0};
    mt_lock(&known.lock);
    refresh();
    struct span span = chains_around(instruction);
    for (size_t depth = 0; depth < MT_MOST_CALLERS; depth++) {
        span = narrow(span, depth);
        if (span.first < span.end)
            append_line(&text, profile, chain_at(span.first)->callers[depth]);
    }
    mt_unlock(&known.lock);
    mt_buffer_append(&text, "", 1);
    mt_text exported = text.failed ? 0 : mt_profile_text(profile, (const char *)text.bytes);
    mt_buffer_free(&text);
    return exported;
}
