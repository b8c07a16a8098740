/* The layout that the text reports share: headings, paragraphs and lists cut to a length. */
#ifndef MT_TOOLS_REPORT_PAGE_H
#define MT_TOOLS_REPORT_PAGE_H

#include "output/text/figures.h"
#include "output/text/grid.h"

struct mt_page {
    FILE *stream;
    bool colour;
    size_t rows; /* the most that a table shows */
};

enum mt_style { MT_PLAIN, MT_BOLD, MT_ALARM };

/* Like all here, safe for any bytes. */
void mt_page_text(const struct mt_page *page, enum mt_style style, const char *text);

/* A blank line and a heading. */
void mt_page_heading(const struct mt_page *page, const char *title);

/* The heading of a table of `count` rows, or nothing if it has none. Returns how many to show. */
size_t mt_page_table(const struct mt_page *page, const char *title, size_t count);

/* `lead`, then the text, wrapped into lines that are indented to the width of `lead`. */
void mt_page_paragraph(const struct mt_page *page, const char *lead, const char *format, ...)
    MT_PRINTF(3, 4);

#endif
