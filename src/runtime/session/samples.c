#include "runtime/session/samples.h"

#include "compat/mitos/sampler.h"
#include "output/trace/saved.h"

void mt_sample_report(struct mt_thread *thread, const struct mt_sample *sample)
{
    mt_saved_trace_add(thread, sample);
    mt_mitos_add(thread, sample);
}
