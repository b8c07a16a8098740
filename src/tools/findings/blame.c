#include "tools/findings/blame.h"

#include "tools/cli/cli.h"

enum { SKID_BYTES = 48 };

/* The claim on an instruction, or on all of a spot. */
struct mark {
    struct mt_spot spot;
    uint64_t offset; /* 0 for all of the spot; otherwise the spot names only the function */
    size_t group;
    double weight;
};

struct mt_blame mt_blame_open(struct mt_view *view)
{
    return (struct mt_blame){view, MT_TABLE_OF(struct mark, group, 0)};
}

void mt_blame_close(struct mt_blame *blame)
{
    mt_table_free(&blame->marks);
}

static void claim(struct mt_blame *blame, const struct mark *mark)
{
    struct mark *held = mt_checked(mt_table_get(&blame->marks, mark));
    if (mark->weight >= held->weight)
        *held = *mark;
}

void mt_blame_mark(struct mt_blame *blame, const struct mt_place *place, size_t group,
                   double weight)
{
    if (place->frame.file)
        claim(blame, &(struct mark){mt_spot_of(place), 0, group, weight});
    for (uint64_t skid = 0; skid <= SKID_BYTES; skid++)
        claim(blame,
              &(struct mark){{.function = place->function}, place->offset + skid, group, weight});
}

static double share_of(const struct mt_view *view, const struct mt_cost *cost)
{
    const struct mt_cost *total = &view->total;
    if (total->samples && !(total->memory.exact > 0))
        return mt_view_time_share(view, cost);
    return total->memory.accesses > 0 ? cost->memory.accesses / total->memory.accesses : 0;
}

double *mt_blame_shares(const struct mt_blame *blame, size_t count)
{
    double *shares = mt_allocate(count, sizeof *shares);
    for (size_t i = 0; i < mt_view_place_count(blame->view); i++) {
        const struct mt_place *place = mt_view_place_at(blame->view, i);
        if (!place->cost)
            continue;
        const struct mark *mark =
            mt_table_find(&blame->marks, &(struct mark){.spot = mt_spot_of(place)});
        if (!mark)
            mark = mt_table_find(&blame->marks, &(struct mark){.spot.function = place->function,
                                                               .offset = place->offset});
        if (mark)
            shares[mark->group] += share_of(blame->view, place->cost);
    }
    return shares;
}
