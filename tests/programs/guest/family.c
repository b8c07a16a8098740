/* Work for the processes of a family. Usage:
 *   family work MS          computes for so many milliseconds
 *   family pool COUNT MS    has so many forked workers do that, which leave by _exit
 *   family c11 MS           has a thread of C11 do that
 *   family meet MINE THEIRS makes one file and waits for the other, so that two runs overlap
 * With "mpi" before any of these it is an MPI program, and with "abort" it ends in MPI_Abort. */
#include "work.h"

#include <mpi.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

static void pool(int count, double ms)
{
    for (int i = 0; i < count; i++)
        if (fork() == 0) {
            compute_ms(ms);
            _exit(0);
        }
    for (int status; count--;)
        CHECK(wait(&status) > 0 && status == 0);
}

static int compute_for(void *ms)
{
    compute_ms(strtod(ms, NULL));
    return -7;
}

static void in_c11_thread(char *ms)
{
    thrd_t thread;
    int result = 0;
    CHECK(thrd_create(&thread, compute_for, ms) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success && result == -7);
}

static void meet(const char *mine, const char *theirs)
{
    FILE *file = fopen(mine, "w");
    CHECK(file && fclose(file) == 0);
    while (access(theirs, F_OK) != 0)
        usleep(10000);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3);
    bool aborts = strcmp(argv[1], "abort") == 0, mpi = aborts || strcmp(argv[1], "mpi") == 0;
    char **words = argv + 1 + mpi;
    if (mpi)
        MPI_Init(NULL, NULL);
    if (strcmp(words[0], "pool") == 0)
        pool((int)strtol(words[1], NULL, 10), strtod(words[2], NULL));
    else if (strcmp(words[0], "c11") == 0)
        in_c11_thread(words[1]);
    else if (strcmp(words[0], "meet") == 0)
        meet(words[1], words[2]);
    else
        compute_ms(strtod(words[1], NULL));
    if (aborts)
        MPI_Abort(MPI_COMM_WORLD, 3);
    return mpi ? MPI_Finalize() : 0;
}
