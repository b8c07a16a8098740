/* What the kernel says of its performance monitoring units (PMUs) in /sys and /proc. `root` is the
 * folder that stands for /: empty, or a copy of another machine's files. Signal-safe. */
#ifndef MT_SAMPLING_HARDWARE_PMU_H
#define MT_SAMPLING_HARDWARE_PMU_H

#include "base/compiler.h"

#include <linux/perf_event.h>

struct mt_pmu {
    const char *root, *name;
};

/* The decimal or 0x number in the file root + path, or `fallback`. */
int64_t mt_system_number(const char *root, const char *path, int64_t fallback);

/* The same for a file of the PMU, such as "type" or "caps/ptwrite". */
int64_t mt_pmu_number(const struct mt_pmu *pmu, const char *file, int64_t fallback);

bool mt_pmu_has(const struct mt_pmu *pmu, const char *file);

/* Sets the bits that format/FIELD names. A value too large for them becomes the largest that fits.
 * False if there is no such field, or its description makes no sense. */
bool mt_pmu_set(const struct mt_pmu *pmu, const char *field, uint64_t value,
                struct perf_event_attr *attributes);

/* Sets every field of a list such as "event=0xcd,umask=0x1,any". False as above. */
bool mt_pmu_set_terms(const struct mt_pmu *pmu, const char *terms,
                      struct perf_event_attr *attributes);

/* Sets the fields that events/EVENT lists. False if there is no such event, or as above. */
bool mt_pmu_set_event(const struct mt_pmu *pmu, const char *event,
                      struct perf_event_attr *attributes);

#endif
