/* PC samples for hpm_histogram and vmon.out, which are switched apart from each other. Call these
 * in a running session, between mt_thread_enter and mt_thread_leave. */
#ifndef MT_HPMPROF_SAMPLERS_H
#define MT_HPMPROF_SAMPLERS_H

#include "hpmprof/histogram_file.h"

/* Starts sampling, if the settings have not; and again, should the session begin again. */
void mt_sampler_want(enum mt_histogram_format format);

/* The application's start and stop. Its first start discards what came before. */
void mt_sampler_switch(enum mt_histogram_format format, bool on);

#endif
