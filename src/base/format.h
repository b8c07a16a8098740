/* snprintf for signal handlers: no locale, lock or allocation. */
#ifndef MT_BASE_FORMAT_H
#define MT_BASE_FORMAT_H

#include "base/compiler.h"

#include <stdarg.h>

/* Knows %s, %.*s, %%, and %d, %u and %x with an optional 0, width, and l or z. Cuts the result to
 * fit, always ends it, and returns the length written. */
size_t mt_format(char *to, size_t size, const char *format, ...) MT_PRINTF(3, 4);
size_t mt_format_list(char *to, size_t size, const char *format, va_list arguments);

/* strerror, in English, without the locale's lock. */
const char *mt_error_text(int error);

#endif
