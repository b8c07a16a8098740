/* What was measured of a piece of code, and the columns that show it in front of a line. */
#ifndef MT_ANNOTATE_WEIGHT_H
#define MT_ANNOTATE_WEIGHT_H

#include "base/table.h"
#include "profile/locality.h"

#include <stdio.h>

struct mt_weight {
    uint64_t hits;
    struct mt_locality *memory; /* on the heap, since it is large; NULL without accesses */
};

void mt_weight_add(struct mt_weight *sum, const struct mt_weight *term);

static inline double mt_weight_accesses(const struct mt_weight *weight)
{
    return weight->memory ? weight->memory->accesses : 0;
}

/* The caches whose miss ratios are shown. With none, the columns are mpitrace's: hits alone. */
struct mt_columns {
    size_t cache_count;
    uint64_t cache_bytes[2];
};

/* These write the columns that follow the hits. `weight` may be NULL, for blanks. */
void mt_put_locality_titles(FILE *out, const struct mt_columns *columns);
void mt_put_locality(FILE *out, const struct mt_columns *columns, const struct mt_weight *weight);

/* The titles of a listing, and the start of one of its lines, up to the bar. */
void mt_put_margin_titles(FILE *out, const struct mt_columns *columns);
void mt_put_margin(FILE *out, const struct mt_columns *columns, const struct mt_weight *weight);

/* A title, and the subject that follows it, between two rules. */
void mt_put_section(FILE *out, const char *title, const char *subject);

/* A weight under a key. A table of them is filled, then sorted once, then only read in order. */
struct mt_sum {
    const void *owner; /* a binary or a source file */
    uint64_t at;       /* an offset, a line, or whatever else tells the owner's sums apart */
    const char *name;
    struct mt_weight weight;
};
#define MT_SUMS MT_TABLE_OF(struct mt_sum, name, 0)

void mt_sums_add(struct mt_table *sums, const void *owner, uint64_t at, const char *name,
                 const struct mt_weight *weight);
void mt_sums_free(struct mt_table *sums);

/* By owner, and then by `at`. */
const struct mt_sum *mt_sums_in_order(struct mt_table *sums);

/* In sums that are in order, the index of the first that does not precede this key. */
size_t mt_sums_search(const struct mt_table *sums, const void *owner, uint64_t at);

/* Sorts the sums, the heaviest first, and writes them as a section. */
void mt_put_ranking(FILE *out, const struct mt_columns *columns, struct mt_table *sums,
                    const char *title, const char *label, int width);

#endif
