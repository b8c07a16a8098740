/* The locality of a set of accesses. Every field is a number of accesses unless it says otherwise,
 * estimated for the whole run, so localities add up. The data file holds this struct: add fields
 * only at its end. */
#ifndef MT_PROFILE_LOCALITY_H
#define MT_PROFILE_LOCALITY_H

#include "base/compiler.h"

enum {
    MT_LINE_BYTES = 64,
    MT_REUSE_BINS = 36, /* bin 0 is distance 0, and bin k is [2^(k-1), 2^k) lines */
    MT_TIME_BINS = 20,  /* bin k is [4^k, 4^(k+1)) accesses since the line's last use */
    MT_FAR_BIN = 10,    /* "far" is 512 lines or more: what a 32 KiB cache misses */
    MT_REPLICATES = 8,
    MT_REPLICATE_SIZES = 9, /* size i is 8 KiB x 4^i */
    MT_FIRST_REPLICATE_BIN = 8,
    MT_SET_LEVELS = 2, /* the caches whose sets and ways are simulated */
};

enum mt_pattern { MT_PATTERN_CONSTANT, MT_PATTERN_STRIDED, MT_PATTERN_INDIRECT, MT_PATTERNS };

/* By how much the estimate changes when one eighth of the windows is left out (a jackknife). */
struct mt_replicate {
    double accesses, misses[MT_REPLICATE_SIZES];
};

/* Misses in the caches and the TLB of the CPU that ran the job (docs/user/caches.md). */
struct mt_real_misses {
    /* The accesses for which the members below are known: all of them, or none in an older file or
     * on a CPU that does not describe itself. */
    double with_sets[MT_SET_LEVELS], with_tlb;
    double misses[MT_SET_LEVELS];
    double
        conflicts[MT_SET_LEVELS]; /* those misses that a fully associative cache would not have */
    double tlb_misses;
    double on_huge_pages;
};

struct mt_locality {
    double accesses; /* the sum of reuse[] and beyond */
    double reuse[MT_REUSE_BINS];
    double beyond; /* first touches, and reuse farther than was measured */
    double time[MT_TIME_BINS];
    double stores;
    double spatial; /* reuses of a line at bytes that its previous access did not touch */
    double pattern[MT_PATTERNS];
    /* Of the lines that a 32 KiB cache fetched for these accesses, those that were followed until
     * they left it, and the bytes of them that were used meanwhile. */
    double fetched_lines, used_bytes;
    double exact;   /* accesses that were counted in the exact mode, not estimated */
    double windows; /* sampling windows that saw these accesses, shared out by their part in each */
    struct mt_replicate replicates[MT_REPLICATES];
    struct mt_real_misses real;
    /* The part of reuse[MT_FIRST_REPLICATE_BIN + i] that a stride prefetcher would fetch ahead of
     * time. The last member is the part of `beyond`. */
    double prefetched[MT_REUSE_BINS - MT_FIRST_REPLICATE_BIN + 1];
};

struct mt_estimate {
    double value, low, high; /* low to high is a 95% confidence interval */
    bool too_short;          /* too few windows to tell: show the value as a hint at most */
};

void mt_locality_add(struct mt_locality *sum, const struct mt_locality *term);

/* The share of a bin's distances that are `lines` or more, if they are spread evenly over it. */
double mt_bin_share_from(size_t bin, double lines);

/* Accesses that miss in a fully associative LRU cache. Between powers of two it interpolates. */
double mt_locality_misses(const struct mt_locality *locality, double cache_bytes);

/* Those of them that a stride prefetcher would hide. */
double mt_locality_prefetched(const struct mt_locality *locality, double cache_bytes);

/* Conflict misses in the first (0) or the second (1) level, and TLB misses, as shares of the
 * accesses. NAN where they are not known. */
double mt_locality_conflict_ratio(const struct mt_locality *locality, size_t level);
double mt_locality_tlb_miss_ratio(const struct mt_locality *locality);

struct mt_estimate mt_locality_miss_ratio(const struct mt_locality *locality, double cache_bytes);
struct mt_estimate mt_locality_accesses(const struct mt_locality *locality);

/* One class for all of the accesses: constant if hardly any move, and otherwise indirect if a
 * noticeable share of those that move is. MT_PATTERNS if none was classed. */
enum mt_pattern mt_locality_pattern(const struct mt_locality *locality);

/* "constant", "strided", "indirect" or "unknown". */
const char *mt_pattern_name(enum mt_pattern pattern);

#endif
