#include "output/text/grid.h"

#include "base/printable.h"

#include <string.h>

enum { LONGEST_CELL = 160, GAP = 2 };

static int characters(const char *text, size_t size)
{
    int count = 0;
    for (size_t i = 0; i < size; i++)
        count += (text[i] & 0xc0) != 0x80;
    return count;
}

void mt_grid_add(struct mt_grid *grid, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count && grid->column < MT_GRID_COLUMNS; i++, grid->column++) {
        char safe[LONGEST_CELL];
        bool right = grid->rows == 0 && cells[i][0] == '>';
        size_t size = strlen(mt_printable(safe, sizeof safe, cells[i] + right));
        grid->right[grid->column] |= right;
        if (grid->rows)
            grid->widths[grid->column] = MT_MAX(grid->widths[grid->column], characters(safe, size));
        mt_buffer_append(&grid->cells, safe, size);
        mt_buffer_append(&grid->cells, "\t", 1);
    }
}

void mt_grid_end_row(struct mt_grid *grid)
{
    mt_buffer_append(&grid->cells, "\n", 1);
    grid->rows++;
    grid->column = 0;
}

/* Returns the next row. Padding is held back until text follows it. */
static const char *print_row(struct mt_grid *grid, const char *cell, FILE *stream)
{
    int pending = 0;
    for (size_t column = 0; *cell != '\n'; column++) {
        size_t size = strcspn(cell, "\t");
        int *width = &grid->widths[column], used = characters(cell, size);
        if (*width) {
            *width = MT_MAX(*width, used);
            pending += GAP + (grid->right[column] ? *width - used : 0);
            int shown = (int)size - (size && cell[size - 1] == ' ');
            if (shown) {
                fprintf(stream, "%*s%.*s", pending, "", shown, cell);
                pending = 0;
            }
            pending += (int)size - shown + (grid->right[column] ? 0 : *width - used);
        }
        cell += size + 1;
    }
    fputc('\n', stream);
    return cell + 1;
}

void mt_grid_print(struct mt_grid *grid, FILE *stream)
{
    mt_buffer_append(&grid->cells, "", 1);
    const char *row = (const char *)grid->cells.bytes;
    if (grid->cells.failed)
        fputs("  (out of memory)\n", stream);
    else if (grid->rows > 1)
        while (*row)
            row = print_row(grid, row, stream);
    mt_buffer_free(&grid->cells);
    *grid = (struct mt_grid){0};
}
