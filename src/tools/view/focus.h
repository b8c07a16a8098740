/* Finding a function, object or region by a name that the user typed. */
#ifndef MT_TOOLS_VIEW_FOCUS_H
#define MT_TOOLS_VIEW_FOCUS_H

#include "tools/view/view.h"

/* Whether `typed` means the function or object that is shown as `name`. It may be in either case,
 * as Fortran is, and may lack the namespace, class or module, the template arguments, and whatever
 * tells namesakes apart. It may also be the linker's name: `symbol`, which may be NULL. */
bool mt_name_matches(const char *name, const char *symbol, const char *typed);

/* The same for an entry of this view, but if some entry has exactly that name, no other matches. */
bool mt_entry_is_called(const struct mt_view *view, const struct mt_entry *entry,
                        const char *typed);

#endif
