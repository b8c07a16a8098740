#include "tools/view/focus.h"

#include "profile/demangle.h"

#include <ctype.h>
#include <string.h>

/* Whether the first `length` characters of `typed` are a whole part of the name, from one of its
 * scopes on. */
static bool is_part(const char *name, const char *typed, size_t length)
{
    for (const char *part = name; length;) {
        if (strncasecmp(part, typed, length) == 0 &&
            (strchr("(<", part[length]) || strncmp(part + length, " (", 2) == 0))
            return true;
        part = strstr(part, "::");
        if (!part)
            break;
        part += 2;
    }
    return false;
}

bool mt_name_matches(const char *name, const char *symbol, const char *typed)
{
    typed += strspn(typed, " \t");
    size_t length = mt_symbol_stem_length(typed);
    while (length && isspace((unsigned char)typed[length - 1]))
        length--;
    if (symbol && mt_symbol_stem_length(symbol) == length && strncmp(symbol, typed, length) == 0)
        return true;
    return is_part(name, typed, length) ||
           (mt_looks_like_fortran(typed) && is_part(name, typed, strcspn(typed, ".") - 1));
}

static bool has_exact_match(const struct mt_view *view, const char *typed)
{
    const struct mt_entries *lists[] = {&view->functions, &view->inlined, &view->objects,
                                        &view->regions};
    for (size_t l = 0; l < MT_LENGTH(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            if (strcmp(lists[l]->items[i]->name, typed) == 0)
                return true;
    return false;
}

bool mt_entry_is_called(const struct mt_view *view, const struct mt_entry *entry, const char *typed)
{
    return strcmp(entry->name, typed) == 0 ||
           (mt_name_matches(entry->name, entry->symbol, typed) && !has_exact_match(view, typed));
}
