#include "tools/waits/stops.h"

#include "base/sort.h"
#include "model/waits/step.h"
#include "tools/cli/cli.h"
#include "tools/view/user_line.h"

#include <stdlib.h>
#include <string.h>

/* The members of a group that have not joined one of its collectives. */
struct absentees {
    uint64_t group, ordinal;
    struct mt_awaited awaited;
    bool known;
};

static void add_rank(struct mt_awaited *awaited, uint64_t rank)
{
    size_t listed = MT_MIN(awaited->count, (uint64_t)MT_MOST_AWAITED_RANKS);
    for (size_t i = 0; i < listed; i++)
        if (awaited->ranks[i] == rank)
            return;
    if (awaited->count++ == listed && listed < MT_MOST_AWAITED_RANKS) {
        awaited->ranks[listed] = rank;
        mt_sort(awaited->ranks, listed + 1, sizeof rank, mt_compare_integers);
    }
}

static bool has_taken(const struct mt_stop_count_row *count, uint64_t ordinal)
{
    return count && mt_ordinal_within((uint32_t)ordinal, (uint32_t)count->steps);
}

/* A rank is a member if it has a count for the group, even one of 0. */
static const struct mt_awaited *absentees_of(const struct mt_summary *summary,
                                             struct mt_table *known,
                                             const struct mt_stop_need_row *need)
{
    struct absentees *absent = mt_checked(
        mt_table_get(known, &(struct absentees){.group = need->subject, .ordinal = need->ordinal}));
    for (size_t i = 0; !absent->known && i < summary->ranks.count; i++) {
        uint64_t rank = summary->ranks.items[i].row->rank;
        const struct mt_stop_count_row *count =
            MT_PROFILE_FIND(summary->profile, stop_count, .rank = rank, .kind = MT_STEP_JOIN,
                            .subject = need->subject);
        if (count && !has_taken(count, need->ordinal))
            add_rank(&absent->awaited, rank);
    }
    absent->known = true;
    return &absent->awaited;
}

/* `met` gets the peers that have taken as many steps as the call needs. */
static void add_need(struct mt_stop *stop, struct mt_awaited *met, const struct mt_summary *summary,
                     struct mt_table *known, const struct mt_stop_need_row *need)
{
    if (need->kind == MT_STEP_JOIN) {
        const struct mt_awaited *absent = absentees_of(summary, known, need);
        size_t listed = MT_MIN(absent->count, (uint64_t)MT_MOST_AWAITED_RANKS);
        for (size_t i = 0; i < listed; i++)
            add_rank(&stop->awaited, absent->ranks[i]);
        stop->awaited.count = MT_MAX(stop->awaited.count, absent->count);
    } else if (need->kind == MT_STEP_SEND && need->subject == MT_ANY_SENDER) {
        stop->any_sender = true;
    } else if (need->kind == MT_STEP_SEND || need->kind == MT_STEP_RECEIVE) {
        const struct mt_stop_count_row *count =
            MT_PROFILE_FIND(summary->profile, stop_count, .rank = need->subject, .kind = need->kind,
                            .subject = need->rank);
        add_rank(has_taken(count, need->ordinal) ? met : &stop->awaited, need->subject);
    } else if (need->kind == MT_STEP_PROGRESS) {
        add_rank(&stop->awaited, need->subject);
    }
}

static struct mt_stop stop_of(const struct mt_summary *summary, const struct mt_stop_row *row)
{
    const char *routine = mt_profile_string(summary->profile, row->routine);
    const struct mt_frame_row *frame = MT_PROFILE_FIND(summary->profile, frame, .id = row->frame);
    struct mt_stop stop = {.row = row, .routine = *routine ? routine : NULL};
    if (stop.routine)
        stop.spot = mt_spot_at(summary->view, row->module, row->offset - 1);
    else if (frame)
        stop.spot = mt_spot_of(mt_user_place_of_frame(summary->view, frame));
    return stop;
}

static int outside_mpi_first(const void *left, const void *right)
{
    const struct mt_stop *a = left, *b = right;
    int order = (a->routine != NULL) - (b->routine != NULL);
    order = order ? order : MT_COMPARE(a->row->rank, b->row->rank);
    return order ? order : MT_COMPARE(a->row->thread, b->row->thread);
}

struct mt_stops mt_find_stops(const struct mt_summary *summary)
{
    const struct mt_profile *profile = summary->profile;
    const struct mt_stop_row *rows = MT_ROWS(profile, stop);
    struct mt_stops stops = {.count = MT_ROW_COUNT(profile, stop)};
    stops.items = mt_allocate(stops.count + 1, sizeof *stops.items);
    struct mt_awaited *met = mt_allocate(stops.count + 1, sizeof *met);
    struct mt_table known = MT_TABLE_OF(struct absentees, awaited, 0);
    for (size_t i = 0; i < stops.count; i++)
        stops.items[i] = stop_of(summary, &rows[i]);
    MT_EACH_ROW(need, profile, stop_need) {
        const struct mt_stop_row *row =
            MT_PROFILE_FIND(profile, stop, .rank = need->rank, .thread = need->thread);
        if (row)
            add_need(&stops.items[row - rows], &met[row - rows], summary, &known, need);
    }
    for (size_t i = 0; i < stops.count; i++) {
        struct mt_stop *stop = &stops.items[i];
        stop->mismatched = !stop->awaited.count && !stop->any_sender && met[i].count;
        if (stop->mismatched)
            stop->awaited = met[i];
    }
    mt_table_free(&known);
    free(met);
    qsort(stops.items, stops.count, sizeof *stops.items, outside_mpi_first);
    return stops;
}
