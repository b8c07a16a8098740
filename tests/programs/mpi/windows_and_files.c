/* One-sided calls on a communicator in reverse order, and reads that meet the end of a file.
 * 2 ranks. */
#include "expect.h"

#define D MPI_DOUBLE

static void one_sided(void)
{
    MPI_Comm reversed;
    MPI_Win win;
    MPI_Request request;
    void *base;
    long word = 1, other = 0, old;
    int target = rank; /* the other rank */
    CALL(0, MPI_Comm_split, WORLD, 0, -rank, &reversed);
    CALL(800, MPI_Win_allocate, 800, 8, MPI_INFO_NULL, reversed, &base, &win);
    CALL(0, MPI_Win_lock_all, 0, win);
    CALL(24, MPI_Put, out, 3, D, target, 0, 3, D, win);
    CALL(0, MPI_Put, out, 3, D, MPI_PROC_NULL, 0, 3, D, win);
    CALL(32, MPI_Get, in, 4, D, target, 10, 4, D, win);
    CALL(40, MPI_Accumulate, out, 5, D, target, 20, 5, D, MPI_SUM, win);
    CALL(48, MPI_Get_accumulate, NULL, 0, MPI_DATATYPE_NULL, in + 10, 6, D, target, 30, 6, D,
         MPI_NO_OP, win);
    CALL(8, MPI_Fetch_and_op, &word, &old, MPI_LONG, target, 40, MPI_SUM, win);
    CALL(0, MPI_Win_flush_all, win);
    CALL(16, MPI_Rget, in + 20, 2, D, target, 60, 2, D, win, &request);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALL(0, MPI_Compare_and_swap, &word, &other, &old, MPI_LONG, MPI_PROC_NULL, 50, win);
    CALL(0, MPI_Win_unlock_all, win);
    CALL(0, MPI_Win_free, &win);
}

static void files(void)
{
    MPI_File file;
    MPI_Request request;
    char name[32];
    snprintf(name, sizeof name, "file.%d", rank);
    CALL(0, MPI_File_open, MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
         &file);
    CALL(16, MPI_File_write, file, out, 2, D, MPI_STATUS_IGNORE);
    CALL(24, MPI_File_write_at_all, file, 16, out, 3, D, MPI_STATUS_IGNORE);
    CALL(40, MPI_File_iwrite_at, file, 40, out, 5, D, &request);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALL(0, MPI_File_sync, file);
    CALL(80 - 16, MPI_File_read, file, in, 100, D, MPI_STATUS_IGNORE);
    CALL(8, MPI_File_read_at, file, 72, in, 100, D, MPI_STATUS_IGNORE);
    CALL(0, MPI_File_read_at, file, 0, in, 0, D, MPI_STATUS_IGNORE);
    CALL(32, MPI_File_iread_at, file, 0, in, 4, D, &request);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALL(48, MPI_File_read_at_all, file, 0, in, 6, D, MPI_STATUS_IGNORE);
    CALL(56, MPI_File_iread_at_all, file, 0, in, 7, D, &request);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALL(24, MPI_File_read_at_all_begin, file, 0, in, 3, D);
    CALL(0, MPI_File_read_at_all_end, file, in, MPI_STATUS_IGNORE);
    CALL(0, MPI_File_close, &file);
}

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    one_sided();
    files();
    return end();
}
