/* How an optional feature sees MPI calls. While there is no observer, a call pays one test. */
#ifndef MT_MPI_TALLY_OBSERVER_H
#define MT_MPI_TALLY_OBSERVER_H

#include "mpi/tally/open_call.h"

/* Every hook is optional. */
struct mt_mpi_observer {
    /* A followed call begins, and its clock has not started; it has ended. */
    void (*begin)(const struct mt_mpi_call *call);
    void (*end)(const struct mt_mpi_call *call);
    /* It is about to be counted. The hook may fill in its own fields of the receipt. */
    void (*count)(const struct mt_mpi_call *call, struct mt_mpi_receipt *receipt);
    /* See mt_mpi_credit. */
    void (*credit)(const struct mt_mpi_receipt *receipt, uint64_t bytes, int source);
    /* The event trace is switched on or off. */
    void (*tracing)(bool on);

    struct mt_mpi_observer *next;
    _Atomic bool added;
};

extern struct mt_mpi_observer *_Atomic mt_mpi_observers;

/* Adds an observer for good, from any thread. Adding it again does nothing. */
void mt_mpi_observe(struct mt_mpi_observer *observer);

/* Calls one hook of every observer that has it. `arguments` is in parentheses. */
#define MT_MPI_TELL(hook, arguments)                                                               \
    do {                                                                                           \
        for (const struct mt_mpi_observer *told = mt_mpi_observers; told; told = told->next)       \
            if (told->hook)                                                                        \
                told->hook arguments;                                                              \
    } while (0)

#endif
