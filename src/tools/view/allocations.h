/* The user's line that made an allocation, from the return addresses that led to it. */
#ifndef MT_TOOLS_VIEW_ALLOCATIONS_H
#define MT_TOOLS_VIEW_ALLOCATIONS_H

#include "tools/view/spot.h"

/* A call in the user's code. */
struct mt_allocating_call {
    struct mt_spot spot;
    const char *name;   /* "grid.c:41", or "setup@0x1234" if the binary has no lines */
    const char *module; /* its path */
    const void *id;     /* equal for equal lines, and for equal addresses that have no line */
    size_t frame;       /* the index of its return address */
    uint64_t offset;    /* that return address */
};

enum { MT_MOST_ALLOCATING_CALLS = 8 };

struct mt_allocation {
    /* MT_OWNER_USER also for what MPI allocates on request, as in MPI_Alloc_mem. */
    enum mt_owner owner;
    /* The user's line and then its callers. If the path has none of the user's code, its outermost
     * frame stands in. `count` is 0 only for an empty path. */
    struct mt_allocating_call calls[MT_MOST_ALLOCATING_CALLS];
    size_t count;
};

/* One for each row of the object table, or of the heap_path table. Free the result. */
struct mt_allocation *mt_object_allocations(struct mt_view *view);
struct mt_allocation *mt_heap_path_allocations(struct mt_view *view);

/* Among allocations by one line, the index in `calls` of the first caller in which they differ; 0
 * if there is none. One that has no call at an index, such as a thread's, differs in nothing. */
size_t mt_allocations_fork(const struct mt_allocation *const *allocations, size_t count);

#endif
