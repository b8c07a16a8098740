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

void mt_time_split_mpi(uint64_t ns, uint32_t context, double seconds, bool waiting)
{
    (void)ns, (void)context, (void)seconds, (void)waiting;
}

void mt_time_split_done(void)
{
}
