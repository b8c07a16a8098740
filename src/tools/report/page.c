#include "tools/report/page.h"

#include "tools/cli/cli.h"
#include "tools/cli/quote.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_WIDTH = 96 };

void mt_page_text(const struct mt_page *page, enum mt_style style, const char *text)
{
    bool styled = page->colour && style != MT_PLAIN;
    if (styled)
        fputs(style == MT_ALARM ? "\033[1;31m" : "\033[1m", page->stream);
    mt_put_text(page->stream, text);
    if (styled)
        fputs("\033[0m", page->stream);
}

void mt_page_heading(const struct mt_page *page, const char *title)
{
    fputc('\n', page->stream);
    mt_page_text(page, MT_BOLD, title);
    fputc('\n', page->stream);
}

size_t mt_page_table(const struct mt_page *page, const char *title, size_t count)
{
    if (count > page->rows)
        mt_page_heading(page, mt_figure("%s (%zu of %zu)", title, page->rows, count).text);
    else if (count)
        mt_page_heading(page, title);
    return MT_MIN(count, page->rows);
}

void mt_page_paragraph(const struct mt_page *page, const char *lead, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    char *rest = mt_checked(length < 0 ? NULL : text);
    size_t indent = strlen(lead), column = indent;
    fputs(lead, page->stream);
    for (const char *word; (word = strsep(&rest, " "));) {
        if (column > indent && column + 1 + strlen(word) > PAGE_WIDTH) {
            fprintf(page->stream, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            fputc(' ', page->stream);
            column++;
        }
        mt_put_text(page->stream, word);
        column += strlen(word);
    }
    fputc('\n', page->stream);
    free(text);
}
