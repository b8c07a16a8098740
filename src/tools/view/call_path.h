/* A call path as the user thinks of it.
 *
 * Of the frames of the runtimes, MPI and memtrace, it keeps only the function that the user's code
 * called last, such as MPI_Wait or malloc. The body of an OpenMP region is one frame with the
 * function that it is written in, and on a worker thread it gets the callers that the region has on
 * the thread that starts it. A view that shows internals keeps every frame as it was. */
#ifndef MT_TOOLS_VIEW_CALL_PATH_H
#define MT_TOOLS_VIEW_CALL_PATH_H

#include "profile/paths.h"
#include "tools/view/view.h"

struct mt_call_path {
    size_t count;                             /* 1 at least */
    struct mt_place *places[MT_DEEPEST_PATH]; /* the innermost first */
};

/* The path of the samples in a row of the frame table. */
void mt_view_call_path(struct mt_view *view, const struct mt_frame_row *row,
                       struct mt_call_path *path);

/* The name of a frame of such a path: its function, or "[unknown]" for frames that are missing. */
const char *mt_path_function(struct mt_view *view, const struct mt_place *place);

#endif
