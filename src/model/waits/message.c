#include "model/waits/message.h"

size_t mt_wait_most_bytes(const struct mt_wait_plan *plan)
{
    /* 768 KiB. In a large job a home needs more, since it hears from every rank: one message for
     * the rank, one for its call, and one for each of its groups and late peers. */
    enum { USUAL_MESSAGES = 24 * 1024, MESSAGES_PER_RANK = 24 };
    return MT_MAX((size_t)USUAL_MESSAGES, (size_t)MESSAGES_PER_RANK * plan->ranks) *
           sizeof(struct mt_wait_message);
}

void mt_wait_post(const struct mt_wait_plan *plan, struct mt_buffer *held,
                  struct mt_wait_message message)
{
    held->failed |= held->size >= mt_wait_most_bytes(plan);
    if (!held->failed)
        mt_buffer_append(held, &message, sizeof message);
}

/* Homes lie evenly apart, so that the ranks between them carry equal loads. */
uint32_t mt_wait_home(const struct mt_wait_plan *plan, uint32_t index)
{
    return plan->instants >= plan->ranks
               ? index % plan->ranks
               : (uint32_t)((uint64_t)index * plan->ranks / plan->instants);
}

void mt_wait_route(const struct mt_wait_plan *plan, uint32_t rank, uint32_t hop,
                   struct mt_buffer *held, struct mt_buffer *leaving)
{
    size_t count, staying = 0;
    struct mt_wait_message *messages = mt_wait_messages(held, &count);
    for (size_t i = 0; i < count; i++) {
        uint32_t to = messages[i].to, distance = to >= rank ? to - rank : plan->ranks - (rank - to);
        if (distance & hop)
            mt_buffer_append(leaving, &messages[i], sizeof *messages);
        else
            messages[staying++] = messages[i];
    }
    held->size = staying * sizeof *messages;
    held->failed |= leaving->failed;
}
