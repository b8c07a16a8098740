/* Users' text, which may hold any bytes, made safe to show. Signal-safe. */
#ifndef MT_BASE_PRINTABLE_H
#define MT_BASE_PRINTABLE_H

#include "base/compiler.h"

/* The bytes in the UTF-8 character at the start of `text`, or 0 if none starts there. */
size_t mt_utf8_length(const char *text);

/* Copies `text`, with \xNN for each byte of a control character or of invalid UTF-8. Text that does
 * not fit ends in "...". `size` is 4 at least. Returns `to`. */
char *mt_printable(char *to, size_t size, const char *text);

/* The same, in room that lasts until the end of the enclosing block. */
#define MT_PRINTABLE(text) mt_printable((char[512]){0}, 512, text)

#endif
