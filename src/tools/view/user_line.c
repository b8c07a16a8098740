#include "tools/view/user_line.h"

#include "profile/paths.h"
#include "tools/cli/cli.h"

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
    return mt_user_place(view, steps, count);
}

/* The samples in a function that is not the user's, which one of the user's lines led to. The row
 * with no caller holds the caller with the most. */
struct called_from {
    const char *function;
    uint64_t module;
    const struct mt_place *caller;
    uint64_t samples;
    struct mt_place *busiest;
};

static void count_callers(struct mt_view *view)
{
    view->callers = (struct mt_table)MT_TABLE_OF(struct called_from, samples, 0);
    MT_EACH_ROW(row, view->profile, frame) {
        const struct mt_place *callee =
            row->samples ? mt_view_place(view, row->module, row->offset) : NULL;
        if (!callee || callee->owner == MT_OWNER_USER)
            continue;
        struct mt_place *caller = mt_user_place_of_frame(view, row);
        if (caller == callee)
            continue;
        struct called_from key = {callee->function, callee->module, caller, 0, NULL};
        struct called_from *pair = mt_checked(mt_table_get(&view->callers, &key));
        uint64_t samples = pair->samples += row->samples;
        key.caller = NULL;
        struct called_from *most = mt_checked(mt_table_get(&view->callers, &key));
        if (samples > most->samples) {
            most->samples = samples;
            most->busiest = caller;
        }
    }
}

struct mt_place *mt_user_place_of_instruction(struct mt_view *view, mt_text module, uint64_t offset)
{
    struct mt_place *place = mt_view_place(view, module, offset);
    if (place->owner == MT_OWNER_USER)
        return place;
    if (!view->callers.row_size)
        count_callers(view);
    const struct called_from *most = mt_table_find(
        &view->callers, &(struct called_from){.function = place->function, .module = module});
    return most ? most->busiest : place;
}
