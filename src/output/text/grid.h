/* Text tables whose columns fit their contents. Cells may hold any bytes (base/printable.h).
 *
 *     struct mt_grid grid = {0};
 *     MT_CELLS(&grid, ">time", "function");       the titles; ">" aligns a column to the right
 *     mt_grid_end_row(&grid);
 *     MT_GRID_ROW(&grid, mt_percent(share).text, name);
 *     mt_grid_print(&grid, stream); */
#ifndef MT_OUTPUT_TEXT_GRID_H
#define MT_OUTPUT_TEXT_GRID_H

#include "base/buffer.h"

#include <stdio.h>

enum { MT_GRID_COLUMNS = 24 };

struct mt_grid {
    struct mt_buffer cells; /* each ends in a tab, and each row in a newline */
    size_t rows, column;
    int widths[MT_GRID_COLUMNS]; /* of the rows after the titles */
    bool right[MT_GRID_COLUMNS];
};

void mt_grid_add(struct mt_grid *grid, const char *const *cells, size_t count);
void mt_grid_end_row(struct mt_grid *grid);

/* Prints the table, indented, without the columns that are empty in every row, and releases it. */
void mt_grid_print(struct mt_grid *grid, FILE *stream);

#define MT_CELLS(grid, ...)                                                                        \
    mt_grid_add(grid, (const char *const[]){__VA_ARGS__},                                          \
                sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))
#define MT_GRID_ROW(grid, ...) (MT_CELLS(grid, __VA_ARGS__), mt_grid_end_row(grid))

#endif
