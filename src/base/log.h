/* Messages on standard error. Signal-safe. */
#ifndef MT_BASE_LOG_H
#define MT_BASE_LOG_H

#include "base/compiler.h"

/* Writes "memtrace: MESSAGE" as one line, with mt_format's conversions. Keeps errno. */
void mt_log(const char *format, ...) MT_PRINTF(1, 2);

#endif
