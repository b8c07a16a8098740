#include "mpi/tally/observer.h"

#include <stdatomic.h>

struct mt_mpi_observer *_Atomic mt_mpi_observers;

void mt_mpi_observe(struct mt_mpi_observer *observer)
{
    if (atomic_exchange(&observer->added, true))
        return;
    observer->next = mt_mpi_observers;
    while (!atomic_compare_exchange_weak(&mt_mpi_observers, &observer->next, observer))
        ;
}
