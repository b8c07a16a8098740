#include "tools/html/html.h"

#include "tools/cli/cli.h"
#include "tools/html/data.h"

#include <stdlib.h>
#include <string.h>

/* From assets.S. */
extern const char mt_html_page[], mt_html_style[], mt_html_script[];

/* Without "<", no text can end the script element or open a comment in it. */
static void put_data(FILE *stream, const struct mt_summary *summary)
{
    json_t *data = mt_page_data(summary);
    char *text = mt_checked(json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(6)));
    for (char *rest = text; rest;) {
        fputs(strsep(&rest, "<"), stream);
        if (rest)
            fputs("\\u003c", stream);
    }
    free(text);
    json_decref(data);
}

/* Writes the page from `rest` up to `marker`, and returns what follows the marker. */
static const char *put_until(FILE *stream, const char *rest, const char *marker)
{
    const char *found = strstr(rest, marker);
    fwrite(rest, 1, (size_t)(found - rest), stream);
    return found + strlen(marker);
}

void mt_report_html(FILE *stream, const struct mt_summary *summary)
{
    const char *rest = put_until(stream, mt_html_page, "@STYLE@");
    fputs(mt_html_style, stream);
    rest = put_until(stream, rest, "@DATA@");
    put_data(stream, summary);
    rest = put_until(stream, rest, "@SCRIPT@");
    fputs(mt_html_script, stream);
    fputs(rest, stream);
}
