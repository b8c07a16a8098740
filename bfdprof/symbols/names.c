#include "bfdprof/symbols/names.h"

#include "tools/cli/cli.h"

#include <bfd.h>
#include <stdlib.h>
#include <string.h>

/* From libiberty's demangle.h, which binutils-dev does not install. */
enum { DMGL_PARAMS = 1 << 0, DMGL_ANSI = 1 << 1, DMGL_RET_DROP = 1 << 6 };

struct stored_name {
    mt_text number;
    char *string;
    const char *demangled;
};

void mt_names_open(struct mt_names *names, enum mt_demangling demangling)
{
    *names = (struct mt_names){.demangling = demangling,
                               .entries = MT_TABLE_OF(struct stored_name, string, 0)};
}

void mt_names_close(struct mt_names *names)
{
    for (size_t i = 0; i < names->entries.count; i++)
        free(((struct stored_name *)mt_table_at(&names->entries, i))->string);
    mt_table_free(&names->entries);
    mt_texts_free(&names->numbers);
}

/* Valid until the next call. */
static struct stored_name *entry_of(struct mt_names *names, const char *string)
{
    mt_text number = mt_texts_add(&names->numbers, string);
    struct stored_name *entry =
        mt_checked(number || !*string ? mt_table_get(&names->entries, &number) : NULL);
    if (!entry->string)
        entry->string = mt_checked(strdup(string));
    return entry;
}

const char *mt_names_store(struct mt_names *names, const char *string)
{
    return string ? entry_of(names, string)->string : NULL;
}

const char *mt_names_take(struct mt_names *names, char *string)
{
    const char *stored = mt_names_store(names, mt_checked(string));
    free(string);
    return stored;
}

const char *mt_names_demangle(struct mt_names *names, const char *symbol)
{
    const char *plain = entry_of(names, symbol)->demangled;
    if (!plain) {
        plain = mt_names_take(names, mt_demangle(symbol, names->demangling, mt_decode_cxx));
        entry_of(names, symbol)->demangled = plain;
    }
    return plain;
}

char *mt_decode_cxx(const char *mangled, bool with_arguments)
{
    return bfd_demangle(NULL, mangled,
                        DMGL_ANSI | (with_arguments ? DMGL_PARAMS | DMGL_RET_DROP : 0));
}
