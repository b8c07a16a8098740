#include "model/time/instant_log.h"

#include <string.h>

_Static_assert(sizeof(struct mt_instant_state) == sizeof(uint64_t), "a state is stored as a word");

uint64_t mt_instant_log_stride(const struct mt_instant_log *log)
{
    return UINT64_C(1) << mt_bit_length(log->latest / MT_INSTANT_LOG_ENTRIES);
}

void mt_instant_log_put(struct mt_instant_log *log, uint64_t instant, struct mt_instant_state state)
{
    uint64_t latest = log->latest, word;
    while (latest < instant && !atomic_compare_exchange_weak(&log->latest, &latest, instant))
        ;
    if (instant % mt_instant_log_stride(log))
        return;
    struct mt_instant_entry *entry = &log->entries[instant % MT_INSTANT_LOG_ENTRIES];
    memcpy(&word, &state, sizeof word);
    entry->instant = 0;
    entry->state = word;
    entry->instant = instant + 1;
}

bool mt_instant_log_get(const struct mt_instant_log *log, uint64_t instant,
                        struct mt_instant_state *state)
{
    const struct mt_instant_entry *entry = &log->entries[instant % MT_INSTANT_LOG_ENTRIES];
    if (instant % mt_instant_log_stride(log) || entry->instant != instant + 1)
        return false;
    uint64_t word = entry->state;
    memcpy(state, &word, sizeof word);
    return entry->instant == instant + 1;
}
