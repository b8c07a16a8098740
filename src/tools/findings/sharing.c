/* False sharing between threads. */
#include "output/text/figures.h"
#include "tools/findings/blame.h"
#include "tools/findings/rules.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_OBSERVED = 5, MOST_SUSPECTS = 100 };
/* More than an invalidation costs on any machine. It keeps a hot loop from being blamed for the one
 * line that it shares where two threads' parts of an array meet. */
static const double DEAREST_INVALIDATION_S = 1e-6;

static void mark_suspects(struct mt_blame *blame, const struct mt_summary *summary, size_t count)
{
    MT_EACH_ROW(row, summary->profile, sharing) {
        const struct mt_place *place = mt_view_place(summary->view, row->module, row->offset);
        struct mt_spot spot = mt_spot_of(place);
        for (size_t i = 0; i < count && row->is_false; i++) {
            const struct mt_sharing *sharing = &summary->sharing.items[i];
            if (sharing->is_false && mt_same_spot(&sharing->spot, &spot))
                mt_blame_mark(blame, place, i, sharing->invalidations);
        }
    }
}

void mt_find_false_sharing(struct mt_findings *findings, const struct mt_summary *summary)
{
    size_t count = MT_MIN(summary->sharing.count, (size_t)MOST_SUSPECTS);
    struct mt_blame blame = mt_blame_open(summary->view);
    mark_suspects(&blame, summary, count);
    double *shares = mt_blame_shares(&blame, count);
    for (size_t i = 0; i < count; i++) {
        const struct mt_sharing *sharing = &summary->sharing.items[i];
        struct mt_finding finding = {
            .kind = "false-sharing",
            .title = "Threads write different bytes of one cache line",
            .evidence = mt_view_name(summary->view,
                                     "Another thread%s%s had written other bytes of the line "
                                     "before an estimated %s of these accesses (%s were seen).",
                                     sharing->writer.function ? " at " : "",
                                     mt_spot_text(summary->view, &sharing->writer),
                                     mt_count(sharing->invalidations).text,
                                     mt_count((double)sharing->observed).text),
            .remedy = "Give each thread a private copy and combine them at the end, or pad and "
                      "align each thread's data to 64 bytes.",
            .spot = sharing->spot,
            .object = sharing->object,
            .share = fmin(shares[i], DEAREST_INVALIDATION_S * sharing->invalidations /
                                         summary->view->total.cpu_s),
            .tentative = sharing->observed < FEWEST_OBSERVED};
        mt_findings_offer(findings, &finding);
    }
    free(shares);
    mt_blame_close(&blame);
}
