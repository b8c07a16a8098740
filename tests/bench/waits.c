/* Times the study of waits in a job too large to run. Usage: waits RANKS
 *
 * Its critical path is that of a home, which receives and judges one instant of every rank. Here
 * all ranks but one are waiting, in a chain through the whole job, and each has six late neighbours
 * and an upcoming collective. Each of the three deliveries is charged with routing all those
 * messages at every hop, which is more than any rank really holds. The network is left out. */
#include "base/clock.h"
#include "model/waits/verdict.h"
#include "tools/cli/cli.h"

enum { NEIGHBOURS = 6 };

static void post_rank(const struct mt_wait_plan *plan, uint32_t rank, struct mt_buffer *held)
{
    mt_wait_post(plan, held, (struct mt_wait_message){.rank = rank, .type = MT_WAIT_RANK});
    mt_wait_post(plan, held,
                 (struct mt_wait_message){
                     .rank = rank, .type = MT_WAIT_ARRIVAL, .kind = MT_STEP_JOIN, .ns = rank});
    if (!rank)
        return;
    mt_wait_post(plan, held,
                 (struct mt_wait_message){.rank = rank, .type = MT_WAIT_CALL, .seconds = 1});
    for (uint32_t back = 1; back <= MT_MIN(rank, (uint32_t)NEIGHBOURS); back++)
        mt_wait_post(plan, held,
                     (struct mt_wait_message){.rank = rank,
                                              .type = MT_WAIT_ANSWER,
                                              .subject = rank - back,
                                              .ordinal = MT_PEER_LATE,
                                              .ns = rank - back});
}

static void deliver(const struct mt_wait_plan *plan, struct mt_buffer *held)
{
    for (uint32_t hop = 1; hop < plan->ranks; hop *= 2) {
        struct mt_buffer leaving = {0};
        mt_wait_route(plan, 1, hop, held, &leaving);
        mt_buffer_append(held, leaving.bytes, leaving.size);
        mt_buffer_free(&leaving);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        mt_fail("usage: waits RANKS");
    struct mt_wait_plan plan = {.ranks = (uint32_t)mt_option_integer("RANKS", argv[1], 2, 10000000),
                                .stride = 1,
                                .instants = 1};
    struct mt_buffer held = {0};
    for (uint64_t i = 0; i < plan.ranks; i++) /* 2^31 - 1 is prime, so this mixes the ranks */
        post_rank(&plan, (uint32_t)(i * INT32_MAX % plan.ranks), &held);
    size_t bytes = held.size, count;
    uint64_t began = mt_clock_ns();
    deliver(&plan, &held);
    deliver(&plan, &held);
    mt_wait_judge(&plan, &held);
    deliver(&plan, &held);
    double seconds = 1e-9 * (double)(mt_clock_ns() - began), caused_s = 0;
    const struct mt_wait_message *verdicts = mt_wait_messages(&held, &count);
    for (size_t i = 0; i < count; i++)
        caused_s += verdicts[i].type == MT_WAIT_CAUSED && !verdicts[i].to ? verdicts[i].seconds : 0;
    if (held.failed || caused_s != plan.ranks - 1)
        mt_fail("rank 0 was not found to cause all waits");
    printf("%8u %8.2f s %9.1f MiB\n", plan.ranks, seconds, (double)bytes / (1 << 20));
    return 0;
}
