/* `memtrace doctor --verify`: a kernel whose answer is known, profiled as any program would be. */
#ifndef MT_TOOLS_DOCTOR_VERIFY_H
#define MT_TOOLS_DOCTOR_VERIFY_H

#include "base/settings.h"
#include "profile/profile.h"

/* Walks 64-byte lines on the heap, each once a round and always in one order, with loads that wait
 * for each other and that no prefetcher can foresee. */
struct mt_chase {
    uint64_t lines, loads;
};

/* The one for a source: short where every access is traced, and far larger than caches for ldlat.
 */
struct mt_chase mt_chase_for(enum mt_source source);
void mt_chase_run(struct mt_chase chase);

struct mt_verdict {
    bool right;
    char detail[256];
};

/* Whether `profile` is what `source` should make of its chase. */
struct mt_verdict mt_verify_profile(const struct mt_profile *profile, enum mt_source source);

/* Runs the chase in a new process under `source`, and judges its profile. */
struct mt_verdict mt_verify_source(enum mt_source source);

#endif
