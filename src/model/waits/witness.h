/* What one rank tells the others from its log. A study of the waits goes as follows on every rank,
 * and the messages are routed between each two lines (message.h):
 *
 *     mt_witness_tell      its calls and steps to the homes, and questions to its calls' peers
 *     mt_witness_answer    those questions, to the homes
 *     mt_wait_judge        the instants that it is the home of (verdict.h)
 *     and the caller reads the verdicts. */
#ifndef MT_MODEL_WAITS_WITNESS_H
#define MT_MODEL_WAITS_WITNESS_H

#include "model/waits/log.h"
#include "model/waits/message.h"

/* With so many, a share of the run is known to within about 2 points, at 95%. */
enum { MT_MOST_STUDIED_INSTANTS = 2048 };

struct mt_witness {
    uint32_t rank;
    struct mt_wait_log *log;   /* its steps get sorted; nothing more may be added */
    uint64_t begin_ns, end_ns; /* the time that the log covers */
    const double *seconds;     /* for each site: the time that one instant in it stands for */

    /* For each instant, 1 + the entry of a call in progress, or 0. Set by mt_witness_tell. */
    uint32_t calls[MT_MOST_STUDIED_INSTANTS];
};

void mt_witness_tell(struct mt_witness *witness, const struct mt_wait_plan *plan,
                     struct mt_buffer *held);

/* Replaces the questions in `held` by answers, where the asker may have waited for this rank. */
void mt_witness_answer(const struct mt_witness *witness, const struct mt_wait_plan *plan,
                       struct mt_buffer *held);

#endif
