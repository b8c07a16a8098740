/* The work of an instant's home: who waited for whom, and who was at the end of each chain. */
#ifndef MT_MODEL_WAITS_VERDICT_H
#define MT_MODEL_WAITS_VERDICT_H

#include "model/waits/message.h"

/* Replaces what the witnesses told this home by verdicts, which are addressed to their ranks. The
 * seconds of the MT_WAIT_CAUSED verdicts of an instant add up to those of its calls that waited. */
void mt_wait_judge(const struct mt_wait_plan *plan, struct mt_buffer *held);

#endif
