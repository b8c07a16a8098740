#include "tools/cli/quote.h"

#include "base/printable.h"
#include "tools/cli/cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ESCAPE_SIZE = sizeof "\\xNN" - 1 };

static char *valid_utf8(const char *text)
{
    char *valid = mt_allocate(strlen(text) + 1, ESCAPE_SIZE), *end = valid;
    for (size_t length; *text; text += length ? length : 1) {
        length = mt_utf8_length(text);
        end = length ? mempcpy(end, text, length) : end + sprintf(end, "\\x%02x", *text & 255);
    }
    return valid;
}

json_t *mt_json_text(const char *text)
{
    if (!text)
        return json_null();
    char *valid = valid_utf8(text);
    json_t *string = mt_checked(json_string_nocheck(valid));
    free(valid);
    return string;
}

json_t *mt_json_real(double value)
{
    return isfinite(value) ? mt_checked(json_real(value)) : json_null();
}

void mt_put_json(FILE *stream, json_t *value)
{
    json_dumpf(mt_checked(value), stream, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    json_decref(value);
}

void mt_put_text(FILE *stream, const char *text)
{
    size_t size = (strlen(text) + 1) * ESCAPE_SIZE;
    char *copy = mt_sprintf("%s", text), *safe = mt_allocate(size, 1);
    for (char *rest = copy; rest;) {
        fputs(mt_printable(safe, size, strsep(&rest, "\t")), stream);
        if (rest)
            fputc('\t', stream);
    }
    free(safe);
    free(copy);
}

void mt_put_csv(FILE *stream, const char *text)
{
    char *valid = valid_utf8(text ? text : "");
    const char *quote = strpbrk(valid, ",\"\r\n") ? "\"" : "";
    fputs(quote, stream);
    if (*valid && strchr("=+-@\t\r", *valid))
        fputc('\'', stream);
    for (const char *c = valid; *c; c++) {
        if (*c == '"')
            fputc('"', stream);
        fputc(*c, stream);
    }
    fputs(quote, stream);
    free(valid);
}
