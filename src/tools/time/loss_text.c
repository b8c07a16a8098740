#include "tools/time/loss_text.h"

#include "profile/paths.h"

const char *mt_loss_callers(struct mt_view *view, const struct mt_loss *loss, size_t most)
{
    const struct mt_frame_row *frames[MT_DEEPEST_PATH];
    size_t count = loss->frame ? mt_path_frames(view->profile, loss->frame, frames) : 0;
    const char *text = "";
    bool past_the_line = false;
    for (size_t i = 0; i < count && most; i++) {
        if (!frames[i]->module)
            continue;
        const struct mt_place *place = mt_view_place(view, frames[i]->module, frames[i]->offset);
        struct mt_spot spot = mt_spot_of(place);
        if (past_the_line && place->owner == MT_OWNER_USER && spot.file) {
            text =
                mt_view_name(view, "%s%s%s", text, *text ? " < " : "", mt_spot_text(view, &spot));
            most--;
        }
        past_the_line |= mt_same_spot(&spot, &loss->spot);
    }
    return text;
}

const char *mt_loss_name(struct mt_view *view, const struct mt_loss *loss)
{
    if (loss->kind == MT_LOSS_IDLE_THREADS)
        return "idle threads";
    if (loss->kind == MT_LOSS_PAGE_FAULT)
        return "system: page faults";
    return mt_view_name(view, "%s%s%s", loss->kind == MT_LOSS_BLOCKED ? "blocked" : "system",
                        loss->call ? ": " : "", loss->call ? loss->call : "");
}
