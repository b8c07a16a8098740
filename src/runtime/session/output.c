#include "runtime/session/output.h"

#include "base/format.h"
#include "base/log.h"
#include "base/settings.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[PATH_MAX] = ".";

void mt_output_prepare(void)
{
    const char *asked = mt_settings.output_folder;
    char current[PATH_MAX];
    if (asked && *asked == '/')
        mt_format(folder, sizeof folder, "%s", asked);
    else
        mt_format(folder, sizeof folder, "%s%s%s", getcwd(current, sizeof current) ? current : ".",
                  asked ? "/" : "", asked ? asked : "");
}

const char *mt_output_folder(void)
{
    return folder;
}

static void build_path(char *path, const char *format, va_list arguments)
{
    size_t length = mt_format(path, PATH_MAX, "%s/", folder);
    mt_format_list(path + length, PATH_MAX - length, format, arguments);
}

#define BUILD_PATH(path, format)                                                                   \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        build_path(path, format, arguments);                                                       \
        va_end(arguments);                                                                         \
    } while (0)

void mt_output_path(char path[static PATH_MAX], const char *format, ...)
{
    BUILD_PATH(path, format);
}

bool mt_output_bytes(const void *bytes, size_t size, const char *format, ...)
{
    char path[PATH_MAX];
    BUILD_PATH(path, format);
    int error = mt_file_save(path, bytes, size, MT_KEEP_EXISTING);
    if (error)
        mt_log("cannot write %s: %s", path, mt_error_text(error));
    return !error;
}

void mt_output_text(void (*print)(FILE *stream, const void *argument), const void *argument,
                    const char *format, ...)
{
    char path[PATH_MAX], *text = NULL;
    size_t size = 0;
    BUILD_PATH(path, format);
    FILE *stream = open_memstream(&text, &size);
    bool printed = stream != NULL;
    if (stream) {
        locale_t theirs = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
        print(stream, argument);
        uselocale(theirs);
        printed = !ferror(stream);
        printed &= fclose(stream) == 0 && text;
    }
    int error = printed ? mt_file_save(path, text, size, MT_KEEP_EXISTING) : ENOMEM;
    if (error)
        mt_log("cannot write %s: %s%s", path, mt_error_text(error),
               printed ? "; its text follows" : "");
    if (error && printed)
        mt_file_write(STDERR_FILENO, text, size);
    free(text);
}
