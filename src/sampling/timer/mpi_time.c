#include "sampling/timer/mpi_time.h"

static struct mt_mpi_time (*_Atomic reader)(const struct mt_thread *);

void mt_time_watch_mpi(struct mt_mpi_time (*read)(const struct mt_thread *thread))
{
    reader = read;
}

struct mt_mpi_time mt_time_in_mpi(const struct mt_thread *thread)
{
    return reader ? reader(thread) : (struct mt_mpi_time){0};
}
