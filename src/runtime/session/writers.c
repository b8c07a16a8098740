#include "runtime/session/writers.h"

#include "base/printable.h"
#include "base/settings.h"
#include "base/words.h"
#include "runtime/session/notes.h"

#include <ctype.h>
#include <stdlib.h>

static bool entry_covers(const char *entry, int rank)
{
    char *end;
    long first = strtol(entry, &end, 10), last = first;
    if (*end == '-' && isdigit((unsigned char)end[1]))
        last = strtol(end + 1, &end, 10);
    if (isdigit((unsigned char)*entry) && !*end && first <= last)
        return first <= rank && rank <= last;
    mt_warn_job("SAVE_LIST: \"%s\" is not a rank or a range of ranks, and is ignored",
                MT_PRINTABLE(entry));
    return false;
}

bool mt_writer_chosen(int rank)
{
    bool chosen = rank == 0 || mt_settings.save_all_tasks;
    char entry[64];
    for (const char *list = mt_settings.save_list; mt_next_word(&list, entry, sizeof entry);)
        chosen |= entry_covers(entry, rank);
    return chosen;
}

bool mt_writers_listed(void)
{
    return mt_settings.save_list && *mt_settings.save_list && !mt_settings.save_all_tasks;
}
