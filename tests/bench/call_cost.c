/* What a PMPI library adds to a call: the wrapped call against the PMPI_ one, in alternating
 * batches. Prints the medians, in nanoseconds: MPI_Iprobe, each call of an MPI_Irecv, MPI_Send and
 * MPI_Wait to the rank itself, and two gettimeofday calls. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

/* Batches are short, so that most of them escape preemption. */
enum { BATCHES = 201, CALLS = 1000 };

#define NS_PER_CALL(statement)                                                                     \
    ({                                                                                             \
        double start = PMPI_Wtime();                                                               \
        for (int i = 0; i < CALLS; i++)                                                            \
            statement;                                                                             \
        (PMPI_Wtime() - start) * 1e9 / CALLS;                                                      \
    })

#define PROBE(prefix) NS_PER_CALL(prefix##_Iprobe(0, 9, MPI_COMM_WORLD, &flag, &status))
#define MESSAGE(prefix)                                                                            \
    NS_PER_CALL((prefix##_Irecv(in, 8, MPI_INT, 0, 1, MPI_COMM_WORLD, &request),                   \
                 prefix##_Send(out, 8, MPI_INT, 0, 1, MPI_COMM_WORLD),                             \
                 prefix##_Wait(&request, &status)))

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values)
{
    qsort(values, BATCHES, sizeof *values, ascending);
    return values[BATCHES / 2];
}

int main(int argc, char **argv)
{
    double probe[BATCHES], message[BATCHES], clocks[BATCHES];
    int flag, in[8], out[8] = {0};
    struct timeval now;
    MPI_Request request;
    MPI_Status status;
    MPI_Init(&argc, &argv);
    for (int batch = 0; batch < BATCHES; batch++) {
        probe[batch] = PROBE(MPI) - PROBE(PMPI);
        message[batch] = (MESSAGE(MPI) - MESSAGE(PMPI)) / 3;
        clocks[batch] = NS_PER_CALL((gettimeofday(&now, NULL), gettimeofday(&now, NULL)));
    }
    printf("cost %.1f %.1f %.1f\n", median(probe), median(message), median(clocks));
    return MPI_Finalize();
}
