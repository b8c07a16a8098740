/* A thread's evidence, sorted so that like lies together: origins that stream through memory apart
 * from the others, then by object. Within an object come its watches, then each origin with what
 * windows saw of it. */
#ifndef MT_MODEL_ESTIMATE_ITEMS_H
#define MT_MODEL_ESTIMATE_ITEMS_H

#include "model/estimate/evidence.h"

enum mt_item_kind {
    MT_ITEM_WATCH,
    MT_ITEM_OUTCOME,
    MT_ITEM_PAGE_OUTCOME,
    MT_ITEM_PAIR,
    MT_ITEM_ORIGIN
};
enum mt_item_level {
    MT_BY_ORIGIN = 32,
    MT_BY_OBJECT = 48,
    MT_BY_PATTERN = 63
}; /* their first bits */
enum { MT_ITEM_KIND_BIT = 28 };

struct mt_items {
    const uint64_t *first, *end;
};

#define MT_EACH_ITEM(item, items, kind)                                                            \
    for (const uint64_t *item = (items).first; item < (items).end; item++)                         \
        if ((uint32_t)*item >> MT_ITEM_KIND_BIT == (kind))

/* Into the evidence's origins, outcomes, pairs or watches. */
static inline size_t mt_item_index(const uint64_t *item)
{
    return *item % (1 << MT_ITEM_KIND_BIT);
}

/* The most items that it can come to hold. */
size_t mt_items_limit(const struct mt_evidence *evidence);

/* Lists into `storage` what concerns the first `origin_count` origins. */
struct mt_items mt_items_list(const struct mt_evidence *evidence, size_t origin_count,
                              uint64_t *storage);

/* Takes from the start of `items` those that are alike at this level. */
struct mt_items mt_items_take(struct mt_items *items, enum mt_item_level level);

/* Whether the watch tells of the loop that holds `place`: that which came back to its line or, if
 * none did, that which used it last. */
bool mt_watch_concerns(const struct mt_evidence *evidence, const struct mt_watch *watch,
                       uint64_t place);

#endif
