/* System time, blocked time and idle threads, by the user's line. */
#include "tools/time/summary.h"

#include "base/sort.h"
#include "profile/paths.h"
#include "tools/cli/cli.h"
#include "tools/summary/summary.h"
#include "tools/view/line_times.h"
#include "tools/view/user_line.h"

#include <math.h>
#include <string.h>

static const struct {
    enum mt_loss_kind loss;
    enum mt_line_time line;
    bool avoidable;
} KINDS[MT_SAMPLED_KINDS] = {
    [MT_SAMPLED_SYSTEM_CALL] = {MT_LOSS_SYSTEM_CALL, MT_LINE_SYSTEM, true},
    [MT_SAMPLED_FIRST_FAULT] = {MT_LOSS_PAGE_FAULT, MT_LINE_SYSTEM, false},
    [MT_SAMPLED_REPEATED_FAULT] = {MT_LOSS_PAGE_FAULT, MT_LINE_SYSTEM, true},
    [MT_SAMPLED_BLOCKED] = {MT_LOSS_BLOCKED, MT_LINE_BLOCKED, true},
    [MT_SAMPLED_AWAITING_THREADS] = {MT_LOSS_BLOCKED, MT_LINE_BLOCKED, false},
    [MT_SAMPLED_OTHERS_IDLE] = {MT_LOSS_IDLE_THREADS, MT_LINE_CAUSED_IDLE, true},
};

/* Where the run could not tell the call's number, the function that made it is the best name. */
static const char *call_of(struct mt_view *view, const struct mt_time_place_row *row,
                           const struct mt_frame_row *frame)
{
    if (row->call)
        return mt_view_name(view, "%s", mt_profile_string(view->profile, row->call));
    if (row->kind == MT_SAMPLED_BLOCKED)
        return mt_view_name(view, "page fault");
    if (row->kind != MT_SAMPLED_SYSTEM_CALL || !frame)
        return NULL;
    const struct mt_frame_row *frames[MT_DEEPEST_PATH];
    size_t count = mt_path_frames(view->profile, frame, frames), at = 0;
    while (at + 1 < count && strstr(mt_frame_function(view, frames[at]), "syscall_cancel"))
        at++;
    const char *function = mt_frame_function(view, frames[at]);
    bool has_symbol = !strchr("([", *function);
    return has_symbol ? mt_view_name(view, "%s", function + strspn(function, "_")) : NULL;
}

/* A tick arrives an instruction late, which the view corrects. A fault is at its own instruction.
 */
static struct mt_place *place_of(struct mt_view *view, const struct mt_time_place_row *row,
                                 const struct mt_frame_row *frame)
{
    if (row->kind == MT_SAMPLED_OTHERS_IDLE)
        return mt_user_place_of_frame(view, frame);
    const struct mt_frame_row *frames[MT_DEEPEST_PATH];
    struct mt_path_step steps[MT_DEEPEST_PATH];
    size_t count = mt_path_frames(view->profile, frame, frames);
    for (size_t i = 0; i < count; i++)
        steps[i] = (struct mt_path_step){frames[i]->module, frames[i]->offset};
    return mt_user_place(view, steps, count);
}

static void add_place(struct mt_view *view, struct mt_table *losses,
                      const struct mt_time_place_row *row)
{
    const struct mt_frame_row *frame = MT_PROFILE_FIND(view->profile, frame, .id = row->frame);
    struct mt_place *place = frame ? place_of(view, row, frame) : NULL;
    struct mt_loss key = {.spot = place ? mt_spot_of(place) : (struct mt_spot){0},
                          .kind = KINDS[row->kind].loss,
                          .call = call_of(view, row, frame)};
    struct mt_loss *loss = mt_checked(mt_table_get(losses, &key));
    loss->seconds += row->seconds;
    loss->main_s += row->is_main ? row->seconds : 0;
    loss->avoidable_s += KINDS[row->kind].avoidable ? row->seconds : 0;
    loss->removable_s += row->saving_s;
    loss->bytes_s += row->bytes_s;
    loss->samples += row->samples;
    if (frame && row->seconds > loss->frame_s) {
        loss->frame = frame;
        loss->frame_s = row->seconds;
    }
    if (place)
        mt_charge_line(view, place, KINDS[row->kind].line, row->seconds);
}

/* Threads enter the kernel side by side, so their seconds there are not all elapsed time. */
static void allow_for_threads(const struct mt_time_summary *time, struct mt_loss *loss)
{
    if (loss->kind != MT_LOSS_IDLE_THREADS && loss->seconds > 0)
        loss->removable_s = loss->avoidable_s * fmax(loss->main_s / loss->seconds, 1 / time->team);
}

static int by_seconds(const void *left, const void *right)
{
    const struct mt_loss *a = left, *b = right;
    int order = MT_COMPARE(b->seconds, a->seconds);
    return order ? order : MT_COMPARE(a->spot.line, b->spot.line);
}

void mt_sum_losses(const struct mt_summary *summary)
{
    struct mt_time_summary *time = summary->time;
    struct mt_view *view = summary->view;
    struct mt_table losses = MT_TABLE_OF(struct mt_loss, seconds, 0);
    MT_EACH_ROW(row, summary->profile, time_place)
        if (row->kind > MT_SAMPLED_USER && row->kind < MT_SAMPLED_KINDS && row->seconds > 0)
            add_place(view, &losses, row);
    MT_LIST_FROM(time->losses, &losses, by_seconds);
    for (size_t i = 0; i < time->losses.count; i++)
        allow_for_threads(time, &time->losses.items[i]);
    if (time->kernel_sampled)
        mt_line_time_measured(view, MT_LINE_SYSTEM);
    if (time->observed)
        mt_line_time_measured(view, MT_LINE_BLOCKED);
    if (!isnan(time->idle_threads_s))
        mt_line_time_measured(view, MT_LINE_CAUSED_IDLE);
}
