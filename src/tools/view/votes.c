#include "tools/view/votes.h"

#include "tools/cli/cli.h"

/* A row for each function and choice, and for each function one that sums them up. */
struct vote {
    const char *function;
    uint64_t module, is_sum;
    void *choice;
    uint64_t samples;
    void *winner;
    uint64_t winner_samples;
};

void mt_vote(struct mt_table *votes, const struct mt_place *voter, void *choice, uint64_t samples)
{
    if (!votes->row_size)
        *votes = (struct mt_table)MT_TABLE_OF(struct vote, samples, 0);
    struct vote *vote = mt_checked(mt_table_get(
        votes,
        &(struct vote){.function = voter->function, .module = voter->module, .choice = choice}));
    uint64_t so_far = vote->samples += samples;
    struct vote *sum = mt_checked(mt_table_get(
        votes, &(struct vote){.function = voter->function, .module = voter->module, .is_sum = 1}));
    sum->samples += samples;
    if (so_far > sum->winner_samples) {
        sum->winner = choice;
        sum->winner_samples = so_far;
    }
}

void *mt_votes_winner(const struct mt_table *votes, const struct mt_place *voter,
                      double least_share)
{
    struct vote key = {.function = voter->function, .module = voter->module, .is_sum = 1};
    const struct vote *sum = votes->count ? mt_table_find(votes, &key) : NULL;
    return sum && (double)sum->winner_samples >= least_share * (double)sum->samples ? sum->winner
                                                                                    : NULL;
}
