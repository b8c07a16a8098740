#include "base/printable.h"

#include "base/format.h"

#include <string.h>

size_t mt_utf8_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return bytes[0] != 0;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

static bool is_control(const uint8_t *bytes)
{
    return bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

char *mt_printable(char *to, size_t size, const char *text)
{
    static const char ellipsis[] = "...";
    size_t used = 0, cut = 0;
    while (*text) {
        char escaped[8];
        size_t length = is_control((const uint8_t *)text) ? 0 : mt_utf8_length(text);
        size_t needed =
            length ? length : mt_format(escaped, sizeof escaped, "\\x%02x", *text & 255);
        if (used + needed >= size) {
            memcpy(to + cut, ellipsis, sizeof ellipsis);
            return to;
        }
        memcpy(to + used, length ? text : escaped, needed);
        used += needed;
        text += length ? length : 1;
        if (used + sizeof ellipsis <= size)
            cut = used;
    }
    to[used] = '\0';
    return to;
}
