#include "tools/trace/lines.h"

#include "tools/cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 20 };

static const char SPACE[] = " \t\r\n\f\v";
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

void mt_lines_open(struct mt_lines *lines, FILE *file, const char *path)
{
    *lines = (struct mt_lines){file, path, .buffer = mt_checked(malloc(LONGEST_LINE + 1))};
}

char *mt_lines_close(struct mt_lines *lines)
{
    free(lines->buffer);
    return lines->problem;
}

static void complain(struct mt_lines *lines, const char *text)
{
    if (!lines->problem)
        lines->problem = mt_sprintf("%s:%" PRIu64 ": %s", lines->path, lines->number, text);
}

static bool read_line(struct mt_lines *lines)
{
    size_t length = 0;
    int byte;
    lines->number++;
    while ((byte = getc_unlocked(lines->file)) > 0 && byte != '\n' && byte != '\r' &&
           length < LONGEST_LINE)
        lines->buffer[length++] = (char)byte;
    lines->buffer[length] = '\0';
    if (byte == '\r' && (byte = getc_unlocked(lines->file)) != '\n')
        ungetc(byte, lines->file);
    else if (byte == 0)
        complain(lines, "this is not plain text: is the file compressed, or saved as UTF-16?");
    else if (length == LONGEST_LINE)
        complain(lines, "the line is longer than 1 MiB");
    else if (byte == EOF && ferror(lines->file))
        complain(lines, strerror(errno));
    return !lines->problem && (length || byte != EOF);
}

bool mt_lines_next(struct mt_lines *lines)
{
    while (!lines->problem && read_line(lines)) {
        lines->rest = lines->buffer;
        if (strncmp(lines->rest, BYTE_ORDER_MARK, sizeof BYTE_ORDER_MARK - 1) == 0)
            lines->rest += sizeof BYTE_ORDER_MARK - 1;
        lines->rest += strspn(lines->rest, SPACE);
        for (char *end = strchr(lines->rest, '\0'); end > lines->rest && strchr(SPACE, end[-1]);)
            *--end = '\0';
        if (*lines->rest && *lines->rest != '#')
            return true;
    }
    return false;
}

char *mt_lines_field(struct mt_lines *lines)
{
    char *field = lines->rest, *end = field;
    while (*end && !isspace((unsigned char)*end))
        end++;
    lines->rest = end;
    while (isspace((unsigned char)*lines->rest))
        lines->rest++;
    *end = '\0';
    return *field ? field : NULL;
}

uint64_t mt_lines_number(struct mt_lines *lines, int base, uint64_t most, const char *what)
{
    char *field = mt_lines_field(lines), *end = NULL;
    errno = 0;
    uint64_t number = field && isxdigit((unsigned char)*field) ? strtoull(field, &end, base) : 0;
    if (end && !*end && !errno && number <= most)
        return number;
    mt_lines_expected(lines, what, field);
    return 0;
}

void mt_lines_expected(struct mt_lines *lines, const char *what, const char *found)
{
    char text[256];
    if (found)
        snprintf(text, sizeof text, "expected %s, not '%.40s'", what, found);
    else
        snprintf(text, sizeof text, "the line ends where %s should be", what);
    complain(lines, text);
}
