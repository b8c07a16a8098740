#include "base/format.h"

#include <errno.h>
#include <stdio.h> /* sys_errlist */
#include <string.h>

struct cursor {
    char *at, *last;
};

static void put(struct cursor *cursor, char c)
{
    if (cursor->at < cursor->last)
        *cursor->at++ = c;
}

static void put_number(struct cursor *cursor, uint64_t value, bool negative, unsigned base,
                       int width, char fill)
{
    char digits[24];
    int count = 0;
    do
        digits[count++] = "0123456789abcdef"[value % base];
    while (value /= base);
    if (negative && fill == '0') {
        put(cursor, '-');
        width--;
    } else if (negative) {
        digits[count++] = '-';
    }
    for (; width > count; width--)
        put(cursor, fill);
    while (count)
        put(cursor, digits[--count]);
}

size_t mt_format_list(char *to, size_t size, const char *format, va_list arguments)
{
    struct cursor cursor = {to, to + size - 1};
    for (; *format; format++) {
        if (*format != '%' || *++format == '%') {
            put(&cursor, *format);
            continue;
        }
        char fill = *format == '0' ? '0' : ' ';
        int width = 0, most = -1;
        while (*format >= '0' && *format <= '9')
            width = 10 * width + *format++ - '0';
        if (*format == '.') {
            most = va_arg(arguments, int);
            format += 2;
        }
        bool wide = *format == 'l' || *format == 'z';
        format += wide;
        if (*format == 's') {
            for (const char *text = va_arg(arguments, const char *); most-- && *text; text++)
                put(&cursor, *text);
        } else if (*format == 'd') {
            long value = wide ? va_arg(arguments, long) : (long)va_arg(arguments, int);
            put_number(&cursor, value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0, 10,
                       width, fill);
        } else {
            uint64_t value =
                wide ? va_arg(arguments, uint64_t) : (uint64_t)va_arg(arguments, unsigned);
            put_number(&cursor, value, false, *format == 'x' ? 16 : 10, width, fill);
        }
    }
    *cursor.at = '\0';
    return (size_t)(cursor.at - to);
}

size_t mt_format(char *to, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = mt_format_list(to, size, format, arguments);
    va_end(arguments);
    return length;
}

const char *mt_error_text(int error)
{
#if __GLIBC_PREREQ(2, 32)
    const char *text = strerrordesc_np(error);
    return text ? text : "Unknown error";
#else
    return error >= 0 && error < sys_nerr ? sys_errlist[error] : "Unknown error";
#endif
}
