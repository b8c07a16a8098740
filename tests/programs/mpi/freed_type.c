/* One thread frees a datatype while another's blocking send still uses it, which
 * MPI allows. Rank 0 sends 5 messages of 800,000 bytes to rank 1. */
#include <mpi.h>
#include <pthread.h>

enum { COUNT = 100000, ROUNDS = 5 };
static double data[2 * COUNT];
static MPI_Datatype type;
static MPI_Comm reversed;

static void *send_it(void *unused)
{
    MPI_Ssend(data, 1, type, 0, 0, reversed);
    return unused;
}

static void free_while_sending(void)
{
    pthread_t sender;
    MPI_Type_vector(COUNT, 1, 2, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    pthread_create(&sender, NULL, send_it, NULL);
    MPI_Recv(NULL, 0, MPI_INT, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* it has begun */
    MPI_Type_free(&(MPI_Datatype){type});
    MPI_Send(NULL, 0, MPI_INT, 1, 2, MPI_COMM_WORLD);
    pthread_join(sender, NULL);
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    for (int round = 0; round < ROUNDS; round++) {
        if (rank == 0) {
            free_while_sending();
            continue;
        }
        MPI_Probe(1, 0, reversed, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_INT, 0, 1, MPI_COMM_WORLD);
        MPI_Recv(NULL, 0, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(data, COUNT, MPI_DOUBLE, 1, 0, reversed, MPI_STATUS_IGNORE);
    }
    /* A call that fails moves nothing, though its arguments were read ahead of it. */
    MPI_Comm_set_errhandler(reversed, MPI_ERRORS_RETURN);
    if (MPI_Ssend(data, COUNT, MPI_DOUBLE, 99, 0, reversed) == MPI_SUCCESS)
        return 1;
    MPI_Comm_free(&reversed);
    return MPI_Finalize();
}
