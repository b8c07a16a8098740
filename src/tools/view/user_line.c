#include "tools/view/user_line.h"

#include "profile/paths.h"
#include "tools/view/sampled.h"
#include "tools/view/votes.h"

struct mt_place *mt_user_place(struct mt_view *view, const struct mt_path_step *steps, size_t count)
{
    struct mt_place *without_line = NULL;
    for (size_t i = 0; i < count; i++) {
        struct mt_place *place = mt_view_place(view, steps[i].module, steps[i].offset);
        if (!place->module || place->owner != MT_OWNER_USER)
            continue;
        if (place->frame.file)
            return place;
        without_line = without_line ? without_line : place;
        if (!mt_is_system_module(mt_profile_string(view->profile, place->module)))
            break;
    }
    if (without_line)
        return without_line;
    return count ? mt_view_place(view, steps[0].module, steps[0].offset)
                 : mt_view_place(view, 0, 0);
}

struct mt_place *mt_user_place_of_frame(struct mt_view *view, const struct mt_frame_row *innermost)
{
    const struct mt_frame_row *frames[MT_DEEPEST_PATH];
    struct mt_path_step steps[MT_DEEPEST_PATH];
    size_t count = mt_path_frames(view->profile, innermost, frames);
    for (size_t i = 0; i < count; i++)
        steps[i] = (struct mt_path_step){frames[i]->module, frames[i]->offset};
    if (count && innermost->samples)
        steps[0].offset = mt_sampled_place(view, steps[0].module, steps[0].offset)->offset;
    return mt_user_place(view, steps, count);
}

static void count_callers(struct mt_view *view)
{
    view->has_callers = true;
    MT_EACH_ROW(row, view->profile, frame) {
        const struct mt_place *callee =
            row->samples ? mt_view_place(view, row->module, row->offset) : NULL;
        struct mt_place *caller =
            callee && callee->owner != MT_OWNER_USER ? mt_user_place_of_frame(view, row) : NULL;
        if (caller && caller->owner == MT_OWNER_USER)
            mt_vote(&view->callers, callee, caller, row->samples);
    }
}

struct mt_place *mt_user_place_of_instruction(struct mt_view *view, mt_text module, uint64_t offset)
{
    struct mt_place *place = mt_view_place(view, module, offset);
    if (place->owner == MT_OWNER_USER)
        return place;
    if (!view->has_callers)
        count_callers(view);
    struct mt_place *caller = mt_votes_winner(&view->callers, place, 0);
    return caller ? caller : place;
}
