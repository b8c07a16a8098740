/* `memtrace doctor --verify`: a chase whose answer is known, profiled as any program would be. */
#ifndef MT_TOOLS_DOCTOR_VERIFY_H
#define MT_TOOLS_DOCTOR_VERIFY_H

#include "profile/profile.h"
#include "tools/doctor/chase.h"

struct mt_verdict {
    bool right;
    char detail[256];
};

/* Whether `profile` is what `source` should make of its chase. */
struct mt_verdict mt_verify_profile(const struct mt_profile *profile, enum mt_source source);

/* Runs the chase in a new process under `source`, and judges its profile. */
struct mt_verdict mt_verify_source(enum mt_source source);

#endif
