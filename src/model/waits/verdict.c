#include "model/waits/verdict.h"

#include "base/sort.h"

#define NOBODY UINT32_MAX

/* A rank may be several collectives behind a call that needs it. So many are looked at. */
enum { MOST_ORDINALS = 8 };

struct run {
    struct mt_wait_message *first, *end;
};

/* What is found out about one call. */
struct finding {
    uint64_t arrival_ns; /* of the rank that it waited for */
    uint32_t awaited;    /* that rank, or NOBODY */
    uint32_t cause;      /* the rank at the end of the chain, or NOBODY while that is not known */
    uint8_t evidence;
    bool visited;
};

struct snapshot {
    struct run runs[MT_WAIT_QUESTION]; /* by type */
    struct finding *findings;          /* for each of the calls */
};

static int in_judging_order(const void *left, const void *right)
{
    const struct mt_wait_message *a = left, *b = right;
    if (a->index != b->index || a->type != b->type)
        return a->index != b->index ? MT_COMPARE(a->index, b->index) : a->type - b->type;
    if (a->type != MT_WAIT_ARRIVAL)
        return a->rank != b->rank ? MT_COMPARE(a->rank, b->rank) : a->thread - b->thread;
    if (a->kind != b->kind || a->subject != b->subject)
        return a->kind != b->kind ? a->kind - b->kind : MT_COMPARE(a->subject, b->subject);
    return a->ordinal != b->ordinal ? MT_COMPARE(a->ordinal, b->ordinal) : MT_COMPARE(a->ns, b->ns);
}

/* The last message of the run that does not sort after `key`, or NULL. */
static struct mt_wait_message *last_up_to(struct run run, const struct mt_wait_message *key)
{
    struct mt_wait_message *low = run.first, *high = run.end;
    while (low < high) {
        struct mt_wait_message *middle = low + (high - low) / 2;
        if (in_judging_order(middle, key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low == run.first ? NULL : low - 1;
}

/* NULL if that thread was not in a call. */
static struct finding *finding_of(const struct snapshot *snapshot, uint32_t rank, uint16_t thread)
{
    struct run calls = snapshot->runs[MT_WAIT_CALL];
    if (calls.first == calls.end)
        return NULL;
    struct mt_wait_message key = {
        .index = calls.first->index, .type = MT_WAIT_CALL, .rank = rank, .thread = thread};
    const struct mt_wait_message *call = last_up_to(calls, &key);
    return call && call->rank == rank && call->thread == thread
               ? &snapshot->findings[call - calls.first]
               : NULL;
}

/* Of the ranks that a call needed, the one that arrived last let it go on. */
static void suspect(struct finding *finding, uint32_t rank, uint64_t arrival_ns, uint8_t evidence)
{
    bool strong = evidence != MT_PEER_OUTSIDE, had_strong = finding->evidence != MT_PEER_OUTSIDE;
    if (finding->awaited == NOBODY ||
        (strong == had_strong ? arrival_ns > finding->arrival_ns : strong))
        *finding = (struct finding){arrival_ns, rank, NOBODY, evidence, false};
}

static void suspect_group(const struct snapshot *snapshot, const struct mt_wait_message *need,
                          struct finding *finding)
{
    struct mt_wait_message key = *need;
    key.type = MT_WAIT_ARRIVAL;
    for (int i = 0; i < MOST_ORDINALS; i++) {
        const struct mt_wait_message *arrival = last_up_to(snapshot->runs[MT_WAIT_ARRIVAL], &key);
        if (arrival && arrival->rank == need->rank) /* its own next step */
            arrival = arrival > snapshot->runs[MT_WAIT_ARRIVAL].first ? arrival - 1 : NULL;
        if (!arrival || arrival->kind != need->kind || arrival->subject != need->subject)
            return;
        if (arrival->ordinal < key.ordinal) {
            key.ordinal = arrival->ordinal;
            continue;
        }
        suspect(finding, arrival->rank, arrival->ns, MT_PEER_LATE);
        if (!key.ordinal--)
            return;
    }
}

static void find_awaited(const struct snapshot *snapshot)
{
    for (const struct mt_wait_message *message = snapshot->runs[MT_WAIT_GROUP_NEED].first;
         message < snapshot->runs[MT_WAIT_ANSWER].end; message++) {
        struct finding *finding = finding_of(snapshot, message->rank, message->thread);
        if (finding && message->type == MT_WAIT_GROUP_NEED)
            suspect_group(snapshot, message, finding);
        else if (finding)
            suspect(finding, message->subject, message->ns, (uint8_t)message->ordinal);
    }
}

/* The call in which the awaited rank is itself waiting, or NULL. */
static struct finding *next_in_chain(const struct snapshot *snapshot, const struct finding *finding)
{
    struct finding *next = finding_of(snapshot, finding->awaited, 0);
    return next && next->awaited != NOBODY ? next : NULL;
}

/* Each call is passed twice at most, however long the chains are. A chain that closes on itself,
 * which clocks that differ can bring about, ends at the rank that closes it. */
static void follow_chain(const struct snapshot *snapshot, struct finding *start)
{
    struct finding *last = start, *next;
    last->visited = true;
    while ((next = next_in_chain(snapshot, last)) && !next->visited) {
        last = next;
        last->visited = true;
    }
    uint32_t cause = next && next->cause != NOBODY ? next->cause : last->awaited;
    for (struct finding *link = start; link && link->cause == NOBODY;
         link = next_in_chain(snapshot, link))
        link->cause = cause;
}

static void judge_calls(const struct snapshot *snapshot, struct mt_buffer *blame)
{
    struct run calls = snapshot->runs[MT_WAIT_CALL];
    for (struct mt_wait_message *call = calls.first; call < calls.end; call++) {
        struct finding *finding = &snapshot->findings[call - calls.first];
        if (finding->awaited != NOBODY && !finding->visited)
            follow_chain(snapshot, finding);
    }
    for (struct mt_wait_message *call = calls.first; call < calls.end; call++) {
        const struct finding *finding = &snapshot->findings[call - calls.first];
        /* A peer that is busy with one of this rank's earlier messages is transferring with it. */
        bool waited = finding->awaited != NOBODY &&
                      (finding->evidence != MT_PEER_ENGAGED || next_in_chain(snapshot, finding));
        call->to = call->rank;
        call->kind = !waited                                   ? MT_WAIT_TRANSFERRED
                     : finding_of(snapshot, finding->cause, 0) ? MT_WAIT_BEHIND_TRANSFER
                                                               : MT_WAIT_BEHIND_WORK;
        struct mt_wait_message caused = {.to = finding->cause,
                                         .rank = finding->cause,
                                         .index = call->index,
                                         .type = MT_WAIT_CAUSED,
                                         .seconds = call->seconds};
        if (waited)
            mt_buffer_append(blame, &caused, sizeof caused);
    }
    /* Only now, since the calls are looked up by their type until here. */
    for (struct mt_wait_message *call = calls.first; call < calls.end; call++)
        call->type = call->kind;
}

/* The rank that goes longest without a pause is the one that nothing holds up. */
static void name_critical(struct run ranks, struct mt_buffer *blame)
{
    const struct mt_wait_message *latest = ranks.first;
    for (const struct mt_wait_message *rank = ranks.first; rank < ranks.end; rank++)
        latest = rank->ns > latest->ns ? rank : latest;
    if (latest == ranks.end)
        return;
    struct mt_wait_message critical = {
        .to = latest->rank, .rank = latest->rank, .index = latest->index, .type = MT_WAIT_CRITICAL};
    mt_buffer_append(blame, &critical, sizeof critical);
}

/* Turns the instant's calls into their verdicts, and adds its other verdicts to `blame`. Returns
 * where the next instant's messages begin. */
static struct mt_wait_message *judge_instant(struct run rest, struct mt_buffer *scratch,
                                             struct mt_buffer *blame)
{
    struct snapshot snapshot;
    uint32_t index = rest.first->index;
    for (size_t type = 0; type < MT_LENGTH(snapshot.runs); type++) {
        snapshot.runs[type].first = rest.first;
        while (rest.first < rest.end && rest.first->index == index && rest.first->type == type)
            rest.first++;
        snapshot.runs[type].end = rest.first;
    }
    size_t calls = (size_t)(snapshot.runs[MT_WAIT_CALL].end - snapshot.runs[MT_WAIT_CALL].first);
    scratch->size = 0;
    snapshot.findings = mt_buffer_extend(scratch, calls * sizeof *snapshot.findings);
    if (!snapshot.findings)
        return rest.end;
    for (size_t i = 0; i < calls; i++)
        snapshot.findings[i] = (struct finding){.awaited = NOBODY, .cause = NOBODY};
    find_awaited(&snapshot);
    judge_calls(&snapshot, blame);
    name_critical(snapshot.runs[MT_WAIT_RANK], blame);
    return rest.first;
}

/* A rank hears once about each instant, however many it kept waiting. */
static void post_blame(const struct mt_wait_plan *plan, struct mt_buffer *blame,
                       struct mt_buffer *held)
{
    size_t count;
    struct mt_wait_message *messages = mt_wait_messages(blame, &count);
    mt_sort(messages, count, sizeof *messages, in_judging_order);
    for (size_t i = 0; i < count; i++)
        if (i + 1 < count && in_judging_order(&messages[i], &messages[i + 1]) == 0)
            messages[i + 1].seconds += messages[i].seconds;
        else
            mt_wait_post(plan, held, messages[i]);
}

void mt_wait_judge(const struct mt_wait_plan *plan, struct mt_buffer *held)
{
    struct mt_buffer scratch = {0}, blame = {0};
    size_t count, kept = 0;
    struct mt_wait_message *messages = mt_wait_messages(held, &count);
    if (!count || held->failed)
        return;
    mt_sort(messages, count, sizeof *messages, in_judging_order);
    for (struct run rest = {messages, messages + count}; rest.first < rest.end;)
        rest.first = judge_instant(rest, &scratch, &blame);
    for (size_t i = 0; i < count; i++)
        if (messages[i].type >= MT_WAIT_TRANSFERRED)
            messages[kept++] = messages[i];
    held->size = kept * sizeof *messages;
    post_blame(plan, &blame, held);
    held->failed |= scratch.failed || blame.failed;
    mt_buffer_free(&scratch);
    mt_buffer_free(&blame);
}
