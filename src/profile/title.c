#include "profile/title.h"

#include "base/format.h"

enum { MOST_SHOWN = 4 };

/* The row after `previous`, or the first if that is NULL. */
static const struct mt_program_row *next_program(const struct mt_profile *profile,
                                                 const struct mt_program_row *previous)
{
    const struct mt_program_row *next = NULL;
    MT_EACH_ROW(row, profile, program)
        if ((!previous || row->first_rank > previous->first_rank) &&
            (!next || row->first_rank < next->first_rank))
            next = row;
    return next;
}

static uint64_t ranks_running(const struct mt_profile *profile, mt_text executable)
{
    uint64_t ranks = 0;
    MT_EACH_ROW(row, profile, program)
        ranks += row->executable == executable ? row->ranks : 0;
    return ranks;
}

/* The row with the lowest rank among those whose executable is not yet in `shown`. */
static const struct mt_program_row *next_executable(const struct mt_profile *profile,
                                                    const mt_text *shown, size_t count)
{
    const struct mt_program_row *next = NULL;
    MT_EACH_ROW(row, profile, program) {
        size_t at = 0;
        while (at < count && shown[at] != row->executable)
            at++;
        if (at == count && (!next || row->first_rank < next->first_rank))
            next = row;
    }
    return next;
}

const char *mt_profile_title(const struct mt_profile *profile, char title[static MT_TITLE_SIZE])
{
    size_t rows = MT_ROW_COUNT(profile, program), length = 0;
    mt_format(title, MT_TITLE_SIZE, "%s",
              mt_profile_string(profile, mt_profile_job(profile)->command));
    const struct mt_program_row *row = NULL;
    mt_text shown[MOST_SHOWN];
    bool many = rows > MOST_SHOWN;
    for (size_t count = 0; rows > 1; count++) {
        row = many ? next_executable(profile, shown, count) : next_program(profile, row);
        if (row && count == MOST_SHOWN)
            mt_format(title + length, MT_TITLE_SIZE - length, " : and others");
        if (!row || count == MOST_SHOWN)
            break;
        shown[count] = row->executable;
        uint64_t ranks = many ? ranks_running(profile, row->executable) : row->ranks;
        length += mt_format(title + length, MT_TITLE_SIZE - length, "%s%.*s (%lu rank%s%s)",
                            count ? " : " : "", MT_TITLE_SIZE / (MOST_SHOWN + 1),
                            mt_profile_string(profile, row->command), ranks, ranks == 1 ? "" : "s",
                            ranks == row->ranks ? "" : ", with various arguments");
    }
    return title;
}
