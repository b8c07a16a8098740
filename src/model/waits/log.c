#include "model/waits/log.h"

#include "base/sort.h"

#include <string.h>

enum { MOST_HALVINGS = 31 };

void mt_wait_log_clear(struct mt_wait_log *log)
{
    memset(log, 0, offsetof(struct mt_wait_log, entries));
}

static void thin_calls(struct mt_wait_log *log)
{
    uint32_t kept = 0;
    for (uint32_t at = 0, length; at < log->front; at += length) {
        length = 1U + log->entries[at].call.need_count;
        if (!mt_wait_call_instants(&log->entries[at].call, mt_wait_log_stride(log)))
            continue;
        memmove(&log->entries[kept], &log->entries[at], length * sizeof *log->entries);
        kept += length;
    }
    log->front = kept;
    log->polls_from = 0;
}

static int by_subject_then_time(const void *left, const void *right)
{
    const struct mt_wait_taken *a = left, *b = right;
    if (a->step.kind != b->step.kind)
        return MT_COMPARE(a->step.kind, b->step.kind);
    return a->step.subject != b->step.subject ? MT_COMPARE(a->step.subject, b->step.subject)
                                              : MT_COMPARE(a->ns, b->ns);
}

/* Of the steps that now follow the same instant, only the first of each kind and subject stays. */
static void thin_steps(struct mt_wait_log *log)
{
    union mt_wait_entry *steps = mt_wait_log_steps(log);
    uint32_t kept = 0;
    mt_sort(steps, log->back, sizeof *steps, by_subject_then_time);
    for (uint32_t i = 0; i < log->back; i++) {
        struct mt_wait_taken taken = steps[i].taken;
        const struct mt_wait_taken *before = kept ? &steps[kept - 1].taken : NULL;
        taken.instant -= taken.instant % mt_wait_log_stride(log);
        if (!before || before->instant != taken.instant || before->step.kind != taken.step.kind ||
            before->step.subject != taken.step.subject)
            steps[kept++].taken = taken;
    }
    log->back = kept;
    memmove(mt_wait_log_steps(log), steps, kept * sizeof *steps);
}

/* False if dropping instants frees nothing, as when every step has a subject of its own. */
static bool make_room(struct mt_wait_log *log, uint32_t entries)
{
    while (log->front + log->back + entries > MT_WAIT_LOG_ENTRIES) {
        if (log->halvings == MOST_HALVINGS)
            return false;
        log->halvings++;
        thin_calls(log);
        thin_steps(log);
    }
    return true;
}

void mt_wait_log_call(struct mt_wait_log *log, const struct mt_wait_call *call,
                      const struct mt_step *needs)
{
    if (!make_room(log, 1U + call->need_count))
        return;
    log->entries[log->front++].call = *call;
    for (size_t i = 0; i < call->need_count; i++)
        log->entries[log->front++].need = needs[i];
}

void mt_wait_log_step(struct mt_wait_log *log, struct mt_wait_taken taken)
{
    if (taken.instant > log->counted_instant) {
        log->counted_instant = taken.instant;
        log->counted_steps = 0;
    }
    bool with_peer = taken.step.kind == MT_STEP_SEND || taken.step.kind == MT_STEP_RECEIVE;
    if ((with_peer && ++log->counted_steps > MT_MOST_STEPS_PER_INSTANT) || !make_room(log, 1))
        return;
    log->back++;
    mt_wait_log_steps(log)->taken = taken;
}

void mt_wait_log_end_polling(struct mt_wait_log *log, uint16_t thread, uint64_t end_ns,
                             const struct mt_step *sender)
{
    uint32_t first_open = log->front;
    for (uint32_t at = log->polls_from; at < log->front;
         at += 1U + log->entries[at].call.need_count) {
        struct mt_wait_call *call = &log->entries[at].call;
        if (call->end_ns != MT_STILL_POLLING)
            continue;
        if (call->thread != thread) {
            first_open = MT_MIN(first_open, at);
            continue;
        }
        call->end_ns = end_ns;
        for (uint32_t i = 1; sender && i <= call->need_count; i++) {
            struct mt_step *need = &log->entries[at + i].need;
            if (need->kind == MT_STEP_SEND && need->subject == MT_ANY_SENDER)
                *need = *sender;
        }
    }
    log->polls_from = first_open;
}

size_t mt_needs_add(struct mt_step *needs, size_t count, struct mt_step need)
{
    for (size_t i = 0; i < count; i++)
        if (needs[i].kind == need.kind && needs[i].subject == need.subject) {
            if (mt_ordinal_within(needs[i].ordinal, need.ordinal))
                needs[i] = need;
            return count;
        }
    if (need.kind != MT_STEP_NONE && count < MT_MOST_NEEDS)
        needs[count++] = need;
    return count;
}
