/* Sessions of programs without MPI. */
#ifndef MT_RUNTIME_SESSION_SERIAL_H
#define MT_RUNTIME_SESSION_SERIAL_H

/* Prepares and begins a session, unless one is running. */
void mt_serial_begin(void);

/* In the child of a fork: begins a session, if its family follows it (family.h). */
void mt_serial_follow_fork(void);

/* Ends it and writes its files, unless it belongs to MPI. */
void mt_serial_finish(void);

#endif
