/* The study of waits, on simulated jobs whose true waits and causes are known. The ranks' logs are
 * filled as the wrappers would fill them, and messages take their real routes. */
#include "base/pages.h"
#include "base/random.h"
#include "model/waits/verdict.h"
#include "model/waits/witness.h"
#include "unit.h"

enum { MOST_RANKS = 37, PERIOD_NS = 1000, MOST_INSTANTS = MT_MOST_STUDIED_INSTANTS };

static struct rank {
    struct mt_witness witness;
    struct mt_buffer held;
    uint64_t now;
    int64_t stamps[MT_STEP_PAUSE + 1][MOST_RANKS];
    /* By instant: the truth, and the verdicts. */
    bool waits[MOST_INSTANTS], in_call[MOST_INSTANTS];
    int awaited[MOST_INSTANTS];
    uint8_t verdict[MOST_INSTANTS];
    double caused_s[MOST_INSTANTS];
    bool critical[MOST_INSTANTS];
} * ranks;
static struct mt_wait_plan plan;

/* Calls begin and end on even nanoseconds, so no instant falls on an edge. */
static uint64_t time_of(uint64_t instant)
{
    return instant * PERIOD_NS + 1;
}

static uint32_t instants_before(uint64_t ns)
{
    return (uint32_t)((ns + PERIOD_NS - 2) / PERIOD_NS);
}

static void start_job(uint32_t size)
{
    static const double ONE_SECOND = 1;
    plan = (struct mt_wait_plan){.ranks = size, .stride = 1, .time_of = time_of};
    ranks = mt_pages_get(MOST_RANKS * sizeof *ranks);
    for (uint32_t r = 0; r < size; r++) {
        ranks[r].witness = (struct mt_witness){
            .rank = r, .log = mt_pages_get(sizeof(struct mt_wait_log)), .seconds = &ONE_SECOND};
        ranks[r].now = 2;
    }
}

static void end_job(void)
{
    for (uint32_t r = 0; r < plan.ranks; r++) {
        mt_pages_put(ranks[r].witness.log, sizeof(struct mt_wait_log));
        mt_buffer_free(&ranks[r].held);
    }
    mt_pages_put(ranks, MOST_RANKS * sizeof *ranks);
}

static void take(struct rank *rank, enum mt_step_kind kind, uint32_t subject, uint32_t ordinal)
{
    int64_t stamp = instants_before(rank->now);
    if (rank->stamps[kind][subject] != stamp)
        mt_wait_log_step(
            rank->witness.log,
            (struct mt_wait_taken){rank->now, (uint32_t)stamp - 1, {kind, subject, ordinal}});
    rank->stamps[kind][subject] = stamp;
}

/* A call that needs a step which `awaited` takes at `arrival`, and then transfers. */
static void call(struct rank *rank, struct mt_step need, int awaited, uint64_t arrival,
                 uint64_t transfer_ns)
{
    uint64_t end = MT_MAX(rank->now, arrival) + transfer_ns;
    uint32_t first = instants_before(rank->now), after = instants_before(end);
    take(rank, MT_STEP_PROGRESS, 0, 0);
    if (arrival > rank->now)
        take(rank, MT_STEP_PAUSE, 0, 0);
    if (after > first)
        mt_wait_log_call(rank->witness.log,
                         &(struct mt_wait_call){
                             .end_ns = end, .first = first, .last = after - 1, .need_count = 1},
                         &need);
    for (uint32_t i = first; i < after && i < MOST_INSTANTS; i++) {
        rank->in_call[i] = true;
        rank->waits[i] = time_of(i) < arrival;
        rank->awaited[i] = awaited;
    }
    rank->now = end;
}

/* A collective of every `step`-th rank from `first` on. */
static void collective(uint32_t first, uint32_t step, uint32_t group, uint32_t ordinal,
                       uint64_t transfer_ns)
{
    uint32_t last = first;
    for (uint32_t r = first; r < plan.ranks; r += step)
        if (ranks[r].now >= ranks[last].now)
            last = r;
    uint64_t arrival = ranks[last].now += 2; /* so that one rank is the last */
    for (uint32_t r = first; r < plan.ranks; r += step) {
        take(&ranks[r], MT_STEP_JOIN, group, ordinal);
        call(&ranks[r], (struct mt_step){MT_STEP_JOIN, group, ordinal}, (int)last, arrival,
             transfer_ns);
    }
}

/* A short message, for which the sender does not wait. */
static void message(uint32_t from, uint32_t to, uint32_t ordinal)
{
    take(&ranks[from], MT_STEP_SEND, to, ordinal);
    take(&ranks[to], MT_STEP_RECEIVE, from, ordinal);
    call(&ranks[to], (struct mt_step){MT_STEP_SEND, from, ordinal}, (int)from, ranks[from].now, 0);
}

static void deliver(void)
{
    for (uint32_t hop = 1; hop < plan.ranks; hop *= 2) {
        struct mt_buffer leaving[MOST_RANKS] = {0};
        for (uint32_t r = 0; r < plan.ranks; r++)
            mt_wait_route(&plan, r, hop, &ranks[r].held, &leaving[r]);
        for (uint32_t r = 0; r < plan.ranks; r++) {
            mt_buffer_append(&ranks[(r + hop) % plan.ranks].held, leaving[r].bytes,
                             leaving[r].size);
            mt_buffer_free(&leaving[r]);
        }
    }
}

static void read_verdicts(struct rank *rank)
{
    size_t count;
    const struct mt_wait_message *verdict = mt_wait_messages(&rank->held, &count);
    assert_false(rank->held.failed);
    for (; count--; verdict++) {
        assert_int_equal(verdict->to, rank->witness.rank);
        if (verdict->type == MT_WAIT_CAUSED)
            rank->caused_s[verdict->index] += verdict->seconds;
        else if (verdict->type == MT_WAIT_CRITICAL)
            rank->critical[verdict->index] = true;
        else
            rank->verdict[verdict->index] = verdict->type;
    }
}

static void study(void)
{
    uint64_t end = 0;
    for (uint32_t r = 0; r < plan.ranks; r++) {
        end = MT_MAX(end, ranks[r].now);
        ranks[r].witness.end_ns = ranks[r].now;
        plan.stride = MT_MAX(plan.stride, mt_wait_log_stride(ranks[r].witness.log));
    }
    plan.instants = MT_MIN(instants_before(end), (uint32_t)MOST_INSTANTS) / plan.stride;
    for (uint32_t r = 0; r < plan.ranks; r++)
        mt_witness_tell(&ranks[r].witness, &plan, &ranks[r].held);
    deliver();
    for (uint32_t r = 0; r < plan.ranks; r++)
        mt_witness_answer(&ranks[r].witness, &plan, &ranks[r].held);
    deliver();
    for (uint32_t r = 0; r < plan.ranks; r++)
        mt_wait_judge(&plan, &ranks[r].held);
    deliver();
    for (uint32_t r = 0; r < plan.ranks; r++)
        read_verdicts(&ranks[r]);
}

/* Every call is judged rightly, and the blame of an instant sums to its waits. With `exact_causes`,
 * each wait is also charged to the true end of its chain. Returns the number of waits. */
static unsigned check_verdicts(bool exact_causes)
{
    unsigned all_waits = 0;
    for (uint32_t index = 0; index < plan.instants; index++) {
        uint32_t i = index * plan.stride;
        double owed_s[MOST_RANKS] = {0}, caused_s = 0;
        unsigned waits = 0;
        for (const struct rank *rank = ranks; rank < ranks + plan.ranks; rank++) {
            assert_int_equal(rank->verdict[index] != 0, rank->in_call[i]);
            assert_int_equal(rank->verdict[index] > MT_WAIT_TRANSFERRED, rank->waits[i]);
            const struct rank *cause = rank;
            while (cause->waits[i])
                cause = &ranks[cause->awaited[i]];
            owed_s[cause - ranks] += rank->waits[i];
            waits += rank->waits[i];
            caused_s += rank->caused_s[index];
        }
        assert_near(caused_s, waits, 0);
        for (uint32_t r = 0; exact_causes && r < plan.ranks; r++)
            assert_near(ranks[r].caused_s[index], owed_s[r], 0);
        all_waits += waits;
    }
    return all_waits;
}

static void work(uint64_t *random, uint64_t most_ns)
{
    for (uint32_t r = 0; r < plan.ranks; r++)
        ranks[r].now += 2 + 2 * (mt_random(random) % (most_ns / 2));
}

TEST(a_collective_waits_for_its_last_rank_however_short_the_steps)
{
    for (uint64_t seed = 0, random = 1; seed < 12; seed++) {
        uint64_t step_ns = UINT64_C(200) << seed % 6;
        start_job(2 + (uint32_t)(mt_random(&random) % (MOST_RANKS - 1)));
        for (uint32_t n = 1; ranks[0].now < 150 * PERIOD_NS; n++) {
            work(&random, step_ns);
            collective(0, 1, 1, n, step_ns / 10 * 2);
        }
        study();
        assert_true(check_verdicts(true) > 10);
        end_job();
    }
}

TEST(groups_that_overlap_are_kept_apart)
{
    for (uint64_t seed = 0, random = 2; seed < 10; seed++) {
        start_job(4 + (uint32_t)(mt_random(&random) % 20));
        for (uint32_t n = 1; ranks[0].now < 150 * PERIOD_NS; n++) {
            work(&random, 3000);
            collective(0, 2, 2, n, 100);
            collective(1, 2, 3, n, 100);
            work(&random, 500);
            collective(0, 1, 1, n, 100);
        }
        study();
        assert_true(check_verdicts(true) > 10);
        end_job();
    }
}

TEST(a_wait_is_charged_to_the_end_of_its_chain)
{
    for (uint64_t seed = 0, random = 3; seed < 10; seed++) {
        start_job(3 + (uint32_t)(mt_random(&random) % (MOST_RANKS - 2)));
        for (uint32_t n = 1; ranks[0].now < 100 * PERIOD_NS; n++) {
            ranks[0].now += 2000;
            for (uint32_t r = 1; r < plan.ranks; r++) {
                message(r - 1, r, n);
                ranks[r].now += 2 + 2 * (mt_random(&random) % 300);
            }
        }
        study();
        assert_true(check_verdicts(true) > 10);
        end_job();
    }
}

TEST(ordinals_may_wrap_around_between_peers)
{
    start_job(2);
    for (uint32_t n = UINT32_MAX - 20; n != 20; n++) {
        ranks[0].now += 2500;
        message(0, 1, n);
    }
    study();
    assert_true(check_verdicts(true) > 50);
    end_job();
}

TEST(the_critical_rank_is_the_one_that_will_be_late_even_before_anybody_waits)
{
    enum { STEP_NS = 40 * PERIOD_NS };
    start_job(4);
    for (uint32_t n = 0; n < 4; n++) {
        for (uint32_t r = 0; r < 4; r++)
            ranks[r].now = n * STEP_NS + (r == n ? STEP_NS - 2 : STEP_NS / 2);
        collective(0, 1, 1, n + 1, 0);
    }
    study();
    for (uint32_t index = 1; index < plan.instants; index++)
        if (time_of(index) % STEP_NS < STEP_NS - MT_SHORTEST_PAUSE_NS)
            assert_true(ranks[time_of(index) / STEP_NS].critical[index]);
    end_job();
}

TEST(a_full_log_drops_instants_and_is_still_right_about_the_others)
{
    uint64_t random = 4;
    start_job(3);
    for (uint32_t n = 1; ranks[0].now < 60000 * PERIOD_NS; n++) {
        work(&random, 1500);
        collective(0, 1, 1, n, 100);
    }
    study();
    assert_true(plan.stride > 2);
    assert_true(check_verdicts(true) > 50);
    end_job();
}

TEST(a_chain_that_closes_on_itself_ends)
{
    start_job(2);
    for (uint32_t r = 0; r < 2; r++) {
        call(&ranks[r], (struct mt_step){MT_STEP_SEND, !r, 1}, !r, 10 * PERIOD_NS, 0);
        take(&ranks[r], MT_STEP_SEND, !r, 1);
    }
    plan.tolerance_ns = PERIOD_NS;
    study();
    assert_near(ranks[0].caused_s[5] + ranks[1].caused_s[5], 2, 0);
    end_job();
}

TEST(a_poll_learns_its_end_and_its_sender_later)
{
    struct mt_wait_log *log = mt_pages_get(sizeof *log);
    const struct mt_step anybody = {MT_STEP_SEND, MT_ANY_SENDER, 0}, sender = {MT_STEP_SEND, 7, 3};
    for (uint16_t thread = 0; thread < 2; thread++)
        mt_wait_log_call(
            log,
            &(struct mt_wait_call){.end_ns = MT_STILL_POLLING, .thread = thread, .need_count = 1},
            &anybody);
    mt_wait_log_end_polling(log, 1, 50, &sender);
    assert_true(log->entries[0].call.end_ns == MT_STILL_POLLING);
    assert_int_equal(log->entries[2].call.end_ns, 50);
    assert_memory_equal(&log->entries[3].need, &sender, sizeof sender);
    mt_wait_log_end_polling(log, 0, 60, NULL);
    assert_int_equal(log->entries[0].call.end_ns, 60);
    assert_memory_equal(&log->entries[1].need, &anybody, sizeof anybody);
    mt_pages_put(log, sizeof *log);
}

TEST(a_rank_refuses_more_messages_than_its_limit)
{
    struct mt_buffer held = {0};
    struct mt_wait_plan small = {.ranks = 1000};
    while (!held.failed)
        mt_wait_post(&small, &held, (struct mt_wait_message){0});
    assert_true(held.size <= 1 << 20);
    /* The log, the messages held and those leaving, with the growth of their buffers. */
    assert_true(sizeof(struct mt_wait_log) + 2 * held.capacity < 3.5 * (1 << 20));
    mt_buffer_free(&held);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_collective_waits_for_its_last_rank_however_short_the_steps),
        cmocka_unit_test(groups_that_overlap_are_kept_apart),
        cmocka_unit_test(a_wait_is_charged_to_the_end_of_its_chain),
        cmocka_unit_test(ordinals_may_wrap_around_between_peers),
        cmocka_unit_test(the_critical_rank_is_the_one_that_will_be_late_even_before_anybody_waits),
        cmocka_unit_test(a_full_log_drops_instants_and_is_still_right_about_the_others),
        cmocka_unit_test(a_chain_that_closes_on_itself_ends),
        cmocka_unit_test(a_poll_learns_its_end_and_its_sender_later),
        cmocka_unit_test(a_rank_refuses_more_messages_than_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
