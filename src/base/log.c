#include "base/log.h"

#include "base/file.h"
#include "base/format.h"

#include <errno.h>
#include <unistd.h>

void mt_log(const char *format, ...)
{
    char line[768];
    int saved = errno;
    size_t length = mt_format(line, sizeof line, "memtrace: ");
    va_list arguments;
    va_start(arguments, format);
    length += mt_format_list(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)line[i] < ' ')
            line[i] = '?';
    line[length++] = '\n';
    mt_file_write(STDERR_FILENO, line, length);
    errno = saved;
}
