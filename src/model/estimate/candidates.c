#include "model/estimate/candidates.h"

#include "model/tuning.h"

/* A sample of this size gives a share to within about a tenth. */
enum { FEWEST_COMPARED = 64 };

static bool is_candidate(const struct mt_window *window, uint32_t line)
{
    return (uint64_t)window->recency.when[line] <= window->position / 2;
}

static uint64_t count_candidates(const struct mt_window *window)
{
    const struct mt_recency *recency = &window->recency;
    return recency->count - mt_recency_since(recency, (mt_position)(window->position / 2));
}

static unsigned words_used(const struct mt_recent_line *line)
{
    unsigned used = 0;
    for (uint64_t bytes = line->used; bytes; bytes >>= 8)
        used += (bytes & 0xff) != 0;
    return used;
}

/* A watchpoint sees one word of a cache line. Where an instruction picks words at random, the line
 * comes back sooner than that word does, by the ratio of the words that the instruction uses in any
 * line to those that it uses at each visit. This holds only if nearly all of its lines (nine in
 * ten) show no more words than this one. Otherwise neighbours are used together, and it returns 1.
 */
static double parts_of(const struct mt_window *window, const struct mt_recent_line *line)
{
    const struct mt_recency *recency = &window->recency;
    const struct mt_origin *origin = mt_origin_at(&window->evidence->origins, line->user);
    unsigned used = words_used(line), lines = 0, alike = 0;
    if (mt_origin_pattern(origin) != MT_PATTERN_INDIRECT || !used || !mt_tuning.use_parts)
        return 1;
    for (uint32_t i = 1; i <= recency->count; i++)
        if (recency->lines[i].user == line->user) {
            lines++;
            alike += words_used(&recency->lines[i]) <= used;
        }
    return lines >= FEWEST_COMPARED && 10 * alike >= 9 * lines
               ? MT_MAX(1.0, (double)__builtin_popcount(origin->words) / used)
               : 1;
}

double mt_candidates_weight(const struct mt_window *window)
{
    return window->accesses * 2 * (double)(count_candidates(window) << window->sample.shift) /
           (double)window->position;
}

struct mt_candidate mt_candidate_draw(const struct mt_window *window, double weight,
                                      uint64_t random)
{
    const struct mt_recency *recency = &window->recency;
    uint32_t number = 0;
    for (uint64_t left = 1 + random % MT_MAX(count_candidates(window), 1U); left;)
        left -= is_candidate(window, ++number);
    const struct mt_recent_line *line = &recency->lines[number];
    uint64_t depth = mt_recency_since(recency, recency->when[number]);
    return (struct mt_candidate){.address = mt_entry_address(line->last),
                                 .origin = line->user,
                                 .group = window->group,
                                 .weight = weight,
                                 .age = (double)window->position + 1 - recency->when[number],
                                 .depth = (double)(depth << window->sample.shift),
                                 .parts = parts_of(window, line)};
}
