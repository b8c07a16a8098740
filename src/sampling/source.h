/* Which source of memory accesses this rank uses, and how hardware joins the software sampler. */
#ifndef MT_SAMPLING_SOURCE_H
#define MT_SAMPLING_SOURCE_H

#include "arch/x86_64/tracer/transport.h"
#include "base/settings.h"
#include "runtime/session/accesses.h"
#include "runtime/session/thread.h"
#include "sampling/hardware/plan.h"

/* The source asked for, if it works here. Otherwise one warning gives the cause and the remedy, and
 * it is soft, or none in a build without the tracer. Decided at the first call in a session. */
enum mt_source mt_source_in_use(void);

/* Whether that source sends the tracer's addresses through Intel PT. */
bool mt_source_uses_pt(void);

/* The events of that source, if it is a hardware source. */
extern struct mt_plan mt_source_plan;

/* Offers the software sampler a hardware sample, to watch for its reuse. Signal-safe; call it on
 * the sampled thread from a `signal` hook. */
void mt_source_offer_watch(struct mt_thread *thread, uintptr_t pc, uintptr_t address,
                           double accesses);

/* Sets the function that takes those offers. */
void mt_source_take_offers(void (*take)(struct mt_thread *, uintptr_t pc, uintptr_t address));

#endif
