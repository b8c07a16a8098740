/* Users' text, which may hold any bytes, in the formats that the programs write. */
#ifndef MT_TOOLS_CLI_QUOTE_H
#define MT_TOOLS_CLI_QUOTE_H

#include <jansson.h>
#include <stdio.h>

/* A JSON string, with \xNN spelt out for each byte that is not valid UTF-8; null for NULL. */
json_t *mt_json_text(const char *text);

/* A JSON number; null if `value` is not finite. */
json_t *mt_json_real(double value);

/* Writes `value` on one line, and releases it. Exits if it is NULL, as after a lack of memory. */
void mt_put_json(FILE *stream, json_t *value);

/* Writes text of any length for a terminal, as mt_printable would give it, but keeping tabs. */
void mt_put_text(FILE *stream, const char *text);

/* Writes one CSV field (RFC 4180). An apostrophe precedes text that a spreadsheet would take for a
 * formula. NULL is an empty field. */
void mt_put_csv(FILE *stream, const char *text);

#endif
