/* The zoom into hot address ranges. */
#ifndef MT_TOOLS_ANALYZE_ZOOM_H
#define MT_TOOLS_ANALYZE_ZOOM_H

#include "base/table.h"

/* Accesses by block of addresses. Blocks start at 64 bytes, and double when they are too many. */
struct mt_heat {
    struct mt_table blocks;
    unsigned shift;
};

struct mt_hot_range {
    uint64_t first, last; /* both are in it */
    unsigned depth;       /* 0 unless it lies in the latest range of a lesser depth */
};

void mt_heat_init(struct mt_heat *heat);
void mt_heat_add(struct mt_heat *heat, uint64_t address);

/* Returns the hot ranges by address, each before those inside it, and frees `heat`. A range of
 * `narrowest` bytes or fewer is not divided. The caller frees the result. */
struct mt_hot_range *mt_zoom(struct mt_heat *heat, uint64_t narrowest, size_t *count);

#endif
