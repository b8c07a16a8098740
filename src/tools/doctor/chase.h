/* The kernel that `memtrace doctor --verify` profiles. */
#ifndef MT_TOOLS_DOCTOR_CHASE_H
#define MT_TOOLS_DOCTOR_CHASE_H

#include "base/settings.h"

/* Walks 64-byte lines on the heap, each once a round and always in one order, with loads that wait
 * for each other and that no prefetcher can foresee. */
struct mt_chase {
    uint64_t lines, loads;
};

/* The one for a source: short where every access is traced, and far larger than caches for ldlat.
 */
struct mt_chase mt_chase_for(enum mt_source source);
void mt_chase_run(struct mt_chase chase);

#endif
