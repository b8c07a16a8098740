#include "model/sharing/probed_line.h"

#include "base/random.h"

enum { WORD_BYTES = 8 };

struct mt_probed_line mt_probed_line_choose(const struct mt_visit *visit, uint64_t *random)
{
    struct mt_probed_line line = {.own = visit->address / WORD_BYTES % MT_LINE_WORDS};
    unsigned candidates[MT_LINE_WORDS], count = 0;
    for (unsigned word = 0; word < MT_LINE_WORDS; word++)
        if (!(uint8_t)(visit->touched >> word * WORD_BYTES)) {
            line.untouched |= (uint8_t)(1U << word);
            candidates[count++] = word;
        }
    line.other = count ? candidates[mt_random(random) % count]
                       : (line.own + MT_LINE_WORDS / 2) % MT_LINE_WORDS;
    return line;
}

double mt_probed_line_weight(const struct mt_probed_line *line,
                             const uint64_t before[MT_LINE_WORDS],
                             const uint64_t after[MT_LINE_WORDS])
{
    unsigned changed = 0;
    for (unsigned word = 0; word < MT_LINE_WORDS; word++)
        changed |= (unsigned)(before[word] != after[word]) << word;
    changed &= line->untouched;
    if (!(changed >> line->other & 1))
        return 1;
    return (double)__builtin_popcount(line->untouched) / __builtin_popcount(changed);
}
