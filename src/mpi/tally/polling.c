#include "mpi/tally/polling.h"

#include "base/random.h"

#include <math.h>

enum {
    STREAK = 64,
    LONGEST_PERIOD_US = 2, /* of polls that are worth not timing */
    /* Anything longer is too rare to sample. A poll that finds something may copy a message. */
    STALL_US = 500,
    STALL_IF_FOUND_US = 20,
    MOST_DUE_US = 2 * STALL_US, /* so that a noisy phase cannot excuse the stalls of a later one */
    ELAPSED_PER_DOUBT = 100,
    LEAST_DOUBT_US = 20000, /* or one preemption would have all of a run's early polls timed */
    HIDDEN_PER_SEEN = 8,
};

struct mt_polling mt_polling_start(uint64_t now, uint64_t microsecond, uint64_t clock_cost)
{
    return (struct mt_polling){
        .random = now, .began = now, .microsecond = microsecond, .clock_cost = clock_cost};
}

static bool is_stall(const struct mt_polling *polling, uint64_t units, bool found)
{
    return units > (found ? STALL_IF_FOUND_US : STALL_US) * polling->microsecond;
}

static uint64_t run_length(const struct mt_polling *polling)
{
    return polling->granted - polling->left;
}

static void add_stall(struct mt_polling *polling, struct mt_stalls *stalls, uint64_t units)
{
    stalls->count++;
    stalls->units += units;
    polling->streak = 0;
}

/* Interrupts and the program's own uneven work make pauses in all runs. One in a run that found
 * something points to its last poll only if such runs have more than twice their share. */
static bool is_usual_pause(struct mt_polling *polling, uint64_t excess)
{
    double each = (double)polling->brief.units / (double)MT_MAX(polling->fruitless_polls, 1U);
    polling->pauses_due = MT_MIN(polling->pauses_due + 2 * each * (double)run_length(polling),
                                 (double)(MOST_DUE_US * polling->microsecond));
    if (!is_stall(polling, excess, true) || (double)excess > polling->pauses_due)
        return false;
    polling->pauses_due -= (double)excess;
    return true;
}

void mt_polling_interrupt(struct mt_polling *polling, uint64_t now, bool found)
{
    uint64_t taken = now - MT_MIN(now, polling->since), length = run_length(polling);
    uint64_t excess = taken - MT_MIN(taken, (length + 1) * polling->period);
    polling->fruitless_polls += found ? 0 : length;
    bool suspect = found && !is_usual_pause(polling, excess);
    bool stalled =
        polling->since && polling->streak == STREAK && is_stall(polling, excess, suspect);
    if (polling->traced)
        stalled = is_stall(polling, excess, true);
    else if (stalled)
        add_stall(polling, length ? &polling->hidden : &polling->seen, excess);
    else if (length && is_stall(polling, excess, true))
        polling->brief =
            (struct mt_stalls){polling->brief.count + 1, polling->brief.units + excess};
    if (length)
        polling->room += stalled ? taken - excess : taken;
    polling->since = polling->left = polling->granted = 0;
    polling->drawing = polling->traced = false;
}

static double inside_share(const struct mt_polling *polling)
{
    return polling->seen.units ? (double)polling->seen_inside / (double)polling->seen.units : 1;
}

/* Polls go untimed while hidden stalls are slight, or while enough were seen to lie between polls.
 */
static bool may_skip(const struct mt_polling *polling)
{
    uint64_t allowed = polling->allowed;
    return polling->streak == STREAK &&
           (polling->hidden.units <= allowed ||
            (polling->hidden.count < HIDDEN_PER_SEEN * polling->seen.count &&
             (double)polling->hidden.units * inside_share(polling) <= (double)allowed));
}

void mt_polling_timed(struct mt_polling *polling, struct mt_polls *polls, uint64_t start,
                      uint64_t end, bool found)
{
    uint64_t since = polling->since, length = run_length(polling), units = end - start;
    bool drawn = polling->drawing && !polling->left;
    mt_polling_interrupt(polling, start, false);
    if (is_stall(polling, units, found) && polling->streak == STREAK) {
        add_stall(polling, &polling->seen, units);
        polling->seen_inside += units;
    } else if (drawn && !is_stall(polling, units, found)) {
        polls->samples++;
        polls->units += (double)units;
        polls->squares += (double)units * (double)units;
    }
    if (found)
        return;
    if (since) {
        polling->period = length ? (end - since) / (length + 1) : end - since;
        bool quick = polling->period < LONGEST_PERIOD_US * polling->microsecond;
        polling->streak = quick ? MT_MIN(polling->streak + 1, (uint32_t)STREAK) : 0;
    }
    polling->since = end;
    polling->allowed =
        MT_MAX((end - polling->began) / ELAPSED_PER_DOUBT, LEAST_DOUBT_US * polling->microsecond);
    polling->drawing = may_skip(polling);
    /* Geometric gaps give every poll the same chance, wherever runs begin and end. */
    if (polling->drawing)
        polling->left = polling->granted =
            (uint32_t)(-MT_POLLS_PER_SAMPLE * log(1 - mt_random_unit(&polling->random)));
}

static double mean_units(const struct mt_polling *polling, const struct mt_polls *polls)
{
    return MT_MAX(polls->units / (double)polls->samples - (double)polling->clock_cost, 0);
}

bool mt_polling_is_rapid(const struct mt_polling *polling, uint64_t now)
{
    uint64_t usual_end = polling->since + (run_length(polling) + 1) * polling->period;
    return polling->since && polling->streak == STREAK &&
           !is_stall(polling, now - MT_MIN(now, usual_end), false);
}

uint64_t mt_polling_guess(const struct mt_polling *polling, const struct mt_polls *polls)
{
    double each = polls->samples ? mean_units(polling, polls) : 0;
    return (uint64_t)((double)run_length(polling) * MT_MIN(each, (double)polling->period));
}

void mt_poll_estimate_add(struct mt_poll_estimate *estimate, const struct mt_polling *polling,
                          const struct mt_polls *polls)
{
    if (!polls->untimed)
        return;
    double untimed = (double)polls->untimed, samples = (double)polls->samples;
    double deviations = MT_MAX(polls->squares - polls->units * polls->units / samples, 0);
    estimate->untimed += polls->untimed;
    estimate->units += untimed * mean_units(polling, polls);
    estimate->variance += untimed * untimed * deviations / (samples * (samples - 1));
}

double mt_polls_units(const struct mt_poll_estimate *estimate, const struct mt_polling *polling,
                      const struct mt_polls *polls)
{
    double scale = MT_MIN((double)polling->room / MT_MAX(estimate->units, 1), 1);
    return polls->untimed ? scale * (double)polls->untimed * mean_units(polling, polls) : 0;
}

double mt_poll_estimate_error(const struct mt_poll_estimate *estimate,
                              const struct mt_polling *polling)
{
    /* The clock also disturbs the poll that it times, by up to about its own cost. */
    double sampling =
        2 * sqrt(estimate->variance) + (double)estimate->untimed * (double)polling->clock_cost;
    /* What has not been seen in n tries has, at 95%, a chance of under 3 / n. */
    sampling += (double)polling->brief.units *
                MT_MIN(3.0 * MT_POLLS_PER_SAMPLE / (double)MT_MAX(polling->brief.count, 1U), 1);
    double inside = inside_share(polling) + 3 / (double)MT_MAX(polling->seen.count, 1U);
    /* Stalls within the allowance may be of a kind that was never timed. */
    double hidden = (double)polling->hidden.units;
    return MT_MIN(sampling, (double)polling->room) +
           MT_MIN(inside * hidden + (double)polling->allowed, hidden);
}
