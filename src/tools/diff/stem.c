#include "tools/diff/stem.h"

#include "base/compiler.h"

#include <string.h>

int mt_stem_length(const char *name)
{
    static const char *const suffixes[] = {" [clone ", ".constprop.", ".isra.",
                                           ".part.",   ".cold",       ".lto_priv."};
    size_t length = strlen(name);
    for (size_t i = 0; i < MT_LENGTH(suffixes); i++) {
        const char *found = strstr(name, suffixes[i]);
        length = found ? MT_MIN(length, (size_t)(found - name)) : length;
    }
    return (int)length;
}

bool mt_same_stem(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    int length = mt_stem_length(a);
    return length == mt_stem_length(b) && strncmp(a, b, (size_t)length) == 0;
}
