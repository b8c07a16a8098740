#include "arch/x86_64/tracer/cache.h"

#include "base/pages.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    /* The tables are sized from the code: they have a row for every so many bytes of it. */
    CODE_PER_MARK = 8,
    CODE_PER_FRAGMENT = 128,
    CODE_PER_SITE = 128,
    CODE_PER_BLOCK = 128,
    CODE_PER_REGISTER_LOOP_BLOCK = 1024,
    /* The most that one fragment can need. */
    LARGEST_CODE = 32768,
    LARGEST_MARKS = 2048,
    LARGEST_SITES = 256,
};

struct site_number {
    uint64_t key;
    char end[];
};

static size_t most_sites(const struct mt_cache *cache)
{
    return MT_MIN(cache->code_size / CODE_PER_SITE, MT_MOST_SITES);
}

static uint32_t most_blocks(const struct mt_cache *cache, enum mt_block_set set)
{
    return cache->code_size /
           (set == MT_RECORDED_BLOCKS ? CODE_PER_BLOCK : CODE_PER_REGISTER_LOOP_BLOCK);
}

static size_t data_size(const struct mt_cache *cache)
{
    size_t counters = 0;
    for (enum mt_block_set set = 0; set < MT_BLOCK_SETS; set++)
        counters += most_blocks(cache, set) + 1;
    return MT_ROUND_UP(sizeof *cache->data + counters * sizeof(uint64_t), PAGE_BYTES);
}

/* The marks, the sites and their lanes share one allocation. */
static size_t tables_size(const struct mt_cache *cache)
{
    return cache->code_size / CODE_PER_MARK * sizeof *cache->marks +
           most_sites(cache) * (sizeof *cache->sites + sizeof *cache->lanes);
}

static bool map_code(struct mt_cache *cache)
{
    size_t size = cache->code_size;
    void *runs = (char *)cache->data + data_size(cache);
    /* Executable from the start, as some systems insist; the second view then gives that up. */
    if (!mt_pages_map(runs, size, PROT_READ | PROT_EXEC,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0))
        return false;
    long view = syscall(SYS_mremap, runs, 0, size, MREMAP_MAYMOVE);
    if (view == -1)
        return false;
    cache->code = (struct mt_assembler){.bytes = (uint8_t *)view, .runs = (uintptr_t)runs};
    syscall(SYS_madvise, view, size, MADV_DONTFORK);
    syscall(SYS_madvise, cache->data, data_size(cache) + size, MADV_DONTFORK);
    return syscall(SYS_mprotect, view, size, PROT_READ | PROT_WRITE) == 0;
}

int mt_cache_open(struct mt_cache *cache, uint32_t code_size)
{
    *cache = (struct mt_cache){
        .code_size = code_size,
        .fragments = MT_TABLE_OF(struct mt_fragment, offset, code_size / CODE_PER_FRAGMENT)};
    cache->site_numbers = (struct mt_table)MT_TABLE_OF(struct site_number, end, most_sites(cache));
    cache->data = mt_pages_get(data_size(cache) + code_size);
    cache->marks = mt_pages_get(tables_size(cache));
    errno = ENOMEM;
    if (!cache->data || !cache->marks || !map_code(cache)) {
        int error = errno;
        mt_cache_close(cache);
        return error;
    }
    cache->sites = (struct mt_site *)(cache->marks + code_size / CODE_PER_MARK);
    cache->lanes = (struct mt_lanes *)(cache->sites + most_sites(cache));
    uint64_t *counters = cache->data->block_counters;
    for (enum mt_block_set set = 0; set < MT_BLOCK_SETS; set++) {
        mt_block_counts_open(&cache->blocks[set], counters, most_blocks(cache, set));
        counters += most_blocks(cache, set) + 1;
    }
    return 0;
}

void mt_cache_close(struct mt_cache *cache)
{
    mt_pages_put(cache->data, data_size(cache) + cache->code_size);
    mt_pages_put(cache->code.bytes, cache->code_size);
    mt_pages_put(cache->marks, tables_size(cache));
    mt_table_free(&cache->fragments);
    mt_table_free(&cache->site_numbers);
    for (size_t set = 0; set < MT_BLOCK_SETS; set++)
        mt_block_counts_close(&cache->blocks[set]);
    *cache = (struct mt_cache){0};
}

void mt_cache_forget_lookups(struct mt_cache *cache)
{
    /* Reading first keeps pages that were never used from being allocated. */
    for (size_t mode = 0; mode < MT_TRACE_MODES; mode++)
        for (volatile uint32_t *slot = cache->data->lookup[mode], *end = slot + MT_LOOKUP_SLOTS;
             slot < end; slot++)
            if (*slot)
                *slot = 0;
}

void mt_cache_flush(struct mt_cache *cache)
{
    if (cache->fragments.count)
        mt_cache_forget_lookups(cache);
    mt_table_clear(&cache->fragments);
    mt_table_clear(&cache->site_numbers);
    cache->code.offset = cache->first_offset;
    cache->mark_count = cache->first_mark;
    cache->flushes++;
}

bool mt_cache_has_room(const struct mt_cache *cache)
{
    return cache->code.offset + LARGEST_CODE < cache->code_size &&
           cache->mark_count + LARGEST_MARKS < cache->code_size / CODE_PER_MARK &&
           cache->site_numbers.count + LARGEST_SITES < most_sites(cache) &&
           cache->fragments.count < cache->fragments.limit;
}

uint32_t mt_cache_mark(struct mt_cache *cache, struct mt_mark mark)
{
    mark.offset = cache->code.offset;
    if (!cache->mark_count || cache->marks[cache->mark_count - 1].offset != mark.offset)
        cache->mark_count++;
    cache->marks[cache->mark_count - 1] = mark;
    return cache->mark_count - 1;
}

const struct mt_mark *mt_cache_mark_at(const struct mt_cache *cache, uintptr_t address)
{
    size_t low = 0, high = cache->mark_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (cache->marks[middle].offset <= address - cache->code.runs)
            low = middle;
        else
            high = middle;
    }
    return &cache->marks[low];
}

uint32_t mt_cache_site(struct mt_cache *cache, const struct mt_decoded *instruction,
                       unsigned operand, const struct mt_code_range *range)
{
    const void *row =
        mt_table_get(&cache->site_numbers, &(uint64_t){instruction->pc * 2 + operand});
    if (!row)
        return 0;
    uint32_t number = mt_table_index(&cache->site_numbers, row) + 1;
    const struct mt_memory_operand *used = &instruction->operands[operand];
    uint8_t base = used->address.base;
    cache->lanes[number] = instruction->lanes;
    cache->sites[number] = (struct mt_site){
        .pc = instruction->pc,
        .place = mt_place_in(range, instruction->pc),
        /* A rep string instruction is recorded once for each line, all of which it uses. */
        .size = instruction->kind == MT_KIND_REPEAT ? 1 << MT_LINE_BITS : used->size,
        .load = used->load,
        .store = used->store,
        .fixed = used->address.index == MT_NO_REGISTER && !instruction->lanes.count &&
                 (base == MT_RSP || base == MT_RIP || base == MT_NO_REGISTER)};
    return number;
}
