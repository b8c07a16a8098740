/* The parts into which a thread's elapsed time is divided (docs/internals/time.md). */
#ifndef MT_MODEL_TIME_PARTS_H
#define MT_MODEL_TIME_PARTS_H

/* The numbers are in the file format. */
enum mt_time_part {
    MT_TIME_COMPUTE,   /* running the application's own instructions */
    MT_TIME_SYSTEM,    /* running in the kernel, outside MPI */
    MT_TIME_BLOCKED,   /* asleep, or waiting for I/O or a lock, outside MPI */
    MT_TIME_PREEMPTED, /* ready to run but without a CPU, outside MPI */
    MT_TIME_MPI,       /* inside an MPI call, whatever it did there */
    MT_TIME_MEMTRACE,  /* our own cost */
    MT_TIME_UNKNOWN,   /* off its CPU, where the kernel does not tell blocked from preempted */
    MT_TIME_PARTS
};

#endif
