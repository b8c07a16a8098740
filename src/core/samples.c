#include "core/samples.h"

void mt_sample_report(struct mt_thread *thread, const struct mt_sample *sample)
{
    (void)thread, (void)sample;
}
