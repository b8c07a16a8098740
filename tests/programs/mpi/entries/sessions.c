/* A program that never calls MPI_Init. It sends 8 bytes from rank 0 to rank 1 in each of two
 * sessions. With the argument `apart`, it makes no communicator of all ranks, and sends nothing. */
#include <mpi.h>
#include <string.h>

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5 /* or else it does not link */

static void use_session(const char *set)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    int rank, size;
    double value = 0;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, set, &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    if (size > 1 && rank == 0)
        MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, comm);
    else if (rank == 1)
        MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

int main(int argc, char **argv)
{
    if (strcmp(argv[argc - 1], "apart") == 0) {
        use_session("mpi://SELF");
        return 0;
    }
    /* MPICH 4.0 cannot start again once its last session is closed, so one stays open. */
    MPI_Session outer;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &outer);
    use_session("mpi://WORLD");
    use_session("mpi://WORLD");
    return MPI_Session_finalize(&outer);
}

#endif
