#include "sources/timer.h"

void mt_timer_want(void)
{
}
