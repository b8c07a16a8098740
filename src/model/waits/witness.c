#include "model/waits/witness.h"

#include "base/sort.h"

#include <string.h>

enum {
    /* A rank names its next step in so many groups, among so many of its next steps in any.
     * Programs alternate between a few communicators, such as the rows and the columns of a grid.
     */
    MOST_GROUPS = 8,
    MOST_GROUP_STEPS = 64,
};

/* Steps with a peer are looked up by kind and subject, and those of groups by time alone. */
static uint64_t section_of(const struct mt_step *step)
{
    if (mt_step_concerns_group(step->kind))
        return (uint64_t)MT_STEP_JOIN << 32;
    return (uint64_t)step->kind << 32 | step->subject;
}

static int by_section_then_time(const void *left, const void *right)
{
    const struct mt_wait_taken *a = left, *b = right;
    int order = MT_COMPARE(section_of(&a->step), section_of(&b->step));
    return order ? order : MT_COMPARE(a->ns, b->ns);
}

/* The step that is `skipped` places past the first one like `step` after `ns`; or NULL. */
static const struct mt_wait_taken *step_after(struct mt_wait_log *log, struct mt_step step,
                                              uint64_t ns, size_t skipped)
{
    const union mt_wait_entry *steps = mt_wait_log_steps(log);
    struct mt_wait_taken wanted = {.ns = ns, .step = step};
    size_t low = 0, high = log->back;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (by_section_then_time(&steps[middle].taken, &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    low += skipped;
    return low < log->back && section_of(&steps[low].taken.step) == section_of(&step)
               ? &steps[low].taken
               : NULL;
}

static uint64_t time_at(const struct mt_wait_plan *plan, uint32_t index)
{
    return plan->time_of((uint64_t)index * plan->stride);
}

static struct mt_wait_message about(struct mt_wait_message message, enum mt_wait_message_type type,
                                    struct mt_step step, uint64_t ns)
{
    message.type = (uint8_t)type;
    message.kind = (uint8_t)step.kind;
    message.subject = step.subject;
    message.ordinal = step.ordinal;
    message.ns = ns;
    return message;
}

static void tell_call(const struct mt_witness *witness, const struct mt_wait_plan *plan,
                      const union mt_wait_entry *entry, uint32_t index, struct mt_buffer *held)
{
    const struct mt_wait_call *call = &entry->call;
    struct mt_wait_message message = {.to = mt_wait_home(plan, index),
                                      .rank = witness->rank,
                                      .index = index,
                                      .type = MT_WAIT_CALL,
                                      .thread = call->thread,
                                      .site = call->site,
                                      .seconds = witness->seconds[call->site]};
    uint64_t deadline = MT_MIN(call->end_ns, witness->end_ns) + plan->tolerance_ns;
    mt_wait_post(plan, held, message);
    for (size_t i = 1; i <= call->need_count; i++) {
        struct mt_step need = entry[i].need;
        if (mt_step_concerns_group(need.kind)) {
            mt_wait_post(plan, held, about(message, MT_WAIT_GROUP_NEED, need, deadline));
        } else if (need.subject < plan->ranks && need.subject != witness->rank) {
            struct mt_wait_message question = about(message, MT_WAIT_QUESTION, need, deadline);
            question.to = need.subject;
            mt_wait_post(plan, held, question);
        }
    }
}

static void tell_arrivals(const struct mt_witness *witness, const struct mt_wait_plan *plan,
                          struct mt_wait_message message, uint64_t now, struct mt_buffer *held)
{
    struct mt_step told[MOST_GROUPS];
    for (size_t i = 0, count = 0; i < MOST_GROUP_STEPS && count < MOST_GROUPS; i++) {
        const struct mt_wait_taken *taken =
            step_after(witness->log, (struct mt_step){.kind = MT_STEP_JOIN}, now, i);
        if (!taken)
            return;
        size_t known = 0;
        while (known < count &&
               (told[known].kind != taken->step.kind || told[known].subject != taken->step.subject))
            known++;
        if (known < count)
            continue;
        told[count++] = taken->step;
        mt_wait_post(plan, held, about(message, MT_WAIT_ARRIVAL, taken->step, taken->ns));
    }
}

static const union mt_wait_entry *call_at(const struct mt_witness *witness, uint32_t index)
{
    return witness->calls[index] ? &witness->log->entries[witness->calls[index] - 1] : NULL;
}

/* When the main thread next stops in MPI for a while. If it is there now, that is now. */
static uint64_t next_pause(const struct mt_witness *witness, uint32_t index, uint64_t now)
{
    const union mt_wait_entry *entry = call_at(witness, index);
    if (entry && entry->call.thread == 0 && entry->call.end_ns > now + MT_SHORTEST_PAUSE_NS)
        return now;
    const struct mt_wait_taken *pause =
        step_after(witness->log, (struct mt_step){.kind = MT_STEP_PAUSE}, now, 0);
    return pause ? pause->ns : witness->end_ns;
}

void mt_witness_tell(struct mt_witness *witness, const struct mt_wait_plan *plan,
                     struct mt_buffer *held)
{
    struct mt_wait_log *log = witness->log;
    mt_sort(mt_wait_log_steps(log), log->back, sizeof *log->entries, by_section_then_time);
    memset(witness->calls, 0, sizeof witness->calls);
    MT_EACH_WAIT_CALL(entry, log)
    {
        uint32_t end = entry->call.last / plan->stride + 1;
        for (uint32_t index = end - mt_wait_call_instants(&entry->call, plan->stride);
             index < MT_MIN(end, plan->instants) && !held->failed; index++) {
            if (!witness->calls[index] || entry->call.thread == 0)
                witness->calls[index] = (uint32_t)(entry - log->entries) + 1;
            tell_call(witness, plan, entry, index, held);
        }
    }
    for (uint32_t index = 0; index < plan->instants; index++) {
        uint64_t now = time_at(plan, index);
        if (now < witness->begin_ns || now >= witness->end_ns)
            continue;
        struct mt_wait_message message = {.to = mt_wait_home(plan, index),
                                          .rank = witness->rank,
                                          .index = index,
                                          .type = MT_WAIT_RANK,
                                          .ns = next_pause(witness, index, now)};
        mt_wait_post(plan, held, message);
        tell_arrivals(witness, plan, message, now, held);
    }
}

/* Whether the call is on the other side of a message that the asker sends or receives. */
static bool is_engaged(const union mt_wait_entry *entry, const struct mt_wait_message *question)
{
    unsigned opposite = question->kind == MT_STEP_SEND ? MT_STEP_RECEIVE : MT_STEP_SEND;
    for (size_t i = 1; entry && i <= entry->call.need_count; i++)
        if (entry[i].need.kind == opposite && entry[i].need.subject == question->rank)
            return true;
    return false;
}

/* Turns the question into its answer. False if this rank did not keep the asker waiting. */
static bool answer(const struct mt_witness *witness, const struct mt_wait_plan *plan,
                   struct mt_wait_message *message)
{
    uint64_t now = time_at(plan, message->index), deadline = message->ns;
    if (now < witness->begin_ns)
        return false;
    const union mt_wait_entry *call = call_at(witness, message->index);
    const struct mt_wait_taken *taken =
        message->kind == MT_STEP_PROGRESS
            ? NULL
            : step_after(witness->log, (struct mt_step){message->kind, message->rank, 0}, now, 0);
    enum mt_wait_evidence evidence = is_engaged(call, message) ? MT_PEER_ENGAGED : MT_PEER_LATE;
    if (!taken || taken->ns > deadline ||
        !mt_ordinal_within(taken->step.ordinal, message->ordinal)) {
        /* A large message moves only while both ranks are in MPI, even if both have begun it. A
         * rank that polls is in MPI often enough. */
        taken = step_after(witness->log, (struct mt_step){.kind = MT_STEP_PROGRESS}, now, 0);
        if (call || !taken || taken->ns > deadline || taken->step.ordinal == MT_PROGRESS_BY_POLL)
            return false;
        evidence = MT_PEER_OUTSIDE;
    }
    *message = about(*message, MT_WAIT_ANSWER,
                     (struct mt_step){message->kind, witness->rank, evidence}, taken->ns);
    message->to = mt_wait_home(plan, message->index);
    return true;
}

void mt_witness_answer(const struct mt_witness *witness, const struct mt_wait_plan *plan,
                       struct mt_buffer *held)
{
    size_t count, kept = 0;
    struct mt_wait_message *messages = mt_wait_messages(held, &count);
    for (size_t i = 0; i < count; i++)
        if (messages[i].type != MT_WAIT_QUESTION || answer(witness, plan, &messages[i]))
            messages[kept++] = messages[i];
    held->size = kept * sizeof *messages;
}
