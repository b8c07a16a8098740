/* Ranks that wait for a late one, in many ways. Usage: waits SCENE...
 *
 * A late rank sleeps, so that the scenes take the same time on a busy machine and with more ranks
 * than cores. The comment `late:SCENE` marks its line, and `wait:SCENE` the call that waits. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCENE(name) __attribute__((noinline)) static void name(void)
#define EACH_STEP for (int step = 0; step < STEPS; step++)
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { STEPS = 3, LATE_US = 70000, LARGE = 1 << 20 };

static int rank, ranks, token;
static char out[LARGE], in[LARGE];

/* clang-format off */

SCENE(barrier)
{
    EACH_STEP {
        if (rank == step % ranks)
            usleep(LATE_US); /* late:barrier */
        MPI_Barrier(WORLD); /* wait:barrier */
    }
}

/* Ranks 0 and 2 form a communicator, in reverse order. Rank 1 sleeps too, and holds nobody up. */
SCENE(subgroup)
{
    MPI_Comm even;
    MPI_Comm_split(WORLD, rank % 2, -rank, &even);
    EACH_STEP {
        if (rank == 2)
            usleep(LATE_US); /* late:subgroup */
        if (rank == 1)
            usleep(LATE_US);
        MPI_Bcast(&token, 1, MPI_INT, 0, even); /* wait:subgroup */
    }
    MPI_Comm_free(&even);
}

/* Rank 2 waits for rank 1, which waits for rank 0. */
SCENE(chain)
{
    EACH_STEP {
        if (rank == 0)
            usleep(LATE_US); /* late:chain */
        else
            MPI_Recv(&token, 1, MPI_INT, rank - 1, 0, WORLD, IGNORE); /* wait:chain */
        if (rank + 1 < ranks)
            MPI_Send(&token, 1, MPI_INT, rank + 1, 0, WORLD);
    }
}

SCENE(receiver)
{
    EACH_STEP {
        if (rank == 0)
            MPI_Ssend(&token, 1, MPI_INT, 1, 0, WORLD); /* wait:receiver */
        if (rank == 1) {
            usleep(LATE_US); /* late:receiver */
            MPI_Recv(&token, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
        }
    }
}

SCENE(halo)
{
    EACH_STEP {
        MPI_Request requests[2];
        MPI_Irecv(in, LARGE, MPI_CHAR, (rank + 1) % ranks, 0, WORLD, &requests[0]);
        if (rank == 1)
            usleep(LATE_US); /* late:halo */
        MPI_Isend(out, LARGE, MPI_CHAR, (rank + ranks - 1) % ranks, 0, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* wait:halo */
    }
}

/* The late rank has begun its side, but the message cannot move until it is back in MPI. */
SCENE(progress)
{
    EACH_STEP {
        MPI_Request request;
        if (rank == 1) {
            MPI_Irecv(in, LARGE, MPI_CHAR, 0, 0, WORLD, &request);
            MPI_Send(NULL, 0, MPI_INT, 0, 1, WORLD);
            usleep(LATE_US); /* late:progress */
            MPI_Wait(&request, IGNORE);
        } else if (rank == 0) {
            MPI_Recv(NULL, 0, MPI_INT, 1, 1, WORLD, IGNORE);
            usleep(LATE_US / 10);
            MPI_Ssend(out, LARGE, MPI_CHAR, 1, 0, WORLD); /* wait:progress */
        }
    }
}

SCENE(persistent)
{
    MPI_Request request;
    if (rank == 1)
        MPI_Send_init(&token, 1, MPI_INT, 0, 0, WORLD, &request);
    else
        MPI_Recv_init(&token, 1, MPI_INT, rank ? MPI_PROC_NULL : 1, 0, WORLD, &request);
    EACH_STEP {
        if (rank == 1)
            usleep(LATE_US); /* late:persistent */
        MPI_Start(&request);
        MPI_Wait(&request, IGNORE); /* wait:persistent */
    }
    MPI_Request_free(&request);
}

SCENE(polling)
{
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    EACH_STEP {
        MPI_Request request;
        if (rank == 1) {
            usleep(LATE_US); /* late:polling */
            MPI_Send(NULL, 0, MPI_INT, ranks - 1, 0, reversed);
        } else if (rank == 0) {
            MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, reversed, &request);
            for (int done = 0; !done;)
                MPI_Test(&request, &done, IGNORE); /* wait:polling */
        }
    }
    MPI_Comm_free(&reversed);
}

SCENE(probing)
{
    EACH_STEP {
        if (rank == 2) {
            usleep(LATE_US); /* late:probing */
            MPI_Send(&token, 1, MPI_INT, 0, 0, WORLD);
        } else if (rank == 0) {
            for (int found = 0; !found;)
                MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, IGNORE); /* wait:probing */
            MPI_Recv(&token, 1, MPI_INT, 2, 0, WORLD, IGNORE);
        }
    }
}

SCENE(nonblocking)
{
    EACH_STEP {
        MPI_Request request;
        if (rank == 0)
            usleep(LATE_US); /* late:nonblocking */
        MPI_Iallreduce(MPI_IN_PLACE, &token, 1, MPI_INT, MPI_MAX, WORLD, &request);
        MPI_Wait(&request, IGNORE); /* wait:nonblocking */
    }
}

SCENE(between)
{
    MPI_Comm side, both;
    MPI_Comm_split(WORLD, rank > 0, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 7, &both);
    EACH_STEP {
        if (rank == 0)
            usleep(LATE_US); /* late:between */
        MPI_Barrier(both); /* wait:between */
    }
    MPI_Comm_free(&both);
    MPI_Comm_free(&side);
}

static MPI_Win rma_window(void)
{
    MPI_Win win;
    int *memory;
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &memory, &win);
    return win;
}

SCENE(fence)
{
    MPI_Win win = rma_window();
    EACH_STEP {
        if (rank == 2)
            usleep(LATE_US); /* late:fence */
        MPI_Win_fence(0, win); /* wait:fence */
    }
    MPI_Win_free(&win);
}

SCENE(exposure)
{
    MPI_Win win = rma_window();
    MPI_Group all, other;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &(int){!rank}, &other);
    EACH_STEP {
        if (rank == 0) {
            MPI_Win_post(other, 0, win);
            MPI_Win_wait(win); /* wait:exposure */
        } else if (rank == 1) {
            usleep(LATE_US); /* late:exposure */
            MPI_Win_start(other, 0, win);
            MPI_Put(&token, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
            MPI_Win_complete(win);
        }
    }
    MPI_Group_free(&other);
    MPI_Group_free(&all);
    MPI_Win_free(&win);
}

/* Rank 1 holds the lock on rank 2. An MPI may make rank 0 wait in either of the two calls. */
SCENE(lock)
{
    MPI_Win win = rma_window();
    EACH_STEP {
        if (rank == 1) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, win);
            MPI_Put(&token, 1, MPI_INT, 2, 0, 1, MPI_INT, win);
            MPI_Win_flush(2, win);
        }
        MPI_Barrier(WORLD);
        if (rank == 1) {
            usleep(LATE_US); /* late:lock */
            MPI_Win_unlock(2, win);
        } else if (rank == 0) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, win); /* wait:lock */
            MPI_Put(&token, 1, MPI_INT, 2, 0, 1, MPI_INT, win);
            MPI_Win_unlock(2, win); /* wait:lock */
        }
        MPI_Barrier(WORLD);
    }
    MPI_Win_free(&win);
}

SCENE(file)
{
    MPI_File file;
    MPI_File_open(WORLD, "waits.out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    EACH_STEP {
        if (rank == 0)
            usleep(LATE_US); /* late:file */
        MPI_File_write_ordered(file, &rank, 1, MPI_INT, IGNORE); /* wait:file */
    }
    MPI_File_close(&file);
}

static void *listen_to_rank_1(void *unused)
{
    EACH_STEP
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, IGNORE); /* wait:thread */
    return unused;
}

SCENE(thread)
{
    pthread_t listeners[3];
    for (int i = 0; rank == 0 && i < 3; i++)
        pthread_create(&listeners[i], NULL, listen_to_rank_1, NULL);
    for (int i = 0; rank == 0 && i < 3; i++)
        pthread_join(listeners[i], NULL);
    for (int step = 0; rank == 1 && step < STEPS; step++) {
        usleep(LATE_US); /* late:thread */
        for (int i = 0; i < 3; i++)
            MPI_Ssend(NULL, 0, MPI_INT, 0, 0, WORLD);
    }
}

/* Nobody is late here. */
SCENE(copy)
{
    enum { HUGE = 32 << 20 };
    char *from = calloc(HUGE, 1), *to = calloc(HUGE, 1);
    for (int step = 0; rank < 2 && step < 12; step++)
        MPI_Sendrecv(from, HUGE, MPI_CHAR, !rank, 0, to, HUGE, MPI_CHAR, !rank, 0, WORLD, IGNORE); /* wait:copy */
    free(from);
    free(to);
}

/* Ranks 0 and 1 deadlock, rank 2 waits for them in a barrier, and rank 3 polls. Rank 4 sleeps. */
SCENE(hang)
{
    MPI_Comm first_three;
    MPI_Comm_split(WORLD, rank < 3, -rank, &first_three);
    char name[32];
    snprintf(name, sizeof name, "pid.%d", rank);
    FILE *file = fopen(name, "w");
    fprintf(file, "%d\n", getpid());
    fclose(file);
    if (rank < 2)
        MPI_Recv(&token, 1, MPI_INT, 1 + rank, 0, first_three, IGNORE); /* hang:receive */
    if (rank == 2)
        MPI_Barrier(first_three); /* hang:barrier */
    for (int found = 0; rank == 3 && !found; usleep(100))
        MPI_Iprobe(4, 0, WORLD, &found, IGNORE); /* hang:poll */
    sleep(100); /* hang:sleep */
}

/* clang-format on */
#define NAMED(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {NAMED(barrier),  NAMED(subgroup),    NAMED(chain),      NAMED(receiver),
                  NAMED(halo),     NAMED(progress),    NAMED(persistent), NAMED(polling),
                  NAMED(probing),  NAMED(nonblocking), NAMED(between),    NAMED(fence),
                  NAMED(exposure), NAMED(lock),        NAMED(file),       NAMED(thread),
                  NAMED(copy),     NAMED(hang)};
    int provided;
    MPI_Init_thread(&argc, &argv,
                    strcmp(argv[1], "thread") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < sizeof scenes / sizeof *scenes; j++)
            if (strcmp(argv[i], scenes[j].name) == 0) {
                MPI_Barrier(WORLD);
                scenes[j].run();
            }
    MPI_Barrier(WORLD);
    return MPI_Finalize();
}
