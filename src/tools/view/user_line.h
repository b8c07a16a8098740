/* The user's line of a call path: its innermost frame, inlined or not, that lies outside system
 * headers, the language and OpenMP runtimes, MPI and memtrace.
 *
 * Each function here returns an instruction whose `frame` is that line, and never NULL. If no frame
 * of the path is the user's, it returns the innermost one, whose `owner` then says whose it is. A
 * library of the operating system that has no source lines is passed over in favour of a caller
 * that has them. */
#ifndef MT_TOOLS_VIEW_USER_LINE_H
#define MT_TOOLS_VIEW_USER_LINE_H

#include "tools/view/view.h"

/* One frame of a path. For a return address, `offset` is that address less 1. */
struct mt_path_step {
    mt_text module;
    uint64_t offset;
};

/* `steps` has the innermost frame first. */
struct mt_place *mt_user_place(struct mt_view *view, const struct mt_path_step *steps,
                               size_t count);

/* For the path that ends in this row of the frame table, which may be NULL. If the row has
 * samples, its instruction is the one that they are charged to (sampled.h). */
struct mt_place *mt_user_place_of_frame(struct mt_view *view, const struct mt_frame_row *innermost);

/* For an instruction that was recorded without its callers. If it is not the user's, as in memcpy,
 * this gives the user's line that most of its function's PC samples were called from. */
struct mt_place *mt_user_place_of_instruction(struct mt_view *view, mt_text module,
                                              uint64_t offset);

#endif
