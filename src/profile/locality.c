#include "profile/locality.h"

#include <math.h>

/* Student's t at 97.5% with MT_REPLICATES - 1 degrees of freedom. */
static const double STUDENT_T = 2.365;
/* The jackknife cannot see an error that all windows share, so these shares of a miss ratio and of
 * a count are added to it. With them, the replay's intervals hold the exact value 95 times in 100,
 * and the second is the error of counts against the exact mode (docs/user/accuracy.md). */
static const double MISS_BIAS = 0.04, RATE_BIAS = 0.10;
/* Nor can it see behaviour that no window met. So an interval is never narrower than if this share
 * of one more window had been all misses, or all hits. */
static const double UNSEEN_WINDOWS = 0.3;
/* Two for each of the jackknife's groups. With fewer, a group may be empty. */
static const double FEWEST_WINDOWS = 2 * MT_REPLICATES;

void mt_locality_add(struct mt_locality *sum, const struct mt_locality *term)
{
    for (size_t i = 0; i < sizeof *sum / sizeof(double); i++)
        ((double *)sum)[i] += ((const double *)term)[i];
}

double mt_bin_share_from(size_t bin, double lines)
{
    double low = ldexp(1, (int)bin - 1);
    return bin ? fmin(1, fmax(0, (2 * low - lines) / low)) : lines < 1;
}

double mt_locality_misses(const struct mt_locality *locality, double cache_bytes)
{
    double lines = cache_bytes / MT_LINE_BYTES, misses = locality->beyond;
    for (size_t bin = 1; bin < MT_REUSE_BINS; bin++)
        misses += locality->reuse[bin] * mt_bin_share_from(bin, lines);
    return lines < 1 ? locality->accesses : misses;
}

double mt_locality_prefetched(const struct mt_locality *locality, double cache_bytes)
{
    double hidden = locality->prefetched[MT_REUSE_BINS - MT_FIRST_REPLICATE_BIN];
    for (size_t bin = MT_FIRST_REPLICATE_BIN; bin < MT_REUSE_BINS; bin++)
        hidden += locality->prefetched[bin - MT_FIRST_REPLICATE_BIN] *
                  mt_bin_share_from(bin, cache_bytes / MT_LINE_BYTES);
    return hidden;
}

double mt_locality_conflict_ratio(const struct mt_locality *locality, size_t level)
{
    const struct mt_real_misses *real = &locality->real;
    return real->with_sets[level] > 0 ? real->conflicts[level] / real->with_sets[level] : NAN;
}

double mt_locality_tlb_miss_ratio(const struct mt_locality *locality)
{
    const struct mt_real_misses *real = &locality->real;
    return real->with_tlb > 0 ? real->tlb_misses / real->with_tlb : NAN;
}

static double sampled_share(const struct mt_locality *locality)
{
    return fmax(0, 1 - locality->exact / locality->accesses);
}

static double jackknife_error(const double *deviations)
{
    double sum = 0, squares = 0;
    for (int g = 0; g < MT_REPLICATES; g++) {
        sum += deviations[g];
        squares += deviations[g] * deviations[g];
    }
    return sqrt(fmax(0, squares - sum * sum / MT_REPLICATES) * (MT_REPLICATES - 1) / MT_REPLICATES);
}

static double miss_ratio_error(const struct mt_locality *locality, int size)
{
    double misses = mt_locality_misses(locality, ldexp(8192, 2 * size)), deviations[MT_REPLICATES];
    for (int g = 0; g < MT_REPLICATES; g++) {
        const struct mt_replicate *replicate = &locality->replicates[g];
        double accesses = locality->accesses + replicate->accesses;
        deviations[g] =
            accesses > 1e-6 * locality->accesses
                ? (misses + replicate->misses[size]) / accesses - misses / locality->accesses
                : 1;
    }
    return jackknife_error(deviations);
}

static struct mt_estimate around(const struct mt_locality *locality, double value, double margin,
                                 double most)
{
    bool too_short = sampled_share(locality) > 1e-6 && locality->windows < FEWEST_WINDOWS;
    return (struct mt_estimate){value, fmax(0, value - margin), fmin(most, value + margin),
                                too_short};
}

struct mt_estimate mt_locality_miss_ratio(const struct mt_locality *locality, double cache_bytes)
{
    if (!(locality->accesses > 0))
        return (struct mt_estimate){0, 0, 1, true};
    double ratio = fmin(1, mt_locality_misses(locality, cache_bytes) / locality->accesses);
    /* Between two sizes that have replicates, the larger of their errors. */
    double size = fmin(fmax(log2(cache_bytes / 8192) / 2, 0), MT_REPLICATE_SIZES - 1);
    double error = fmax(miss_ratio_error(locality, (int)floor(size)),
                        miss_ratio_error(locality, (int)ceil(size)));
    double bias = MISS_BIAS * fmin(ratio, 1 - ratio) * sampled_share(locality);
    double unseen = UNSEEN_WINDOWS / fmax(locality->windows, 1) * sampled_share(locality);
    return around(locality, ratio, fmax(STUDENT_T * hypot(error, bias), unseen), 1);
}

struct mt_estimate mt_locality_accesses(const struct mt_locality *locality)
{
    if (!(locality->accesses > 0))
        return (struct mt_estimate){0, 0, 0, true};
    double deviations[MT_REPLICATES];
    for (int g = 0; g < MT_REPLICATES; g++)
        deviations[g] = locality->replicates[g].accesses;
    double bias = RATE_BIAS * locality->accesses * sampled_share(locality);
    return around(locality, locality->accesses,
                  STUDENT_T * hypot(jackknife_error(deviations), bias), INFINITY);
}

/* The instructions of a loop run in ratios of small numbers: a streaming loop that reloads its
 * array's address is half constant, and a[index[i]] is half indirect. Taking the commonest class
 * would let sampling noise decide such ties. So the least regular class wins wherever it has a
 * noticeable share, and that share lies between two simple fractions, 1/6 and 1/7. */
enum mt_pattern mt_locality_pattern(const struct mt_locality *locality)
{
    const double noticeable = 2.0 / 13, *accesses = locality->pattern;
    double moving = accesses[MT_PATTERN_STRIDED] + accesses[MT_PATTERN_INDIRECT];
    double classed = moving + accesses[MT_PATTERN_CONSTANT];
    if (!(classed > 0))
        return MT_PATTERNS;
    if (moving < noticeable * classed)
        return MT_PATTERN_CONSTANT;
    return accesses[MT_PATTERN_INDIRECT] < noticeable * moving ? MT_PATTERN_STRIDED
                                                               : MT_PATTERN_INDIRECT;
}

const char *mt_pattern_name(enum mt_pattern pattern)
{
    static const char *const names[] = {"constant", "strided", "indirect", "unknown"};
    return names[MT_MIN(pattern, MT_PATTERNS)];
}
