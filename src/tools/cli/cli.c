#include "tools/cli/cli.h"

#include "base/printable.h"
#include "base/spelling.h"
#include "tools/cli/progress.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct mt_command *current;

#define SAY(format)                                                                                \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        say(format, arguments);                                                                    \
        va_end(arguments);                                                                         \
    } while (0)

static void say(const char *format, va_list arguments)
{
    char text[8192], safe[sizeof text];
    vsnprintf(text, sizeof text, format, arguments);
    mt_progress_end();
    fprintf(stderr, "%s: %s\n", program_invocation_short_name,
            mt_printable(safe, sizeof safe, text));
}

void mt_remark(const char *format, ...)
{
    SAY(format);
}

void mt_fail(const char *format, ...)
{
    SAY(format);
    exit(MT_EXIT_FAILED);
}

void mt_fail_usage(const char *format, ...)
{
    SAY(format);
    fprintf(stderr, "Try '%s%s%s --help'.\n", program_invocation_short_name, current ? " " : "",
            current ? current->name : "");
    exit(MT_EXIT_USAGE);
}

void mt_set_command(const struct mt_command *command)
{
    current = command;
}

void mt_print_command_help(void)
{
    if (current->print_help)
        current->print_help();
    else
        fputs(current->help, stdout);
}

static _Noreturn void reject_long_option(const char *typed, const struct option *options)
{
    const char *names[64] = {"help"};
    size_t count = 1;
    for (; options->name && count < MT_LENGTH(names); options++)
        names[count++] = options->name;
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(typed, "="), typed);
    const char *closest = mt_spelling_closest(name, names, count);
    if (closest && strcmp(closest, name) == 0)
        mt_fail_usage("--%s takes no value", name);
    if (closest)
        mt_fail_usage("unknown option --%s; did you mean --%s?", name, closest);
    mt_fail_usage("unknown option --%s", name);
}

int mt_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    /* A leading colon makes getopt quiet, and tells a missing value from an unknown option. */
    char quiet[128];
    bool in_order = *letters == '+';
    snprintf(quiet, sizeof quiet, "%s:%s", in_order ? "+" : "", letters + in_order);
    int before = optind, option = getopt_long(argc, argv, quiet, options, NULL);
    if (option == ':')
        mt_fail_usage("%s needs a value", argv[optind - 1]);
    if (option != '?')
        return option;
    bool is_long = optind > before && strncmp(argv[optind - 1], "--", 2) == 0;
    if (current && (is_long ? strcmp(argv[optind - 1], "--help") == 0 : optopt == 'h')) {
        mt_print_command_help();
        mt_close_output(stdout, NULL);
        exit(MT_EXIT_OK);
    }
    if (is_long)
        reject_long_option(argv[optind - 1] + 2, options);
    mt_fail_usage("unknown option -%c", optopt);
}

int64_t mt_option_integer(const char *option, const char *value, int64_t low, int64_t high)
{
    char *end;
    errno = 0;
    int64_t number = strtoll(value, &end, 10);
    bool empty = end == value;
    while (isspace((unsigned char)*end))
        end++;
    if (errno || empty || *end || number < low || number > high)
        mt_fail_usage("%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", option,
                      low, high, value);
    return number;
}

void *mt_checked(void *pointer)
{
    if (!pointer)
        mt_fail("out of memory");
    return pointer;
}

void *mt_allocate(size_t count, size_t size)
{
    return mt_checked(calloc(count ? count : 1, size));
}

void *mt_reallocate(void *items, size_t count, size_t size)
{
    return mt_checked(reallocarray(items, count ? count : 1, size));
}

char *mt_sprintf(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return mt_checked(length < 0 ? NULL : text);
}

bool mt_is_run_file(const char *name)
{
    return fnmatch("memtrace.*.@(data|part)", name, FNM_EXTMATCH) == 0;
}

FILE *mt_open_output(const char *path)
{
    /* As after `memtrace report --html memtrace.1.data`, where the page's name was forgotten. */
    if (path && mt_is_run_file(mt_base_name(path)))
        mt_fail_usage("%s is the name of a run's own file; give another for the output", path);
    FILE *stream = !path || strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    if (!stream)
        mt_fail("cannot write %s: %s", path, strerror(errno));
    return stream;
}

void mt_close_output(FILE *stream, const char *path)
{
    bool is_file = stream != stdout;
    if (fflush(stream) != 0 || ferror(stream) || (is_file && fclose(stream) != 0))
        mt_fail("cannot write %s: %s", is_file ? path : "the output", strerror(errno));
}

int mt_make_folder(const char *path)
{
    char *parent = mt_sprintf("%s", path);
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(parent, 0777); /* a failure that matters shows in the last step */
        *slash = '/';
    }
    free(parent);
    struct stat status;
    if ((mkdir(path, 0777) != 0 && errno != EEXIST) || stat(path, &status) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

bool mt_wants_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(refusal && *refusal) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

const char *mt_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *mt_distinct_tail(const char *path, const char *other)
{
    const char *tail = path + strlen(path), *theirs = other + strlen(other);
    while (tail > path && theirs > other && tail[-1] == theirs[-1])
        tail--, theirs--;
    /* The last character that differs belongs to the tail, even if it is a slash. */
    tail -= tail > path;
    while (tail > path && tail[-1] != '/')
        tail--;
    return tail;
}

char *mt_path_below(const char *folder, const char *path)
{
    char *below = mt_sprintf("%s/%s", folder, path + strspn(path, "/"));
    for (char *up = below + strlen(folder); (up = strstr(up, "/..")); up++)
        if (up[3] == '/' || !up[3])
            up[1] = up[2] = '_';
    return below;
}

uint64_t mt_modified_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0
               ? (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec
               : 0;
}

char *mt_beside(const char *path, const char *name)
{
    return mt_sprintf("%.*s%s", (int)(mt_base_name(path) - path), path, name);
}
