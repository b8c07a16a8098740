/* Looks the mapping functions up as UCX and Open MPI do before they patch them, and prints each
 * that is not the C library's own. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    const char *names[] = {"mmap", "munmap", "mremap", "madvise", "shmat", "shmdt", "brk", "sbrk"};
    void *libc = dlopen("libc.so.6", RTLD_NOW);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (dlsym(RTLD_DEFAULT, names[i]) != dlsym(libc, names[i]))
            puts(names[i]);
    puts("checked");
    return 0;
}
