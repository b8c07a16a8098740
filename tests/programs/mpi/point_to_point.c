/* Every way to send, receive and complete, with messages shorter than their buffers. 2 ranks. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "expect.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MANY = 40, TAG = 5 };

static int peer;

/* Posts receives of up to 10 doubles, and sends the peer 1, 2, 3, 1, ... doubles. */
static void exchange(int count, MPI_Request *requests)
{
    for (int i = 0; i < count; i++)
        CALL(8 * (1 + i % 3), MPI_Irecv, in + 10 * i, 10, MPI_DOUBLE, MPI_ANY_SOURCE, i, WORLD,
             &requests[i]);
    for (int i = 0; i < count; i++)
        CALL(8 * (1 + i % 3), MPI_Send, out, 1 + i % 3, MPI_DOUBLE, peer, i, WORLD);
}

static void completions(int count, MPI_Status *status, MPI_Status *statuses)
{
    MPI_Request requests[MANY];
    int flag, index, done, indices[MANY];
    exchange(count, requests);
    for (int i = 0; i < count; i++)
        CALL(0, MPI_Wait, &requests[i], status);
    exchange(count, requests);
    for (int i = 0; i < count; i += flag)
        CALL(0, MPI_Test, &requests[i], &flag, status);
    exchange(count, requests);
    CALL(0, MPI_Waitall, count, requests, statuses);
    exchange(count, requests);
    for (flag = 0; !flag;)
        CALL(0, MPI_Testall, count, requests, &flag, statuses);
    exchange(count, requests);
    for (index = 0; index != MPI_UNDEFINED;)
        CALL(0, MPI_Waitany, count, requests, &index, status);
    exchange(count, requests);
    for (flag = 0; !flag || index != MPI_UNDEFINED;)
        CALL(0, MPI_Testany, count, requests, &index, &flag, status);
    exchange(count, requests);
    for (done = 0; done != MPI_UNDEFINED;)
        CALL(0, MPI_Waitsome, count, requests, &done, indices, statuses);
    exchange(count, requests);
    for (done = 0; done != MPI_UNDEFINED;)
        CALL(0, MPI_Testsome, count, requests, &done, indices, statuses);
}

static void blocking(void)
{
    MPI_Request request;
    MPI_Message message;
    CALL(16 + 16, MPI_Sendrecv, out, 2, MPI_DOUBLE, peer, TAG, in, 99, MPI_DOUBLE, peer, TAG, WORLD,
         MPI_STATUS_IGNORE);
    CALL(24 + 24, MPI_Sendrecv_replace, in, 3, MPI_DOUBLE, peer, TAG, peer, TAG, WORLD,
         MPI_STATUS_IGNORE);
    CALL(32, MPI_Issend, out, 4, MPI_DOUBLE, peer, TAG, WORLD, &request);
    CALL(0, MPI_Mprobe, peer, TAG, WORLD, &message, MPI_STATUS_IGNORE);
    CALL(32, MPI_Mrecv, in, 99, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALL(40, MPI_Send, out, 5, MPI_DOUBLE, peer, TAG, WORLD);
    CALL(0, MPI_Mprobe, peer, TAG, WORLD, &message, MPI_STATUS_IGNORE);
    CALL(40, MPI_Imrecv, in, 99, MPI_DOUBLE, &message, &request);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);

    /* Part of one item of a derived type. */
    MPI_Datatype ten;
    CALL(0, MPI_Type_vector, 10, 1, 2, MPI_DOUBLE, &ten);
    CALL(0, MPI_Type_commit, &ten);
    CALL(56, MPI_Send, out, 7, MPI_DOUBLE, peer, TAG, WORLD);
    CALL(56, MPI_Recv, in, 1, ten, peer, TAG, WORLD, MPI_STATUS_IGNORE);
    CALL(48, MPI_Irecv, in, 1, ten, peer, TAG, WORLD, &request);
    CALL(0, MPI_Type_free, &ten);
    CALL(48, MPI_Send, out, 6, MPI_DOUBLE, peer, TAG, WORLD);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);
}

static void nothing_arrives(void)
{
    MPI_Request request;
    CALL(0, MPI_Ssend, out, 9, MPI_DOUBLE, MPI_PROC_NULL, TAG, WORLD);
    CALL(0, MPI_Recv, in, 9, MPI_DOUBLE, MPI_PROC_NULL, TAG, WORLD, MPI_STATUS_IGNORE);
    CALL(0, MPI_Irecv, in, 9, MPI_DOUBLE, MPI_PROC_NULL, TAG, WORLD, &request);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALL(0, MPI_Irecv, in, 9, MPI_DOUBLE, peer, 999, WORLD, &request);
    CALL(0, MPI_Cancel, &request);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);

    MPI_Comm lenient;
    CALL(0, MPI_Comm_dup, WORLD, &lenient);
    CALL(0, MPI_Comm_set_errhandler, lenient, MPI_ERRORS_RETURN);
    CHECK(CALL(0, MPI_Send, out, 9, MPI_DOUBLE, 77, TAG, lenient) != MPI_SUCCESS);
    CALL(0, MPI_Comm_free, &lenient);
}

static void unusual_endings(void)
{
    MPI_Request request;
    int flag = 0;
    exchange(1, &request);
    while (!flag)
        CALL(0, MPI_Request_get_status, request, &flag, MPI_STATUS_IGNORE);
    CALL(0, MPI_Request_free, &request);

    /* Completed behind our back: its bytes are unknown, and its handle goes to a send. */
    CALL(0, MPI_Irecv, in, 10, MPI_DOUBLE, peer, TAG, WORLD, &request);
    CALL(8, MPI_Send, out, 1, MPI_DOUBLE, peer, TAG, WORLD);
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
    CALL(16, MPI_Issend, out, 2, MPI_DOUBLE, peer, TAG, WORLD, &request);
    CALL(16, MPI_Recv, in, 10, MPI_DOUBLE, peer, TAG, WORLD, MPI_STATUS_IGNORE);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);
}

static void persistent(void)
{
    MPI_Request requests[4];
    for (int i = 0; i < 2; i++) {
        CALL(0, MPI_Recv_init, in + 100 * i, 100, MPI_DOUBLE, peer, i, WORLD, &requests[i]);
        CALL(0, MPI_Send_init, out, 1 + i, MPI_DOUBLE, peer, i, WORLD, &requests[2 + i]);
    }
    for (int round = 0; round < 3; round++) {
        CALL(2 * (8 + 16), MPI_Startall, 4, requests);
        CALL(0, MPI_Waitall, 4, requests, MPI_STATUSES_IGNORE);
        CALL(16, MPI_Start, &requests[1]);
        CALL(16, MPI_Start, &requests[3]);
        CALL(0, MPI_Waitall, 4, requests, MPI_STATUSES_IGNORE);
        CALL(0, MPI_Wait, &requests[1], MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < 4; i++)
        CALL(0, MPI_Request_free, &requests[i]);
}

/* A message of over 2 GiB, to a buffer in which the same few pages are mapped again and again. */
static void huge_message(MPI_Datatype mebibyte)
{
    enum { MEBIBYTES = 2049, PIECE = 1 << 20 };
    char *bytes =
        mmap(NULL, (size_t)MEBIBYTES * PIECE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int fd = memfd_create("piece", 0);
    CHECK(bytes != MAP_FAILED && ftruncate(fd, PIECE) == 0);
    for (size_t i = 0; i < MEBIBYTES; i++)
        CHECK(mmap(bytes + i * PIECE, PIECE, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, 0) != MAP_FAILED);
    if (rank == 0)
        CALL(2049LL << 20, MPI_Ssend, bytes, MEBIBYTES, mebibyte, peer, TAG, WORLD);
    else
        CALL(2049LL << 20, MPI_Recv, bytes, MEBIBYTES, mebibyte, peer, TAG, WORLD,
             MPI_STATUS_IGNORE);
}

static void huge(void)
{
    MPI_Datatype mebibyte;
    CALL(0, MPI_Type_contiguous, 1 << 20, MPI_BYTE, &mebibyte);
    CALL(0, MPI_Type_commit, &mebibyte);
    huge_message(mebibyte);
    CALL(0, MPI_Type_free, &mebibyte);
}

static void mpi_4(void)
{
#if MPI_VERSION >= 4
    MPI_Request requests[2];
    CALL(24, MPI_Irecv_c, in, 99, MPI_DOUBLE, peer, TAG, WORLD, &requests[0]);
    CALL(24, MPI_Send_c, out, 3, MPI_DOUBLE, peer, TAG, WORLD);
    CALL(0, MPI_Wait, &requests[0], MPI_STATUS_IGNORE);
    CALL(16 + 16, MPI_Isendrecv, out, 2, MPI_DOUBLE, peer, TAG, in, 2, MPI_DOUBLE, peer, TAG, WORLD,
         &requests[0]);
    CALL(0, MPI_Wait, &requests[0], MPI_STATUS_IGNORE);
    CALL(24 + 24, MPI_Isendrecv_replace, in, 3, MPI_DOUBLE, peer, TAG, peer, TAG, WORLD,
         &requests[0]);
    CALL(0, MPI_Wait, &requests[0], MPI_STATUS_IGNORE);
#endif
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MPI_Request parts[2];
    CALL(0, MPI_Psend_init, out, 4, 5, MPI_DOUBLE, peer, TAG, WORLD, MPI_INFO_NULL, &parts[0]);
    CALL(0, MPI_Precv_init, in, 4, 5, MPI_DOUBLE, peer, TAG, WORLD, MPI_INFO_NULL, &parts[1]);
    CALL(2 * 160, MPI_Startall, 2, parts);
    CALL(0, MPI_Pready_range, 0, 3, parts[0]);
    CALL(0, MPI_Waitall, 2, parts, MPI_STATUSES_IGNORE);
    CALL(0, MPI_Request_free, &parts[0]);
    CALL(0, MPI_Request_free, &parts[1]);
#endif
}

int main(void)
{
    MPI_Status statuses[MANY];
    begin(MPI_THREAD_SINGLE);
    peer = 1 - rank;
    completions(3, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE);
    completions(MANY, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE);
    completions(MANY, statuses, statuses);
    CHECK(statuses[0].MPI_SOURCE == peer);
    blocking();
    nothing_arrives();
    unusual_endings();
    persistent();
    huge();
    mpi_4();
    return end();
}
