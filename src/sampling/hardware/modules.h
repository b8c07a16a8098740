/* What the software sampler needs of pt_module.c. */
#ifndef MT_SAMPLING_HARDWARE_MODULES_H
#define MT_SAMPLING_HARDWARE_MODULES_H

#include "arch/x86_64/tracer/transport.h"

extern const struct mt_transport mt_pt_transport;
void mt_pt_prepare(struct mt_thread *thread);

#endif
