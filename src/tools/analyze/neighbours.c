#include "tools/analyze/neighbours.h"

#include "base/sort.h"
#include "tools/cli/cli.h"

#include <stdlib.h>

/* Bounds the memory for finding the busiest blocks. When this many have been seen, the less busy
 * half is forgotten, which a block with more than a trifle of the accesses survives. */
enum { MOST_CANDIDATES = 1 << 18 };
static const double LEAST_ANTICIPATION = 0.01;

struct candidate_piece {
    uint64_t key; /* the block's number, or the object's name */
    uint64_t accesses;
    const char *object;
};

struct neighbour_search {
    const char *const *object_names;
    int block_bits;
    struct mt_table candidates;
    struct mt_affinities *affinities;
    uint64_t accesses, covered;
};

/* False for an access that belongs to no piece. */
static bool key_of(const struct neighbour_search *search, const struct mt_access *access,
                   uint64_t *key)
{
    *key = search->block_bits < 0 ? (uintptr_t)search->object_names[access->object]
                                  : access->address >> search->block_bits;
    return search->block_bits >= 0 || *key;
}

static int busiest_first(const void *left, const void *right)
{
    const struct candidate_piece *a = left, *b = right;
    return a->accesses != b->accesses ? MT_COMPARE(b->accesses, a->accesses)
                                      : MT_COMPARE(a->key, b->key);
}

static void keep_busiest(struct mt_table *candidates, size_t most)
{
    struct mt_table all = *candidates;
    *candidates = (struct mt_table)MT_TABLE_OF(struct candidate_piece, accesses, 0);
    mt_sort(all.rows, all.count, all.row_size, busiest_first);
    for (size_t i = 0; i < MT_MIN((size_t)all.count, most); i++) {
        const struct candidate_piece *kept = mt_table_at(&all, i);
        *(struct candidate_piece *)mt_checked(mt_table_get(candidates, kept)) = *kept;
    }
    mt_table_free(&all);
}

static void count_candidate(const struct mt_access *access, void *context)
{
    struct neighbour_search *search = context;
    uint64_t key;
    if (access->site->pattern == MT_PATTERN_CONSTANT || !key_of(search, access, &key))
        return;
    if (search->candidates.count == MOST_CANDIDATES)
        keep_busiest(&search->candidates, MOST_CANDIDATES / 2);
    struct candidate_piece *candidate = mt_checked(mt_table_get(&search->candidates, &key));
    candidate->accesses++;
    if (!candidate->object)
        candidate->object = search->object_names[access->object];
}

static void follow(const struct mt_access *access, void *context)
{
    struct neighbour_search *search = context;
    if (access->opens_sample || access->opens_thread)
        mt_affinities_end_sample(search->affinities);
    if (access->site->pattern == MT_PATTERN_CONSTANT)
        return;
    uint64_t key;
    const void *row =
        key_of(search, access, &key) ? mt_table_find(&search->candidates, &key) : NULL;
    mt_affinities_add(search->affinities,
                      row ? mt_table_index(&search->candidates, row) : MT_NO_PIECE);
    search->accesses++;
    search->covered += row != NULL;
}

static struct mt_piece piece_at(const struct neighbour_search *search, size_t index)
{
    const struct candidate_piece *row = mt_table_at(&search->candidates, index);
    return (struct mt_piece){row->object,
                             search->block_bits < 0 ? 0 : row->key << search->block_bits};
}

static int weightiest_first(const void *left, const void *right)
{
    const struct mt_neighbours *a = left, *b = right;
    int order = MT_COMPARE(b->score * (double)b->affinity.accesses,
                           a->score * (double)a->affinity.accesses);
    order = order ? order : MT_COMPARE(a->first.address, b->first.address);
    return order ? order : MT_COMPARE(a->second.address, b->second.address);
}

static struct mt_neighbourhood list_pairs(const struct neighbour_search *search)
{
    size_t pieces = search->candidates.count;
    struct mt_neighbourhood found = {.pairs = mt_allocate(pieces * pieces, sizeof *found.pairs),
                                     .share = (double)search->covered /
                                              (double)MT_MAX(search->accesses, 1)};
    for (size_t i = 0; i < pieces; i++)
        for (size_t j = 0; j < pieces; j++) {
            struct mt_affinity affinity = mt_affinity_of(search->affinities, i, j);
            if (i != j && affinity.anticipation >= LEAST_ANTICIPATION)
                found.pairs[found.count++] =
                    (struct mt_neighbours){piece_at(search, i), piece_at(search, j), affinity,
                                           affinity.anticipation * mt_gap_discount(affinity.gap)};
        }
    qsort(found.pairs, found.count, sizeof *found.pairs, weightiest_first);
    return found;
}

struct mt_neighbourhood mt_find_neighbours(struct mt_selection *selection,
                                           const char *const *object_names, int block_bits)
{
    struct neighbour_search search = {.object_names = object_names,
                                      .block_bits = block_bits,
                                      .candidates =
                                          MT_TABLE_OF(struct candidate_piece, accesses, 0),
                                      .affinities = mt_affinities_open()};
    mt_selection_scan(selection, "Finding the busiest memory", count_candidate, &search);
    keep_busiest(&search.candidates, MT_MOST_PIECES);
    mt_selection_scan(selection, "Measuring affinity", follow, &search);
    mt_affinities_end_sample(search.affinities);
    struct mt_neighbourhood found = list_pairs(&search);
    mt_affinities_close(search.affinities);
    mt_table_free(&search.candidates);
    return found;
}
