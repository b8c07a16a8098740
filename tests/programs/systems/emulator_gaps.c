/* Stands in for three things that QEMU's user mode lacks. It emulates /proc/self but not
 * /proc/thread-self, it has no process_vm_readv, and a timer's signal has another id than the
 * timer. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static long (*real_syscall)(long, ...);

static long read_own_memory(const struct iovec *to, const struct iovec *from)
{
    long memory = real_syscall(SYS_openat, AT_FDCWD, "/proc/self/mem", O_RDONLY);
    long copied = real_syscall(SYS_pread64, memory, to->iov_base, to->iov_len, from->iov_base);
    real_syscall(SYS_close, memory);
    if (copied < 0)
        errno = EFAULT;
    return copied;
}

/* The signal has the kernel's id, which counts the process's timers from 0. So that is the id which
 * the caller gets, and this list gives the emulator's for it. */
static int emulated_timers[64];
static int timer_count;

static long create_timer(long clock, long event, int *id)
{
    if (timer_count == sizeof emulated_timers / sizeof *emulated_timers) {
        errno = EAGAIN;
        return -1;
    }
    long result = real_syscall(SYS_timer_create, clock, event, &emulated_timers[timer_count]);
    if (result == 0)
        *id = timer_count++;
    return result;
}

long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (!real_syscall)
        real_syscall = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    if (number == SYS_process_vm_readv)
        return read_own_memory((struct iovec *)words[1], (struct iovec *)words[3]);
    if (number == SYS_timer_create)
        return create_timer(words[0], words[1], (int *)words[2]);
    if (number == SYS_timer_settime || number == SYS_timer_delete)
        words[0] = emulated_timers[(int)words[0]];
    if (number == SYS_openat && strcmp((char *)words[1], "/proc/thread-self/maps") == 0)
        words[1] = (long)"/proc/self/maps";
    return real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
