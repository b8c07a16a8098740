#include "runtime/unwind/cache.h"

#include "base/random.h"

#include <string.h>

/* A return address is its own key. Interrupted instructions share one with their neighbours, since
 * a rule usually holds for a whole loop. */
enum { NEIGHBOURHOOD = 128 };
#define INTERRUPTED (UINT64_C(1) << 63)

void mt_unwind_cache_begin(struct mt_unwind_cache *cache, int tid)
{
    unsigned generation = mt_loadmap_generation;
    if (cache->generation != generation)
        memset(cache->keys, 0, sizeof cache->keys);
    cache->generation = generation;
    mt_peek_begin(&cache->peek, tid);
}

static size_t set_of(uint64_t key)
{
    return mt_hash(key) % MT_UNWIND_SETS;
}

static const struct mt_unwind_site *find(const struct mt_unwind_cache *cache, uint64_t key,
                                         uintptr_t address)
{
    size_t set = set_of(key);
    for (size_t way = 0; way < MT_UNWIND_WAYS; way++) {
        const struct mt_unwind_site *site = &cache->sites[set][way];
        if (cache->keys[set][way] == key && site->rule.low <= address && address < site->rule.high)
            return site;
    }
    return NULL;
}

static struct mt_unwind_site *make_room(struct mt_unwind_cache *cache, uint64_t key)
{
    size_t set = set_of(key), way = 0;
    while (way < MT_UNWIND_WAYS && cache->keys[set][way])
        way++;
    if (way == MT_UNWIND_WAYS)
        way = cache->victim++ % MT_UNWIND_WAYS;
    cache->keys[set][way] = key;
    return &cache->sites[set][way];
}

static void read_tables(struct mt_peek *peek, uintptr_t bias, uintptr_t address,
                        struct mt_unwind_site *site)
{
    struct mt_fde fde;
    if (!mt_fde_find(peek, mt_fde_index(peek, bias), address, &fde) || fde.low < bias ||
        fde.high - fde.low > UINT32_MAX)
        return;
    site->function = fde.low + site->to_place;
    site->function_size = (uint32_t)(fde.high - fde.low);
    site->signal_frame = fde.signal_frame;
    mt_rule_at(&fde, address, &site->rule);
}

static const struct mt_unwind_site *learn(struct mt_unwind_cache *cache, uint64_t key,
                                          uintptr_t address)
{
    static const struct mt_unwind_site generated = {.rule.cfa.kind = MT_RECIPE_UNKNOWN};
    struct mt_code_range range;
    bool is_code = mt_loadmap_range(address, &range);
    /* A library may take the place of generated code without notice, so that is not cached. */
    if (is_code && !range.module)
        return &generated;
    struct mt_unwind_site *site = make_room(cache, key);
    *site = generated;
    site->rule.low = address;
    site->rule.high = address + 1;
    if (is_code) {
        site->in_module = true;
        site->to_place = mt_place_in(&range, address) - address;
        read_tables(&cache->peek, range.bias, address, site);
    }
    return site;
}

const struct mt_unwind_site *mt_unwind_cache_interrupted(struct mt_unwind_cache *cache,
                                                         uintptr_t pc)
{
    uint64_t key = INTERRUPTED | pc / NEIGHBOURHOOD;
    const struct mt_unwind_site *site = find(cache, key, pc);
    return site ? site : learn(cache, key, pc);
}

static bool follows_call(struct mt_peek *peek, uintptr_t address)
{
    uint8_t code[MT_LONGEST_CALL + 1] = {0}, *end = code + MT_LONGEST_CALL;
    for (size_t length = MT_SHORTEST_CALL; length <= MT_LONGEST_CALL; length++) {
        if (!mt_peek(peek, address - length, end - length, length))
            return false;
        if (mt_call_length(end - length) == length)
            return true;
    }
    return false;
}

static bool is_signal_return(struct mt_peek *peek, uintptr_t address)
{
    static const uint8_t expected[] = {MT_SIGNAL_RETURN_CODE};
    uint8_t code[sizeof expected];
    return mt_peek(peek, address, code, sizeof code) && memcmp(code, expected, sizeof code) == 0;
}

const struct mt_unwind_site *mt_unwind_cache_caller(struct mt_unwind_cache *cache,
                                                    uintptr_t return_address)
{
    if (!return_address || return_address & INTERRUPTED)
        return NULL;
    const struct mt_unwind_site *site = find(cache, return_address, return_address - 1);
    /* Assembly code often has wrong tables, which lead to data. The test keeps that out of paths,
     * and from the load map, which would be read afresh for each such address. */
    if (!site && (follows_call(&cache->peek, return_address) ||
                  is_signal_return(&cache->peek, return_address)))
        site = learn(cache, return_address, return_address - 1);
    return site && site->in_module ? site : NULL;
}
