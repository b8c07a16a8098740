/* The distinct addresses among some accesses, in bounded memory. Past its limit a set keeps only
 * the addresses whose hashes are smallest, and estimates from those: the relative standard error is
 * 1 / sqrt(limit). */
#ifndef MT_TOOLS_ANALYZE_FOOTPRINT_H
#define MT_TOOLS_ANALYZE_FOOTPRINT_H

#include "profile/locality.h"

/* Strided, indirect and unknown: the classes that have a footprint. */
enum { MT_STRIDED_PART, MT_INDIRECT_PART, MT_UNKNOWN_PART, MT_PARTS };

/* Zeroed but for its limit, it is empty. */
struct mt_address_set {
    uint32_t limit;
    uint32_t count, sorted, capacity;
    uint64_t cutoff; /* hashes from this one up are left out; 0 while the set is exact */
    struct mt_member *members;
};

/* An address that several classes reach is shared out by their numbers of accesses. */
struct mt_footprint {
    double all, parts[MT_PARTS];
    bool estimated;
};

/* `pattern` is not MT_PATTERN_CONSTANT. */
void mt_address_set_add(struct mt_address_set *set, uint64_t address, enum mt_pattern pattern);

/* Adds `other`, which has the same limit, and frees it. */
void mt_address_set_absorb(struct mt_address_set *set, struct mt_address_set *other);

struct mt_footprint mt_address_set_measure(struct mt_address_set *set);

/* Leaves it empty. */
void mt_address_set_free(struct mt_address_set *set);

#endif
