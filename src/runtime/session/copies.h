/* A program that is linked with one of our libraries may have another preloaded as well. */
#ifndef MT_RUNTIME_SESSION_COPIES_H
#define MT_RUNTIME_SESSION_COPIES_H

#include <stdbool.h>

/* Whether this copy of the library is the one that the loader's symbol lookup finds first. */
bool mt_copy_is_first(void);

#endif
