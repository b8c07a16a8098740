/* Reading MemGaze's text files: lines of fields with white space between them. Letter case, line
 * ends, blank lines, comments and a byte order mark make no difference. */
#ifndef MT_TOOLS_TRACE_LINES_H
#define MT_TOOLS_TRACE_LINES_H

#include "base/compiler.h"

#include <stdio.h>

struct mt_lines {
    FILE *file;
    const char *path;
    uint64_t number; /* of the current line */
    char *buffer, *rest;
    char *problem; /* the first one, with the file and line; once it is set, nothing more is read */
};

/* Reads from where `file` stands. */
void mt_lines_open(struct mt_lines *lines, FILE *file, const char *path);

/* Leaves the file open. Returns the problem, which the caller frees, or NULL. */
char *mt_lines_close(struct mt_lines *lines);

/* Moves to the next line that holds anything; `rest` is then its text. False at the end. */
bool mt_lines_next(struct mt_lines *lines);

/* Takes the next field from `rest`; NULL if there is none. */
char *mt_lines_field(struct mt_lines *lines);

/* Takes a field that is a number in `base`, 10 or 16, up to `most`. If it is not, the problem says
 * that `what` was expected, and the result is 0. */
uint64_t mt_lines_number(struct mt_lines *lines, int base, uint64_t most, const char *what);

/* Records that `what` was expected where `found` is, which is NULL for the end of the line. */
void mt_lines_expected(struct mt_lines *lines, const char *what, const char *found);

#endif
