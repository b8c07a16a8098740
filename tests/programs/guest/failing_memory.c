/* Preloaded before memtrace: from the call numbered FAIL_FROM on, FAIL_COUNT of the library's
 * requests for memory fail. It makes them through syscall(), which the C library itself does not.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

long syscall(long number, ...)
{
    static long (*next)(long, ...), first, count;
    static _Atomic long requests;
    if (!next) {
        first = strtol(getenv("FAIL_FROM") ?: "0", NULL, 10);
        count = strtol(getenv("FAIL_COUNT") ?: "0", NULL, 10);
        next = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    }
    if (number == SYS_mmap || number == SYS_mremap) {
        long request = requests++;
        if (request >= first && request - first < count) {
            errno = ENOMEM;
            return -1;
        }
    }
    long given[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        given[i] = va_arg(arguments, long);
    va_end(arguments);
    return next(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
