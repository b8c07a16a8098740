#include "model/time/divide.h"

#include <math.h>

enum { OUTSIDE, INSIDE };

/* Samples lose their say over about a hundred instants, so that a new phase is soon learnt. */
static const double MEMORY_NS = 1e9;
/* What is assumed without samples counts as much as one sample. */
static const double ASSUMED_NS = 1e7;

void mt_divider_restart(struct mt_divider *divider, const struct mt_time_reading *reading)
{
    divider->last = *reading;
    divider->mpi_owed = 0;
}

void mt_divider_see(struct mt_divider *divider, enum mt_time_part part, bool in_mpi, double ns)
{
    divider->seen[part][in_mpi] += ns;
}

static double clamp(double value, double low, double high)
{
    return fmax(low, fmin(value, high));
}

static double growth(uint64_t before, uint64_t now)
{
    return now > before ? (double)(now - before) : 0;
}

/* The share of its time on one side of MPI that the thread has lately spent in `part`. */
static double rate(const struct mt_divider *divider, enum mt_time_part part, int side)
{
    /* MPI libraries spin by default, so they are taken not to sleep until they are seen to. */
    bool sleeps = part == MT_TIME_BLOCKED || part == MT_TIME_UNKNOWN;
    double assumed = sleeps && side == INSIDE ? 0.05 : 0.5;
    return (divider->seen[part][side] + assumed * ASSUMED_NS) /
           (divider->recent[side] + ASSUMED_NS);
}

/* Takes `ns` of `part` out of the `room` on the two sides, and returns what lies outside MPI. */
static double take(const struct mt_divider *divider, enum mt_time_part part, double ns,
                   double room[2])
{
    double outside = room[OUTSIDE] * rate(divider, part, OUTSIDE);
    double both = outside + room[INSIDE] * rate(divider, part, INSIDE);
    double taken = both > 0 ? ns * outside / both : 0;
    taken = fmin(fmax(taken, ns - room[INSIDE]), room[OUTSIDE]);
    room[OUTSIDE] -= taken;
    room[INSIDE] = fmax(room[INSIDE] - (ns - taken), 0);
    return taken;
}

static void forget_slowly(struct mt_divider *divider, const double room[2])
{
    double kept = exp(-(room[OUTSIDE] + room[INSIDE]) / MEMORY_NS);
    for (int side = OUTSIDE; side <= INSIDE; side++) {
        divider->recent[side] = (divider->recent[side] + room[side]) * kept;
        for (int part = 0; part < MT_TIME_PARTS; part++)
            divider->seen[part][side] *= kept;
    }
}

/* The totals of the interval, on both sides of MPI together. */
static void measure(struct mt_divider *divider, const struct mt_time_reading *now, double wall,
                    double totals[MT_TIME_PARTS])
{
    const struct mt_time_reading *last = &divider->last;
    double cpu = fmin(growth(last->cpu, now->cpu), wall), off_cpu = wall - cpu;
    double system = growth(last->system_sampled, now->system_sampled);
    double sampled = system + growth(last->user_sampled, now->user_sampled);
    if (sampled > 0)
        divider->system_share = system / sampled;
    totals[MT_TIME_SYSTEM] = cpu * divider->system_share;
    if (!last->has_run_delay || !now->has_run_delay) {
        totals[MT_TIME_UNKNOWN] = off_cpu;
        return;
    }
    /* Time that a hypervisor gave to another machine is in neither the CPU clock nor the delay. */
    double delay =
        now->never_slept ? off_cpu : fmin(growth(last->run_delay, now->run_delay), off_cpu);
    totals[MT_TIME_BLOCKED] = off_cpu - delay;
    totals[MT_TIME_PREEMPTED] = fmax(delay - growth(last->own_threads, now->own_threads), 0);
}

struct mt_time_spent mt_divide(struct mt_divider *divider, const struct mt_time_reading *reading)
{
    double wall = growth(divider->last.wall, reading->wall), totals[MT_TIME_PARTS] = {0};
    measure(divider, reading, wall, totals);
    divider->mpi_owed += (double)(reading->mpi - divider->last.mpi);
    double mpi = clamp(divider->mpi_owed, 0, wall), room[2] = {wall - mpi, mpi};
    divider->mpi_owed -= mpi;
    divider->last = *reading;
    forget_slowly(divider, room);

    struct mt_time_spent ns = {.mpi = mpi}, seconds = {0};
    ns.blocked = take(divider, MT_TIME_BLOCKED, totals[MT_TIME_BLOCKED], room);
    ns.off_cpu = take(divider, MT_TIME_UNKNOWN, totals[MT_TIME_UNKNOWN], room);
    ns.preempted = take(divider, MT_TIME_PREEMPTED, totals[MT_TIME_PREEMPTED], room);
    ns.mpi_preempted = fmax(totals[MT_TIME_PREEMPTED] - ns.preempted, 0);
    ns.system = take(divider, MT_TIME_SYSTEM, totals[MT_TIME_SYSTEM], room);
    ns.compute = room[OUTSIDE];
    mt_time_spent_add(&seconds, &ns, 1e-9);
    return seconds;
}

void mt_time_spent_add(struct mt_time_spent *sum, const struct mt_time_spent *term, double factor)
{
    sum->compute += factor * term->compute;
    sum->system += factor * term->system;
    sum->blocked += factor * term->blocked;
    sum->preempted += factor * term->preempted;
    sum->off_cpu += factor * term->off_cpu;
    sum->mpi += factor * term->mpi;
    sum->mpi_preempted += factor * term->mpi_preempted;
    sum->mpi_waiting += factor * term->mpi_waiting;
    sum->mpi_transferring += factor * term->mpi_transferring;
}

double mt_time_spent_total(const struct mt_time_spent *spent)
{
    return spent->compute + spent->system + spent->blocked + spent->preempted + spent->off_cpu +
           spent->mpi;
}
