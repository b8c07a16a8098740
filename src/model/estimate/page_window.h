/* Measures reuse in pages rather than cache lines, for TLB misses. It runs beside a window, in the
 * same stages (window.h), on a sample of the pages. Signal-safe.
 *
 * It adds outcomes as the window does, but with two bins only: the TLB was hit, or it was missed.
 */
#ifndef MT_MODEL_ESTIMATE_PAGE_WINDOW_H
#define MT_MODEL_ESTIMATE_PAGE_WINDOW_H

#include "model/estimate/recency.h"
#include "model/estimate/stage.h"

enum { MT_TLB_HIT, MT_TLB_MISS };

struct mt_page_window {
    struct mt_line_sample sample;
    struct mt_recency recency; /* of pages, in the form of mt_page_as_line */
};

/* `pages` must be zeroed at first. */
void mt_page_window_begin(struct mt_page_window *pages, uint64_t seed);

/* `picked` is scratch, with room for MT_PICKED_AT_ONCE. */
void mt_page_window_feed(struct mt_page_window *pages, struct mt_evidence *evidence,
                         const struct mt_stage_part *part, uint16_t *picked);

#endif
