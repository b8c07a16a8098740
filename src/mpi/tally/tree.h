/* The binomial tree that joins the ranks. Rank r's children are r + 1, r + 2, r + 4 and so on, up
 * to its lowest set bit, so a subtree is a run of ranks and the depth is log2 of the size. */
#ifndef MT_MPI_TALLY_TREE_H
#define MT_MPI_TALLY_TREE_H

#include "base/compiler.h"

/* Not for rank 0. */
static inline int mt_tree_parent(int rank)
{
    return rank & (rank - 1);
}

static inline int mt_tree_children(int rank, int size)
{
    int count = 0;
    while (!(rank >> count & 1) && rank + (INT64_C(1) << count) < size)
        count++;
    return count;
}

/* In rank order, which is also from the smallest subtree to the largest. */
static inline int mt_tree_child(int rank, int index)
{
    return rank + (1 << index);
}

/* How many rows of its own a rank may send up in a table that grows with the job, so that what
 * rank 0 holds grows no faster than the number of ranks. */
static inline size_t mt_tree_row_budget(int size)
{
    enum { WHOLE_JOB = 1 << 18, FEWEST = 32 };
    return (size_t)MT_MAX(WHOLE_JOB / MT_MAX(size, 1), FEWEST);
}

#endif
