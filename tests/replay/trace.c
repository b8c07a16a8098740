#include "trace.h"

#include "model/exact/exact.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST = 1 << 24, BLOCK = 32, OBJECT_BITS = 32, WORD_HASH_BITS = 20 };
enum { LOOP_BYTES = 4096, INSTRUCTION_BYTES = 8 };

/* The caches of AMD's Zen 3. Its TLB and second level are scaled down with the data. */
const struct mt_geometry trace_geometry = {{{512, 8}, {4096, 8}}, 512};

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

void trace_open(struct trace *trace, double scale)
{
    *trace = (struct trace){.entries = allocate(LONGEST, sizeof(mt_entry)),
                            .elapsed_ns = allocate(LONGEST / BLOCK + 2, sizeof(double)),
                            .scale = scale,
                            .access_ns = 1};
    for (uint64_t site = 1; site < TRACE_SITES; site++)
        trace->sites[site] =
            (struct mt_site){.place = site / 10 * LOOP_BYTES + site % 10 * INSTRUCTION_BYTES,
                             .size = 8,
                             .load = true};
}

void trace_free(struct trace *trace)
{
    free(trace->entries);
    free(trace->elapsed_ns);
    free(trace->by_word);
    free(trace->word_starts);
}

void trace_add(struct trace *trace, unsigned site, unsigned object, uint64_t word)
{
    if (trace->length == LONGEST)
        abort();
    /* Objects start at different offsets in their pages, as most allocations do. */
    uint64_t start = ((uint64_t)object << OBJECT_BITS) + (uint64_t)object * 7 * MT_LINE_BYTES;
    trace->sites[site].fixed = !object;
    trace->object_bytes[object] = MT_MAX(trace->object_bytes[object], 8 * word + 8);
    trace->elapsed_ns[trace->length / BLOCK + 1] += trace->scale * trace->access_ns;
    trace->entries[trace->length++] = mt_entry_make(start + 8 * word, site);
}

static size_t site_at(uint64_t place)
{
    return place / LOOP_BYTES * 10 + place % LOOP_BYTES / INSTRUCTION_BYTES;
}

static void add_origin(void *self, const struct mt_origin *origin,
                       const struct mt_locality *locality)
{
    struct answer *answer = self;
    mt_locality_add(&answer->all, locality);
    mt_locality_add(&answer->by_site[site_at(origin->place)], locality);
}

static void add_pair(void *self, const struct mt_origin *use, uint64_t reuse, double reuses,
                     __attribute__((unused)) double log2_distance)
{
    ((struct answer *)self)->pairs[site_at(use->place)][site_at(reuse)] += reuses;
}

struct mt_locality_sink answer_sink(struct answer *answer)
{
    return (struct mt_locality_sink){add_origin, add_pair, answer};
}

static struct mt_object_range find_object(void *argument, uint64_t address)
{
    const struct trace *trace = argument;
    uint64_t object = address >> OBJECT_BITS;
    return (struct mt_object_range){.low = object << OBJECT_BITS,
                                    .high = (object + 1) << OBJECT_BITS,
                                    .object = (uint32_t)object,
                                    .object_bytes = trace->object_bytes[object]};
}

void trace_connect(const struct trace *trace, struct mt_origins *origins)
{
    origins->find_object = find_object;
    origins->argument = (void *)trace;
    mt_origins_set_scene(origins, &(struct mt_scene){.sites = trace->sites});
}

/* The second round's answer is that of two rounds, less that of one. */
static void find_exact_answer(struct trace *trace)
{
    enum { BATCH = 4096 };
    struct mt_exact *exact = allocate(1, sizeof *exact);
    struct answer *first = allocate(1, sizeof *first);
    exact->geometry = trace_geometry;
    if (!mt_exact_open(exact))
        abort();
    trace_connect(trace, &exact->origins);
    for (int round = 0; round < 2; round++) {
        for (size_t at = 0; at < trace->length; at += BATCH)
            mt_exact_feed(exact, trace->entries + at, MT_MIN(trace->length - at, (size_t)BATCH));
        struct mt_locality_sink sink = answer_sink(round ? &trace->exact : first);
        mt_exact_report(exact, &sink);
    }
    for (size_t i = 0; i < sizeof *first / sizeof(double); i++)
        ((double *)&trace->exact)[i] -= ((double *)first)[i];
    mt_exact_free(exact);
    free(exact);
    free(first);
}

/* Neighbouring words have neighbouring hashes, which keeps the sort within the caches. */
static size_t word_hash(uint64_t address)
{
    uint64_t word = mt_entry_address(address) / 8;
    return (word + mt_hash(word >> WORD_HASH_BITS)) % (1 << WORD_HASH_BITS);
}

/* A counting sort, which leaves the positions of each hash in rising order. */
static void index_words(struct trace *trace)
{
    uint32_t *starts = trace->word_starts = allocate((1 << WORD_HASH_BITS) + 2, sizeof *starts);
    trace->by_word = allocate(trace->length, sizeof *trace->by_word);
    for (size_t at = 0; at < trace->length; at++)
        starts[word_hash(trace->entries[at]) + 2]++;
    for (size_t hash = 0; hash < 1 << WORD_HASH_BITS; hash++)
        starts[hash + 2] += starts[hash + 1];
    for (size_t at = 0; at < trace->length; at++)
        trace->by_word[starts[word_hash(trace->entries[at]) + 1]++] = (uint32_t)at;
}

void trace_finish(struct trace *trace)
{
    trace->length -= trace->length % BLOCK;
    for (size_t block = 1; block <= trace->length / BLOCK; block++)
        trace->elapsed_ns[block] += trace->elapsed_ns[block - 1];
    index_words(trace);
    find_exact_answer(trace);
}

double trace_time_at(const struct trace *trace, uint64_t position)
{
    uint64_t rounds = position / trace->length, at = position % trace->length;
    const double *block = &trace->elapsed_ns[at / BLOCK];
    return (double)rounds * trace->elapsed_ns[trace->length / BLOCK] + block[0] +
           (block[1] - block[0]) * (double)(at % BLOCK) / BLOCK;
}

uint64_t trace_position_at(const struct trace *trace, double ns)
{
    size_t low = 0, high = trace->length / BLOCK;
    double rounds = floor(ns / trace->elapsed_ns[high]),
           rest = ns - rounds * trace->elapsed_ns[high];
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(trace->elapsed_ns[middle] <= rest ? &low : &high) = middle;
    }
    const double *block = &trace->elapsed_ns[low];
    return (uint64_t)rounds * trace->length + low * BLOCK +
           (uint64_t)(BLOCK * MT_MAX(rest - block[0], 0) / (block[1] - block[0]));
}

uint64_t trace_next_use(const struct trace *trace, uint64_t address, uint64_t from)
{
    uint64_t soonest = UINT64_MAX, start = from % trace->length;
    const uint32_t *bounds = &trace->word_starts[word_hash(address)];
    for (const uint32_t *at = trace->by_word + bounds[0]; at < trace->by_word + bounds[1]; at++) {
        uint64_t position = from - start + *at + (*at < start ? trace->length : 0);
        if (position < soonest && mt_entry_address(trace->entries[*at]) / 8 == address / 8)
            soonest = position;
    }
    return soonest;
}
