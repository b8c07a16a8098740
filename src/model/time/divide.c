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

/* How much recent samples speak for `part` lying on one side of MPI. Without samples, a part is
 * taken to be spread like the time itself; but MPI libraries spin by default, and seldom sleep. */
static double evidence(const struct mt_divider *divider, enum mt_time_part part, int side)
{
    bool sleeps = part == MT_TIME_BLOCKED || part == MT_TIME_UNKNOWN;
    double spread =
        (divider->recent[side] + 1) / (divider->recent[OUTSIDE] + divider->recent[INSIDE] + 2);
    return divider->seen[part][side] + ASSUMED_NS * spread * (sleeps && side == INSIDE ? 0.1 : 1);
}

/* Finds how much of each total lies outside MPI. The samples give each part's odds of that. All
 * odds are then multiplied by the one factor, found by bisection, at which the parts outside MPI
 * fill the time outside MPI. This is iterative proportional fitting, for a table of two columns. */
static void fit(const struct mt_divider *divider, const double totals[MT_TIME_PARTS],
                const double room[2], double outside[MT_TIME_PARTS])
{
    enum { HALVINGS = 48 };
    double odds[MT_TIME_PARTS], low = 0, high = 1;
    for (int part = 0; part < MT_TIME_PARTS; part++) {
        odds[part] = evidence(divider, part, OUTSIDE) / evidence(divider, part, INSIDE);
        outside[part] = room[OUTSIDE] > 0 ? totals[part] : 0;
    }
    for (int step = 0; step < HALVINGS && room[OUTSIDE] > 0 && room[INSIDE] > 0; step++) {
        double middle = (low + high) / 2, sum = 0;
        for (int part = 0; part < MT_TIME_PARTS; part++) {
            outside[part] = totals[part] * middle * odds[part] / (middle * odds[part] + 1 - middle);
            sum += outside[part];
        }
        *(sum < room[OUTSIDE] ? &low : &high) = middle;
    }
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

    double outside[MT_TIME_PARTS];
    totals[MT_TIME_COMPUTE] = fmax(wall - totals[MT_TIME_SYSTEM] - totals[MT_TIME_BLOCKED] -
                                       totals[MT_TIME_PREEMPTED] - totals[MT_TIME_UNKNOWN],
                                   0);
    fit(divider, totals, room, outside);
    struct mt_time_spent seconds = {0};
    struct mt_time_spent ns = {
        .system = outside[MT_TIME_SYSTEM],
        .blocked = outside[MT_TIME_BLOCKED],
        .preempted = outside[MT_TIME_PREEMPTED],
        .off_cpu = outside[MT_TIME_UNKNOWN],
        .mpi = mpi,
        .mpi_preempted = clamp(totals[MT_TIME_PREEMPTED] - outside[MT_TIME_PREEMPTED], 0, mpi)};
    ns.compute = fmax(wall - mt_time_spent_total(&ns), 0);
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
