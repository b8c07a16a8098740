/* mpitrace's two files of PC samples, hpm_histogram and vmon.out. Their layouts are in
 * docs/user/counters.md. The library writes them, and bfdprof and annotate_objdump read them. */
#ifndef MT_HPMPROF_HISTOGRAM_FILE_H
#define MT_HPMPROF_HISTOGRAM_FILE_H

#include "base/texts.h"
#include "profile/codec.h"

enum mt_histogram_format { MT_HISTOGRAM_HPM, MT_HISTOGRAM_VMON };

enum {
    MT_HISTOGRAM_EVENT_SIZE = 128,
    MT_VMON_HIT_NS = 10000000, /* the CPU time that a hit in vmon.out stands for */
};

struct mt_histogram_bin {
    uint64_t key, hits;
};

struct mt_histogram {
    enum mt_histogram_format format;
    uint64_t text_address;
    struct mt_table bins; /* keyed by offset in .text, in units of mt_histogram_unit */
    uint64_t outside;     /* hits outside .text */

    /* Only hpm_histogram holds these. */
    char event[MT_HISTOGRAM_EVENT_SIZE];
    uint64_t threshold, text_size;
    struct mt_table others; /* the hits outside, keyed by a library's or a function's name */
    struct mt_texts names;

    bool failed; /* memory ran out */
};

/* The bytes of code in one unit of a bin's key. */
static inline unsigned mt_histogram_unit(enum mt_histogram_format format, bool x86)
{
    return format == MT_HISTOGRAM_HPM && !x86 ? 4 : 1;
}

void mt_histogram_init(struct mt_histogram *histogram, enum mt_histogram_format format);
void mt_histogram_free(struct mt_histogram *histogram);

void mt_histogram_add(struct mt_histogram *histogram, uint32_t bin, uint64_t hits);
/* Names hits that the caller also counts in `outside`. */
void mt_histogram_add_other(struct mt_histogram *histogram, const char *name, uint64_t hits);

/* Appends the file to `bytes`, with the bins in the order in which they were added. */
void mt_histogram_encode(const struct mt_histogram *histogram, struct mt_buffer *bytes);

/* Initialises `histogram` from a file of either format. Free it whatever the status is. */
enum mt_decode_status mt_histogram_decode(struct mt_histogram *histogram, const void *bytes,
                                          size_t size);

#endif
