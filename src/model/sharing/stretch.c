#include "model/sharing/stretch.h"

#include "base/random.h"

#include <string.h>

static struct mt_visit *visit_of(struct mt_stretch *stretch, uintptr_t address, uint64_t place)
{
    uint16_t *slot;
    for (uint64_t at = (address >> MT_LINE_BITS) * MT_GOLDEN_RATIO_64 >> 48;; at++) {
        slot = &stretch->slots[at % MT_LENGTH(stretch->slots)];
        if (!*slot)
            break;
        if (mt_same_line(stretch->visits[*slot - 1].address, address))
            return &stretch->visits[*slot - 1];
    }
    struct mt_visit *visit = &stretch->visits[stretch->count++];
    *slot = (uint16_t)stretch->count;
    *visit =
        (struct mt_visit){.address = address, .place = place, .first = (uint16_t)stretch->accesses};
    return visit;
}

size_t mt_stretch_add(struct mt_stretch *stretch, const mt_entry *entries, size_t count,
                      const struct mt_site *sites)
{
    size_t taken = 0;
    for (; taken < count && !mt_stretch_complete(stretch); taken++) {
        const struct mt_site *site = &sites[mt_entry_site(entries[taken])];
        uintptr_t address = mt_entry_address(entries[taken]);
        uint64_t bytes = site->size < MT_LINE_BYTES ? (UINT64_C(1) << site->size) - 1 : UINT64_MAX;
        struct mt_visit *visit = visit_of(stretch, address, site->place);
        bytes <<= address % MT_LINE_BYTES;
        visit->touched |= bytes;
        visit->accesses++;
        visit->last = (uint16_t)stretch->accesses++;
        if (site->store) {
            visit->written |= bytes;
            visit->stores++;
            visit->store_place = site->place;
        }
    }
    return taken;
}

void mt_stretch_clear(struct mt_stretch *stretch)
{
    if (stretch->count)
        memset(stretch->slots, 0, sizeof stretch->slots);
    stretch->accesses = stretch->count = 0;
}
