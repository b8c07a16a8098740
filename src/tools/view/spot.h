/* A place as a user thinks of it: a source line within a function, or the function alone where the
 * binary gives no lines. Equal spots have equal bytes, so a spot can be part of a table's key. */
#ifndef MT_TOOLS_VIEW_SPOT_H
#define MT_TOOLS_VIEW_SPOT_H

#include "tools/view/view.h"

struct mt_spot {
    const char *function; /* NULL for nowhere */
    const char *file;     /* NULL if unknown */
    uint64_t line;
};

struct mt_spot mt_spot_of(const struct mt_place *place);
struct mt_spot mt_spot_at(struct mt_view *view, mt_text module, uint64_t offset);
bool mt_same_spot(const struct mt_spot *a, const struct mt_spot *b);

/* "heat.c:21", or "ocean/step.c:9" where two files are called step.c; or "" without a file. */
const char *mt_line_text(struct mt_view *view, const char *file, uint64_t line);

/* "heat.c:21 in relax", or "relax". It names the function that the line is written in, even if
 * that was inlined into the spot's. */
const char *mt_spot_text(struct mt_view *view, const struct mt_spot *spot);

/* The text of a source line, or NULL if the file is not found, is too short or was edited. */
const char *mt_source_line(struct mt_view *view, const char *file, uint64_t line);

/* A sentence for the user if the files of the busiest lines were edited; otherwise NULL. */
const char *mt_edited_sources_text(struct mt_view *view);

#endif
