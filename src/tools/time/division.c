#include "tools/time/division.h"

#include "model/time/divide.h"

#include <math.h>

static const struct {
    const char *key, *name;
} PARTS[MT_SHOWN_PARTS] = {
    [MT_SHOWN_COMPUTE] = {"compute_s", "compute"},
    [MT_SHOWN_SYSTEM] = {"system_s", "system"},
    [MT_SHOWN_BLOCKED] = {"blocked_s", "blocked"},
    [MT_SHOWN_PREEMPTED] = {"preempted_s", "preempted"},
    [MT_SHOWN_MPI_WAIT] = {"mpi_wait_s", "MPI wait"},
    [MT_SHOWN_MPI_TRANSFER] = {"mpi_transfer_s", "MPI transfer"},
    [MT_SHOWN_MEMTRACE] = {"memtrace_s", "memtrace"},
};

const char *mt_shown_part_key(enum mt_shown_part part)
{
    return PARTS[part].key;
}

const char *mt_shown_part_name(enum mt_shown_part part)
{
    return PARTS[part].name;
}

static void unsplit_mpi(struct mt_division *division, double seconds)
{
    division->unsplit_mpi_s = seconds;
    division->part_s[MT_SHOWN_MPI_WAIT] = division->part_s[MT_SHOWN_MPI_TRANSFER] = NAN;
}

static void unsplit_off_cpu(struct mt_division *division, double seconds)
{
    division->unsplit_off_cpu_s = seconds;
    division->part_s[MT_SHOWN_BLOCKED] = division->part_s[MT_SHOWN_PREEMPTED] = NAN;
}

struct mt_division mt_division_of(const struct mt_time_spent *spent, double own_share,
                                  double waiting_share)
{
    double wait_s = spent->mpi > 0 ? spent->mpi * waiting_share : 0;
    struct mt_division division = {.total_s = mt_time_spent_total(spent),
                                   .part_s = {[MT_SHOWN_COMPUTE] = spent->compute * (1 - own_share),
                                              [MT_SHOWN_SYSTEM] = spent->system,
                                              [MT_SHOWN_BLOCKED] = spent->blocked,
                                              [MT_SHOWN_PREEMPTED] = spent->preempted,
                                              [MT_SHOWN_MPI_WAIT] = wait_s,
                                              [MT_SHOWN_MPI_TRANSFER] = spent->mpi - wait_s,
                                              [MT_SHOWN_MEMTRACE] = spent->compute * own_share}};
    if (isnan(wait_s))
        unsplit_mpi(&division, spent->mpi);
    if (spent->off_cpu > 0)
        unsplit_off_cpu(&division, spent->off_cpu + spent->blocked + spent->preempted);
    return division;
}

struct mt_division mt_division_unknown(void)
{
    struct mt_division division = {.total_s = NAN};
    for (size_t part = 0; part < MT_SHOWN_PARTS; part++)
        division.part_s[part] = NAN;
    return division;
}

double mt_division_mpi_s(const struct mt_division *division)
{
    double split = division->part_s[MT_SHOWN_MPI_WAIT] + division->part_s[MT_SHOWN_MPI_TRANSFER];
    return isnan(split) ? division->unsplit_mpi_s : split;
}

double mt_division_off_cpu_s(const struct mt_division *division)
{
    double split = division->part_s[MT_SHOWN_BLOCKED] + division->part_s[MT_SHOWN_PREEMPTED];
    return isnan(split) ? division->unsplit_off_cpu_s : split;
}

void mt_division_add(struct mt_division *sum, const struct mt_division *term, double factor)
{
    double mpi_s = mt_division_mpi_s(sum) + factor * mt_division_mpi_s(term);
    double off_cpu_s = mt_division_off_cpu_s(sum) + factor * mt_division_off_cpu_s(term);
    sum->total_s += factor * term->total_s;
    for (size_t part = 0; part < MT_SHOWN_PARTS; part++)
        sum->part_s[part] += factor * term->part_s[part];
    if (isnan(sum->part_s[MT_SHOWN_MPI_WAIT]))
        unsplit_mpi(sum, mpi_s);
    if (isnan(sum->part_s[MT_SHOWN_BLOCKED]))
        unsplit_off_cpu(sum, off_cpu_s);
}

double mt_waiting_share(const struct mt_time_spent *spent, const struct mt_division *whole)
{
    double sampled = spent->mpi_waiting + spent->mpi_transferring;
    double wait_s = whole->part_s[MT_SHOWN_MPI_WAIT];
    if (isnan(wait_s))
        return NAN;
    if (sampled > 0)
        return spent->mpi_waiting / sampled;
    return wait_s > 0 ? wait_s / mt_division_mpi_s(whole) : 0;
}
