#include "core/samples.h"

#include "core/mitos/sampler.h"
#include "core/trace/saved.h"

void mt_sample_report(struct mt_thread *thread, const struct mt_sample *sample)
{
    mt_saved_trace_add(thread, sample);
    mt_mitos_add(thread, sample);
}
