/* Between the choice of source (source.c) and the modules that drive the hardware. */
#ifndef MT_SAMPLING_HARDWARE_MODULES_H
#define MT_SAMPLING_HARDWARE_MODULES_H

#include "sampling/hardware/plan.h"
#include "sampling/source.h"

/* The events of mt_source_in_use, if that is a hardware source. */
extern struct mt_plan mt_source_plan;

extern const struct mt_transport mt_pt_transport;
void mt_pt_prepare(struct mt_thread *thread);

#endif
