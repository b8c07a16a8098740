#include "mpi/tally/pending.h"

#include "base/pages.h"
#include "base/random.h"

#include <stdatomic.h>

enum { BUCKET_BITS = 14 };

/* Links are node numbers from 1, or 0. */
struct node {
    struct mt_pending entry;
    uint32_t next;
};

static struct store {
    uint32_t buckets[1 << BUCKET_BITS];
    uint32_t free, used;
    uint64_t replacements;
    struct mt_pending replaced[MT_MOST_REPLACED]; /* a ring, in the order of replacement */
    struct node nodes[MT_MOST_PENDING + 1];
} * store;

_Atomic uint64_t mt_pending_serial;
_Atomic uint32_t mt_pending_count;

/* Only one thread changes these at a time, so neither needs an atomic addition. */
static uint64_t next_serial(void)
{
    uint64_t serial = mt_pending_serial + 1;
    atomic_store_explicit(&mt_pending_serial, serial, memory_order_release);
    return serial;
}

static void change_count(int change)
{
    atomic_store_explicit(&mt_pending_count, mt_pending_count + change, memory_order_release);
}

/* The link to the node with this handle, or the one that ends its chain. */
static uint32_t *link_to(uint64_t handle)
{
    uint32_t *link = &store->buckets[handle * MT_GOLDEN_RATIO_64 >> (64 - BUCKET_BITS)];
    while (*link && store->nodes[*link].entry.handle != handle)
        link = &store->nodes[*link].next;
    return link;
}

static void release(uint32_t *link)
{
    uint32_t number = *link;
    *link = store->nodes[number].next;
    store->nodes[number].next = store->free;
    store->free = number;
    change_count(-1);
}

static void set_aside(uint32_t *link)
{
    struct mt_pending *kept = &store->replaced[store->replacements++ % MT_MOST_REPLACED];
    *kept = store->nodes[*link].entry;
    kept->replaced = next_serial();
    release(link);
}

void mt_pending_replace(uint64_t handle)
{
    uint32_t *link = store ? link_to(handle) : NULL;
    if (link && *link)
        set_aside(link);
}

struct mt_pending *mt_pending_add(uint64_t handle)
{
    if (!store && !(store = mt_pages_get(sizeof *store)))
        return NULL;
    uint32_t *link = link_to(handle);
    if (MT_UNLIKELY(*link))
        set_aside(link);
    uint32_t number = store->free;
    if (number)
        store->free = store->nodes[number].next;
    else if (store->used < MT_MOST_PENDING)
        number = ++store->used;
    else
        return NULL;
    struct node *node = &store->nodes[number];
    node->next = *link;
    node->entry.handle = handle;
    node->entry.replaced = 0;
    node->entry.persistent = node->entry.awaited = false;
    node->entry.born = next_serial();
    *link = number;
    change_count(1);
    return &node->entry;
}

struct mt_pending *mt_pending_find(uint64_t handle, uint64_t serial)
{
    if (!store)
        return NULL;
    uint32_t number = *link_to(handle);
    if (number && store->nodes[number].entry.born <= serial)
        return &store->nodes[number].entry;
    for (uint64_t age = 1; age <= MT_MIN(store->replacements, MT_MOST_REPLACED); age++) {
        struct mt_pending *entry = &store->replaced[(store->replacements - age) % MT_MOST_REPLACED];
        if (entry->replaced <= serial)
            break;
        if (entry->handle == handle && entry->born <= serial)
            return entry;
    }
    return NULL;
}

void mt_pending_remove(struct mt_pending *entry)
{
    if (entry->replaced)
        entry->born = UINT64_MAX;
    else
        release(link_to(entry->handle));
}
