/* What became of the findings of one run in a later run, and what their repair really saved. */
#ifndef MT_TOOLS_DIFF_REPAIRS_H
#define MT_TOOLS_DIFF_REPAIRS_H

#include "tools/findings/findings.h"
#include "tools/report/page.h"

#include <jansson.h>

struct mt_repair {
    struct mt_finding finding; /* of the earlier run */
    bool mended;               /* little or nothing of this fault is left in the later run */
};

struct mt_repairs {
    const struct mt_summary *before;
    MT_LIST(struct mt_repair) list;
    size_t mended;
    /* Shares of the earlier run's elapsed time. Two runs cannot tell which of several repairs saved
     * what, so both are for all the mended findings together. */
    struct mt_gain predicted;
    double obtained;
};

/* Free list.items afterwards. */
struct mt_repairs mt_find_repairs(const struct mt_summary *before, const struct mt_summary *after);

void mt_print_repairs(const struct mt_page *page, const struct mt_repairs *repairs);
json_t *mt_repairs_json(const struct mt_repairs *repairs);

#endif
