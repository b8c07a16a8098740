/* Who calls a function, judging by the call paths of this rank's PC samples. */
#ifndef MT_SAMPLING_TIMER_CALLERS_H
#define MT_SAMPLING_TIMER_CALLERS_H

#include "runtime/session/loadmap.h"

enum { MT_MOST_CALLERS = 8 };

/* The commonest caller of the function that holds `instruction`, then the commonest caller of that
 * call, and so on, in the form of `use_path` in profile/tables/memory.h. Empty if no sample met the
 * function. Signal-safe, and for `collect` hooks: it adds texts and modules to `profile`. */
mt_text mt_callers_export(struct mt_profile *profile, mt_place instruction);

#endif
