#include "sampling/timer/task_state.h"

#include "arch/x86_64/tracer/original_pc.h"

#include <stdlib.h>
#include <sys/syscall.h>

/* The file holds "running", or the call's number, its arguments if it is one, and then the stack
 * pointer and the program counter. */
bool mt_task_state_read(struct mt_proc_file *file, int tid, struct mt_task_state *state)
{
    char text[192], *rest = text;
    *state = (struct mt_task_state){0};
    if (!mt_proc_file_read(file, tid, "syscall", text, sizeof text))
        return false;
    if (text[0] == 'r')
        return true;
    state->asleep = true;
    state->call = (int)strtoull(rest, &rest, 10);
    while (rest[0] == ' ' && rest[1] == '0') {
        state->sp = state->pc;
        state->pc = strtoull(rest, &rest, 16);
    }
    state->pc = mt_original_pc(state->pc);
    return true;
}

bool mt_task_awaits_thread(const struct mt_task_state *state)
{
    return state->asleep && state->call == SYS_futex;
}

mt_path mt_task_path(struct mt_proc_file *file, int tid, const struct mt_task_state *state)
{
    struct mt_task_state after;
    mt_path path = mt_paths_take_asleep(state->pc, state->sp);
    bool still =
        mt_task_state_read(file, tid, &after) && after.sp == state->sp && after.pc == state->pc;
    return still && mt_loadmap_place(state->pc) ? path : 0;
}
