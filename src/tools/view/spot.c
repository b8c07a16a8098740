#include "tools/view/spot.h"

#include "tools/cli/cli.h"

#include <inttypes.h>

struct mt_spot mt_spot_of(const struct mt_place *place)
{
    return (struct mt_spot){place->function, place->frame.file, place->frame.line};
}

struct mt_spot mt_spot_at(struct mt_view *view, mt_text module, uint64_t offset)
{
    return mt_spot_of(mt_view_place(view, module, offset));
}

bool mt_same_spot(const struct mt_spot *a, const struct mt_spot *b)
{
    return a->function == b->function && a->file == b->file && a->line == b->line;
}

const char *mt_line_text(struct mt_view *view, const char *file, uint64_t line)
{
    return file ? mt_view_name(view, "%s:%" PRIu64, mt_view_short_path(view, file), line) : "";
}

const char *mt_spot_text(struct mt_view *view, const struct mt_spot *spot)
{
    if (!spot->file)
        return spot->function ? spot->function : "";
    return mt_view_name(
        view, "%s in %s", mt_line_text(view, spot->file, spot->line),
        mt_view_source_function(view, spot->function, spot->file, (unsigned)spot->line));
}

const char *mt_source_line(struct mt_view *view, const char *file, uint64_t line)
{
    size_t count = 0;
    if (!file || mt_symbols_source_is_edited(view->symbols, file))
        return NULL;
    const char *const *lines = mt_symbols_source(view->symbols, file, &count);
    return lines && line >= 1 && line <= count ? lines[line - 1] : NULL;
}

const char *mt_edited_sources_text(struct mt_view *view)
{
    /* Reports quote only the busiest lines, and each file may have to come from a server. */
    enum { LINES_CHECKED = 100 };
    const char *first = NULL;
    bool several = false;
    for (size_t i = 0; i < MT_MIN(view->lines.count, (size_t)LINES_CHECKED); i++) {
        const char *file = view->lines.items[i]->file;
        if (file != first && mt_symbols_source_is_edited(view->symbols, file)) {
            several = first;
            first = first ? first : file;
        }
    }
    if (!first)
        return NULL;
    return mt_view_name(view,
                        "%s%s changed after the program was built, so line numbers are those of "
                        "the old text, and it is not quoted: run again, or name a folder that has "
                        "the old text with --search-path.",
                        first, several ? " and other source files" : "");
}
