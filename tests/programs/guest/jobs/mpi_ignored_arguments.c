/* Collectives get NULL, junk and MPI_DATATYPE_NULL wherever the standard says an argument is
 * ignored, boundaries talk to MPI_PROC_NULL, and a library's communicator returns errors
 * for invalid arguments while MPI_COMM_WORLD keeps its fatal handler. */
#include "job.h"

enum { ROUNDS = 25, CELLS = 1024, JUNK = 123456789 };
static const int counts[2] = {1, 1}, offsets[2] = {0, 1};
static int errors_reported;

static void in_place_collectives(int rank, int base)
{
    const MPI_Comm world = MPI_COMM_WORLD;
    const MPI_Datatype none = MPI_DATATYPE_NULL;
    int mine = base + rank, v[2] = {mine, mine};
    MPI_Allgather(MPI_IN_PLACE, JUNK, none, v, 1, MPI_INT, world);
    CHECK(v[0] == base && v[1] == base + 1);
    v[1 - rank] = -1;
    MPI_Allgatherv(MPI_IN_PLACE, JUNK, none, v, counts, offsets, MPI_INT, world);
    CHECK(v[0] == base && v[1] == base + 1);
    MPI_Alltoall(MPI_IN_PLACE, JUNK, none, v, 1, MPI_INT, world);
    CHECK(v[0] == mine && v[1] == mine);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, none, v, counts, offsets, MPI_INT, world);
    CHECK(v[0] == base && v[1] == base + 1);
    MPI_Allreduce(MPI_IN_PLACE, v, 2, MPI_INT, MPI_SUM, world);
    CHECK(v[0] == 2 * base && v[1] == 2 * base + 2);

    /* Rank 1 sends a value to the root and gets it back, twice. */
    int echo = -1;
    if (rank == 0) {
        MPI_Gather(MPI_IN_PLACE, JUNK, none, v, 1, MPI_INT, 0, world);
        MPI_Scatter(v, 1, MPI_INT, MPI_IN_PLACE, JUNK, none, 0, world);
        MPI_Gatherv(MPI_IN_PLACE, JUNK, none, v, counts, offsets, MPI_INT, 0, world);
        MPI_Scatterv(v, counts, offsets, MPI_INT, MPI_IN_PLACE, JUNK, none, 0, world);
    } else {
        MPI_Gather(&mine, 1, MPI_INT, NULL, JUNK, none, 0, world);
        MPI_Scatter(NULL, JUNK, none, &echo, 1, MPI_INT, 0, world);
        CHECK(echo++ == mine);
        MPI_Gatherv(&echo, 1, MPI_INT, NULL, NULL, NULL, none, 0, world);
        MPI_Scatterv(NULL, NULL, NULL, none, &echo, 1, MPI_INT, 0, world);
        CHECK(echo == mine + 1);
    }
}

static void open_boundaries(int rank, int base)
{
    int left = rank == 0 ? MPI_PROC_NULL : 0, right = rank == 0 ? 1 : MPI_PROC_NULL;
    int halo = -1, count;
    MPI_Status status;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Sendrecv(&base, 1, MPI_INT, right, 0, &halo, 1, MPI_INT, left, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(halo == (rank == 0 ? -1 : base));
    MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Recv(&halo, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&halo, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && count == 0);
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): waiting for a null request is valid
    CHECK(MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS);
}

static int class_of(int code)
{
    int error_class;
    MPI_Error_class(code, &error_class);
    return error_class;
}

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    errors_reported += *code != MPI_SUCCESS;
}

static void invalid_arguments(MPI_Comm comm)
{
    int v = 0;
    CHECK(class_of(MPI_Send(&v, 1, MPI_INT, JUNK, 0, comm)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Send(&v, -1, MPI_INT, 0, 0, comm)) == MPI_ERR_COUNT);
    CHECK(class_of(MPI_Send(&v, 1, MPI_INT, 0, -7, comm)) == MPI_ERR_TAG);
    CHECK(class_of(MPI_Send(&v, 1, MPI_DATATYPE_NULL, 0, 0, comm)) == MPI_ERR_TYPE);
    CHECK(class_of(MPI_Bcast(&v, 1, MPI_INT, JUNK, comm)) == MPI_ERR_ROOT);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    MPI_Comm returning, counting;
    MPI_Errhandler handler;
    MPI_Comm_dup(MPI_COMM_WORLD, &returning);
    MPI_Comm_set_errhandler(returning, MPI_ERRORS_RETURN);
    MPI_Comm_dup(MPI_COMM_WORLD, &counting);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(counting, handler);

    static unsigned long cells[CELLS];
    unsigned long sum = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        sum += relax(cells, CELLS, 1200);
        in_place_collectives(rank, sum % 1000);
        open_boundaries(rank, sum % 1000);
        invalid_arguments(returning);
        invalid_arguments(counting);
        CHECK(errors_reported == 5 * round);
    }
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&counting);
    MPI_Comm_free(&returning);

    return finish_job(sum);
}
