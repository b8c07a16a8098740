#include "sampling/hardware/history.h"

void mt_history_add(struct mt_history *history, uint64_t now_ns, uint32_t context)
{
    history->entries[history->count % MT_HISTORY_LENGTH] =
        (struct mt_history_entry){now_ns, context};
    history->count++;
}

bool mt_history_find(const struct mt_history *history, uint64_t time_ns, uint32_t *context)
{
    /* The older half is left to the writer, who may be adding to it meanwhile. */
    uint64_t count = history->count;
    uint64_t oldest = count - MT_MIN(count, (uint64_t)MT_HISTORY_LENGTH / 2);
    uint64_t low = oldest, high = count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (history->entries[middle % MT_HISTORY_LENGTH].until_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < count)
        *context = history->entries[low % MT_HISTORY_LENGTH].context;
    return low > oldest || oldest == 0;
}
