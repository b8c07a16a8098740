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

/* The length of the instruction at `code` if it is a near call, less any prefixes; otherwise 0. */
static size_t call_length(const uint8_t code[3])
{
    enum { DIRECT = 0xe8, GROUP_5 = 0xff, INDIRECT = 2, WITH_SIB = 4, NO_BASE = 5, REGISTER = 3 };
    unsigned mod = code[1] >> 6, reg = code[1] >> 3 & 7, rm = code[1] & 7;
    if (code[0] == DIRECT)
        return 5;
    if (code[0] != GROUP_5 || reg != INDIRECT)
        return 0;
    if (mod == REGISTER)
        return 2;
    bool sib = rm == WITH_SIB, absolute = (sib ? code[2] & 7U : rm) == NO_BASE;
    return 2 + sib + (mod == 1 ? 1 : mod == 2 || absolute ? 4 : 0);
}

static bool follows_call(struct mt_peek *peek, uintptr_t address)
{
    enum { SHORTEST = 2, LONGEST = 7 };
    uint8_t code[LONGEST + 1] = {0}, *end = code + LONGEST;
    for (size_t length = SHORTEST; length <= LONGEST; length++) {
        if (!mt_peek(peek, address - length, end - length, length))
            return false;
        if (call_length(end - length) == length)
            return true;
    }
    return false;
}

static bool is_signal_return(struct mt_peek *peek, uintptr_t address)
{
    /* mov $SYS_rt_sigreturn, %rax; syscall */
    static const uint8_t expected[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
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
