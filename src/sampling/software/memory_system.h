/* This machine's caches and TLB, and the page sizes of this process, for the models of them. */
#ifndef MT_SAMPLING_SOFTWARE_MEMORY_SYSTEM_H
#define MT_SAMPLING_SOFTWARE_MEMORY_SYSTEM_H

#include "model/cache/geometry.h"
#include "profile/profile.h"
#include "runtime/session/thread.h"

/* Call it at the session's start. All the other functions are signal-safe. */
void mt_memory_system_describe(void);

struct mt_geometry mt_memory_system_geometry(void);

/* Reads the page sizes again if that is due. `thread` is the calling one, which is charged for it.
 */
void mt_memory_system_refresh(struct mt_thread *thread);

/* Notes that the calling thread has run for this long on the CPU that it is on now. */
void mt_memory_system_count_time(uint64_t cpu_ns);
void mt_memory_system_forget_times(void);

/* Changes whenever the page sizes have been read. */
unsigned mt_memory_system_edition(void);

bool mt_memory_system_is_huge(uint64_t address, uint64_t object_bytes);

void mt_memory_system_export(struct mt_profile *profile);

#endif
