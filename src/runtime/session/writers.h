/* The ranks that the user chose to write per-rank files. */
#ifndef MT_RUNTIME_SESSION_WRITERS_H
#define MT_RUNTIME_SESSION_WRITERS_H

#include "base/compiler.h"

/* Whether `rank` is 0, is in SAVE_LIST, or SAVE_ALL_TASKS is on. Warns of a bad entry. */
bool mt_writer_chosen(int rank);

/* Whether SAVE_LIST alone decides: otherwise mt_outcome's `writing_rank` may add further ranks. */
bool mt_writers_listed(void);

#endif
