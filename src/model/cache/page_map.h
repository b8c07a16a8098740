/* Which of a process's mappings lie on huge pages, as /proc/PID/smaps says. Signal-safe. One thread
 * at a time may fill it. Any may ask meanwhile, and gets a stale answer at worst. */
#ifndef MT_MODEL_CACHE_PAGE_MAP_H
#define MT_MODEL_CACHE_PAGE_MAP_H

#include "base/compiler.h"

enum { MT_MOST_LARGE_MAPPINGS = 1024 };

struct mt_page_map {
    /* Those that are large enough for a huge page, in rising order. */
    struct mt_large_mapping {
        uint64_t low, high;
        bool huge;
    } mappings[MT_MOST_LARGE_MAPPINGS];
    _Atomic size_t count;
    bool huge_by_default; /* new anonymous memory gets huge pages without asking */
};

/* Fills the map from the text of smaps. A mapping counts as huge if most of its resident memory is
 * or, while it has none yet, if the kernel says that it may be. */
void mt_page_map_parse(struct mt_page_map *map, const char *smaps);

/* Whether the address is on a huge page. If it was mapped later than the map was filled, the answer
 * follows from the default and from the size of its object. */
bool mt_page_map_is_huge(const struct mt_page_map *map, uint64_t address, uint64_t object_bytes);

#endif
