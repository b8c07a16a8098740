/* What glibc 2.28 and the headers of Linux 4.18, as in RHEL 8, do not yet have. */
#ifndef MT_BASE_OLDER_SYSTEMS_H
#define MT_BASE_OLDER_SYSTEMS_H

#include <sys/syscall.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 30)
#define gettid() ((pid_t)syscall(SYS_gettid))
#endif

/* Calls that were added since Linux 5.1 have one number on all CPUs. */
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

#endif
