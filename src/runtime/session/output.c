#include "runtime/session/output.h"

#include "base/folder.h"
#include "base/format.h"
#include "base/log.h"
#include "base/settings.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[PATH_MAX] = ".";
static char refused[PATH_MAX]; /* the folder that was asked for, if it could not be used */
static int refusal;
static uint64_t job_token;

static int choose(const char *typed)
{
    int error = mt_folder_resolve(typed, folder);
    return error ? error : mt_folder_make(folder);
}

void mt_output_prepare(void)
{
    const char *temporary = getenv("TMPDIR");
    refusal = choose(mt_settings.output_folder ? mt_settings.output_folder : "");
    if (!refusal)
        return;
    memcpy(refused, folder, sizeof refused);
    if (choose("") != 0 && (!temporary || choose(temporary) != 0))
        choose(P_tmpdir);
}

void mt_output_warn(void)
{
    if (refusal)
        mt_log("cannot write in %s (%s), so the files go to %s", refused, mt_error_text(refusal),
               folder);
}

void mt_output_use(const char *path)
{
    mt_format(folder, sizeof folder, "%s", path);
    refusal = 0;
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

void mt_output_set_token(uint64_t token)
{
    job_token = token;
}

/* The token follows the name's first word, so that the ending still tells the kind of file. */
void mt_output_avoid(char path[static PATH_MAX])
{
    char mark[16];
    size_t length = mt_format(mark, sizeof mark, ".%08x", (uint32_t)job_token);
    char *name = strrchr(path, '/') + 1, *at = name + strcspn(name, ".");
    if (strlen(path) + length >= PATH_MAX)
        return;
    memmove(at + length, at, strlen(at) + 1);
    memcpy(at, mark, length);
}

int mt_output_save(char path[static PATH_MAX], const void *bytes, size_t size)
{
    int error = mt_file_save(path, bytes, size, MT_KEEP_EXISTING);
    if (error != EEXIST)
        return error;
    mt_output_avoid(path);
    return mt_file_save(path, bytes, size, MT_KEEP_EXISTING);
}

bool mt_output_bytes(const void *bytes, size_t size, const char *format, ...)
{
    char path[PATH_MAX];
    BUILD_PATH(path, format);
    int error = mt_output_save(path, bytes, size);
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
    int error = printed ? mt_output_save(path, text, size) : ENOMEM;
    if (error)
        mt_log("cannot write %s: %s%s", path, mt_error_text(error),
               printed ? "; its text follows" : "");
    if (error && printed)
        mt_file_write(STDERR_FILENO, text, size);
    free(text);
}
