/* A library keeps a wildcard receive posted for the whole run and shuts down from an attribute
 * callback inside MPI_Finalize. The application has by then changed directory and chosen a
 * locale with a decimal comma; both must survive. */
#include "job.h"

#include <limits.h>
#include <locale.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ROUNDS = 100, CELLS = 1024, SHUTDOWN_TAG = 4711 };
static MPI_Request listener;
static unsigned long inbox[1024], sum, total;
static int rank, copies, shutdowns;

static void write_file(const char *name, const char *text)
{
    FILE *file = fopen(name, "w");
    CHECK(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Compiles a minimal locale into the current directory if no German one is installed. */
static void use_decimal_comma(const char *directory)
{
    if (setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        return;
    write_file("ascii", "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\n"
                        "CHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n");
    write_file("numeric", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\n"
                          "grouping 3\nEND LC_NUMERIC\n");
    CHECK(system("localedef -c -f ./ascii -i ./numeric ./comma 2>/dev/null") != -1);
    setenv("LOCPATH", directory, 1);
    CHECK(setlocale(LC_NUMERIC, "comma") != NULL);
}

static void check_surroundings(const char *directory)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%.2f", 1.5);
    CHECK(strcmp(text, "1,50") == 0);
    CHECK(getcwd(text, sizeof text) != NULL && strcmp(text, directory) == 0);
}

/* The program never duplicates a communicator, so this is never due to run. */
static int on_copy(MPI_Comm comm, int key, void *extra, void *in, void *out, int *keep)
{
    (void)comm, (void)key, (void)extra, (void)in, (void)out;
    copies++;
    *keep = 0;
    return MPI_SUCCESS;
}

static int on_shutdown(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    int finalized, count;
    MPI_Status status;
    MPI_Finalized(&finalized);
    CHECK(!finalized);
    MPI_Send(&sum, 1, MPI_UNSIGNED_LONG, 1 - rank, SHUTDOWN_TAG, MPI_COMM_WORLD);
    MPI_Wait(&listener, &status); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): main posted it
    MPI_Get_count(&status, MPI_UNSIGNED_LONG, &count);
    CHECK(status.MPI_TAG == SHUTDOWN_TAG && count == 1 && inbox[0] == sum);
    MPI_Allreduce(&sum, &total, 1, MPI_UNSIGNED_LONG, MPI_SUM, MPI_COMM_WORLD);
    shutdowns++;
    return MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    int world_key, self_key;
    MPI_Irecv(inbox, 1024, MPI_UNSIGNED_LONG, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
              &listener);
    MPI_Comm_create_keyval(on_copy, MPI_COMM_NULL_DELETE_FN, &world_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, world_key, NULL);
    MPI_Comm_create_keyval(on_copy, on_shutdown, &self_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, self_key, NULL);

    char name[] = "output.XXXXXX", directory[PATH_MAX];
    CHECK(mkdtemp(name) != NULL && chdir(name) == 0 && getcwd(directory, sizeof directory) != NULL);
    use_decimal_comma(directory);

    static unsigned long cells[CELLS];
    for (int round = 0; round < ROUNDS; round++) {
        int arrived;
        sum += relax(cells, CELLS, 300);
        MPI_Test(&listener, &arrived, MPI_STATUS_IGNORE);
        CHECK(!arrived);
        check_surroundings(directory);
        MPI_Barrier(MPI_COMM_WORLD);
    }

    MPI_Finalize();
    CHECK(shutdowns == 1 && total == 2 * sum);
    CHECK(copies == 0);
    check_surroundings(directory);
    if (rank == 0)
        printf("ok %lu\n", total);
    return 0;
}
