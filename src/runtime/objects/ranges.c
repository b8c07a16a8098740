/* The ranges form a treap: a search tree by address that is also a heap by a pseudo-random
 * priority, which keeps it balanced. Readers take no lock. Nodes are never unmapped, so a reader
 * that meets a change can only go astray, which it notices by the edition. */
#include "runtime/objects/ranges.h"

#include "base/pages.h"
#include "base/random.h"

#include <stdatomic.h>

enum {
    UNLOCKED_TRIES = 8,
    DEEPEST_SEARCH = 256, /* a treap of a million nodes is about 50 deep */
};
enum side { BELOW, ABOVE };

/* Nodes are known by their index, and 0 is none. A spare node links to the next with children[0].
 */
struct mt_range_node {
    struct mt_range range;
    uint32_t children[2];
};

struct mt_lock mt_objects_lock;
_Atomic unsigned mt_objects_generation;
_Atomic uint64_t mt_ranges_serial;

static struct mt_range look_up(const struct mt_ranges *ranges, uintptr_t address)
{
    struct mt_range gap = {.high = UINTPTR_MAX};
    uint32_t at = __atomic_load_n(&ranges->root, __ATOMIC_ACQUIRE);
    for (int depth = 0; at && depth < DEEPEST_SEARCH; depth++) {
        const struct mt_range_node *node = &ranges->nodes[at];
        bool above = address >= node->range.high;
        if (!above && address >= node->range.low)
            return node->range;
        gap.low = above ? node->range.high : gap.low;
        gap.high = above ? gap.high : node->range.low;
        at = __atomic_load_n(&node->children[above], __ATOMIC_RELAXED);
    }
    return gap;
}

/* The lock's holder finds a change unfinished only in a child that was forked in the middle of
 * another thread's. The tree cannot be trusted then. */
static void drop_if_torn(struct mt_ranges *ranges)
{
    if (ranges->edition % 2 == 0)
        return;
    ranges->root = ranges->count = ranges->used = ranges->spare = 0;
    ranges->edition++;
}

struct mt_range mt_ranges_find(struct mt_ranges *ranges, uintptr_t address)
{
    for (int i = 0; i < UNLOCKED_TRIES; i++) {
        unsigned edition = ranges->edition;
        struct mt_range found = look_up(ranges, address);
        atomic_thread_fence(memory_order_acquire);
        if (edition % 2 == 0 && edition == ranges->edition)
            return found;
    }
    mt_lock(&mt_objects_lock);
    drop_if_torn(ranges);
    struct mt_range found = look_up(ranges, address);
    mt_unlock(&mt_objects_lock);
    return found;
}

struct mt_range mt_ranges_next(struct mt_ranges *ranges, uintptr_t address)
{
    drop_if_torn(ranges);
    struct mt_range found = look_up(ranges, address);
    return found.value || found.high == UINTPTR_MAX ? found : look_up(ranges, found.high);
}

/* These counters change only under the lock, so they need no atomic addition, which is slow. */
#define ADVANCE(counter) atomic_store_explicit(&(counter), (counter) + 1, memory_order_release)

static void begin_change(struct mt_ranges *ranges)
{
    ADVANCE(ranges->edition);
    atomic_thread_fence(memory_order_release);
}

static void end_change(struct mt_ranges *ranges, const struct mt_range *range, int sign)
{
    ranges->count += (uint32_t)sign;
    ADVANCE(ranges->edition);
    if (!ranges->is_private)
        ADVANCE(mt_objects_generation);
    if (ranges->account)
        ranges->account(range, sign);
}

static uint64_t priority(uint32_t node)
{
    return mt_hash(node);
}

static uint32_t take_node(struct mt_ranges *ranges)
{
    if (!ranges->nodes)
        ranges->nodes = mt_pages_get((ranges->capacity + 1UL) * sizeof *ranges->nodes);
    if (!ranges->nodes || ranges->count == ranges->capacity)
        return 0;
    uint32_t node = ranges->spare ? ranges->spare : ++ranges->used;
    ranges->spare = ranges->spare ? ranges->nodes[node].children[0] : 0;
    return node;
}

/* The new node goes where its priority puts it, and the subtree that was there is split in two. */
static bool insert(struct mt_ranges *ranges, struct mt_range range)
{
    uint32_t fresh = take_node(ranges), *link = &ranges->root;
    if (!fresh)
        return false;
    struct mt_range_node *nodes = ranges->nodes;
    while (*link && priority(*link) > priority(fresh))
        link = &nodes[*link].children[range.low > nodes[*link].range.low];

    begin_change(ranges);
    nodes[fresh].range = range;
    uint32_t *ends[2] = {&nodes[fresh].children[BELOW], &nodes[fresh].children[ABOVE]};
    for (uint32_t at = *link; at;) {
        enum side side = nodes[at].range.low > range.low ? ABOVE : BELOW;
        *ends[side] = at;
        ends[side] = &nodes[at].children[!side];
        at = *ends[side];
    }
    *ends[BELOW] = *ends[ABOVE] = 0;
    __atomic_store_n(link, fresh, __ATOMIC_RELEASE);
    end_change(ranges, &range, 1);
    return true;
}

/* The link to the range that starts at `low`, which must exist. */
static uint32_t *link_to(struct mt_ranges *ranges, uintptr_t low)
{
    struct mt_range_node *nodes = ranges->nodes;
    uint32_t *link = &ranges->root;
    while (nodes[*link].range.low != low)
        link = &nodes[*link].children[low > nodes[*link].range.low];
    return link;
}

/* The node's two subtrees are merged in its place. */
static void erase(struct mt_ranges *ranges, const struct mt_range *range)
{
    struct mt_range_node *nodes = ranges->nodes;
    uint32_t *link = link_to(ranges, range->low);
    begin_change(ranges);
    uint32_t gone = *link, tops[2] = {nodes[gone].children[BELOW], nodes[gone].children[ABOVE]};
    while (tops[BELOW] && tops[ABOVE]) {
        enum side side = priority(tops[ABOVE]) > priority(tops[BELOW]) ? ABOVE : BELOW;
        *link = tops[side];
        link = &nodes[tops[side]].children[!side];
        tops[side] = *link;
    }
    *link = tops[BELOW] ? tops[BELOW] : tops[ABOVE];
    nodes[gone].children[0] = ranges->spare;
    ranges->spare = gone;
    end_change(ranges, range, -1);
}

void mt_ranges_cut(struct mt_ranges *ranges, uintptr_t low, uintptr_t high, uint64_t newest)
{
    for (uintptr_t at = low; at < high;) {
        struct mt_range range = mt_ranges_next(ranges, at), before = range, after = range;
        if (!range.value || range.low >= high)
            return;
        at = range.high;
        if (range.serial > newest)
            continue;
        erase(ranges, &range);
        before.high = low;
        after.low = high;
        if (before.low < before.high)
            insert(ranges, before);
        if (after.low < after.high)
            insert(ranges, after);
    }
}

void mt_ranges_recount(struct mt_ranges *ranges, const struct mt_range *range)
{
    struct mt_range *stored = &ranges->nodes[*link_to(ranges, range->low)].range, old = *stored;
    stored->counted = range->counted;
    if (ranges->account) {
        ranges->account(&old, -1);
        ranges->account(stored, 1);
    }
}

bool mt_ranges_set(struct mt_ranges *ranges, struct mt_range range)
{
    mt_ranges_cut(ranges, range.low, range.high, UINT64_MAX);
    if (!range.value || range.low >= range.high)
        return true;
    ADVANCE(mt_ranges_serial);
    range.serial = mt_ranges_serial;
    return insert(ranges, range);
}
