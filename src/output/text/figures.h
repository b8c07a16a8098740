/* Numbers as the text reports write them. Each function returns its text by value, so that
 * `mt_percent(x).text` can be an argument of any call. */
#ifndef MT_OUTPUT_TEXT_FIGURES_H
#define MT_OUTPUT_TEXT_FIGURES_H

#include "profile/locality.h"

struct mt_figure {
    char text[96];
};

struct mt_figure mt_figure(const char *format, ...) MT_PRINTF(1, 2);

struct mt_figure mt_count(double count);     /* 950, 12.3 k, 4.56 G */
struct mt_figure mt_bytes(double bytes);     /* 64 B, 1.5 MiB */
struct mt_figure mt_seconds(double seconds); /* 12.3 us, 4.56 s */
struct mt_figure mt_percent(double share);   /* 0%, <0.01%, 0.42%, 12.3% */

/* "1 rank", "2 ranks". */
struct mt_figure mt_plural(uint64_t count, const char *noun);

/* part / whole as a percentage, or "-" if there is no whole. */
struct mt_figure mt_share(double part, double whole);

/* The miss ratio in a table: "-" without accesses, and followed by "?" if it is too short to tell.
 */
struct mt_figure mt_miss_figure(const struct mt_locality *locality, double cache_bytes);

/* The share of the bytes in fetched cache lines that were used, or "-". */
struct mt_figure mt_used_figure(const struct mt_locality *locality);

/* A bar of `width` characters for a share of 1. */
struct mt_figure mt_bar(double share, int width);

#endif
