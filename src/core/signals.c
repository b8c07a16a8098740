#include "core/signals.h"

void mt_signals_start(void)
{
}

void mt_signals_thread_start(struct mt_thread *thread, bool blocks_signal)
{
    thread->blocks_signal = blocks_signal;
}

void mt_signals_thread_stop(struct mt_thread *thread)
{
    thread->blocks_signal = false;
}
