#include "tools/view/call_path.h"

#include "tools/view/sampled.h"
#include "tools/view/votes.h"

#include <string.h>

static void read_path(struct mt_view *view, const struct mt_frame_row *row, bool is_sampled,
                      struct mt_call_path *path)
{
    const struct mt_frame_row *frames[MT_DEEPEST_PATH];
    path->count = mt_path_frames(view->profile, row, frames);
    path->places[0] = is_sampled ? mt_sampled_place(view, row->module, row->offset)
                                 : mt_view_place(view, row->module, row->offset);
    for (size_t i = 1; i < path->count; i++)
        path->places[i] = mt_view_place(view, frames[i]->module, frames[i]->offset);
}

/* For a path with nothing of the user's in it: that of an idle OpenMP thread, of one of MPI's
 * threads, or of a parallel region in a system header. */
static struct mt_place *stand_in(struct mt_view *view, const struct mt_call_path *path)
{
    for (size_t i = path->count; i--;)
        if (path->places[i]->is_openmp_body)
            return path->places[i];
    for (size_t i = path->count; i--;)
        if (path->places[i]->owner == MT_OWNER_OPENMP || path->places[i]->owner == MT_OWNER_MPI)
            return mt_view_owner_place(view, path->places[i]->owner, path->places[i]->module);
    return path->places[0];
}

static void drop_internals(struct mt_view *view, struct mt_call_path *path)
{
    /* In a stripped program, _start has no name to know it by. */
    if (path->count > 1 && strstr(path->places[path->count - 2]->function, "__libc_start"))
        path->count--;
    size_t first = 0, kept = 0;
    while (first < path->count && path->places[first]->owner != MT_OWNER_USER)
        first++;
    if (first == path->count) {
        path->places[0] = stand_in(view, path);
        path->count = 1;
        return;
    }
    if (first && strcmp(path->places[first - 1]->function, MT_PLT_NAME) != 0)
        path->places[kept++] = path->places[first - 1];
    const struct mt_place *callee = NULL;
    for (size_t i = first; i < path->count; i++) {
        struct mt_place *place = path->places[i];
        if (place->owner != MT_OWNER_USER)
            continue;
        if (!callee || !callee->is_openmp_body || callee->function != place->function)
            path->places[kept++] = place;
        callee = place;
    }
    path->count = kept;
}

/* Notes, for each function with an OpenMP region, the call that starts it most often. */
static void find_region_starts(struct mt_view *view)
{
    view->has_region_starts = true;
    MT_EACH_ROW(row, view->profile, frame) {
        const struct mt_frame_row *frames[MT_DEEPEST_PATH];
        size_t count = row->samples ? mt_path_frames(view->profile, row, frames) : 0;
        const struct mt_place *body = NULL;
        for (size_t i = 0; i < count && frames[i]->module; i++) {
            const struct mt_place *place =
                mt_view_place(view, frames[i]->module, frames[i]->offset);
            if (place->owner != MT_OWNER_USER)
                continue;
            if (body)
                mt_vote(&view->region_starts, body, (void *)frames[i], row->samples);
            body = place->is_openmp_body ? place : NULL;
        }
    }
}

static void add_region_callers(struct mt_view *view, struct mt_call_path *path)
{
    const struct mt_place *body = path->places[path->count - 1];
    if (!view->has_region_starts)
        find_region_starts(view);
    const struct mt_frame_row *start = mt_votes_winner(&view->region_starts, body, 0);
    if (!start)
        return;
    struct mt_call_path callers;
    read_path(view, start, false, &callers);
    drop_internals(view, &callers);
    for (size_t i = callers.places[0]->function == body->function;
         i < callers.count && path->count < MT_DEEPEST_PATH; i++)
        path->places[path->count++] = callers.places[i];
}

/* The thread that starts a region has a frame of the user's above the body. A worker has none. */
static bool is_on_worker(const struct mt_call_path *path)
{
    for (size_t i = path->count; i--;)
        if (path->places[i]->owner == MT_OWNER_USER)
            return path->places[i]->is_openmp_body;
    return false;
}

void mt_view_call_path(struct mt_view *view, const struct mt_frame_row *row,
                       struct mt_call_path *path)
{
    read_path(view, row, true, path);
    if (view->shows_internals)
        return;
    bool on_worker = is_on_worker(path);
    drop_internals(view, path);
    if (on_worker)
        add_region_callers(view, path);
}

const char *mt_path_function(struct mt_view *view, const struct mt_place *place)
{
    return place->module ? place->function : mt_view_name(view, "[unknown]");
}
