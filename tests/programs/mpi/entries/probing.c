/* Prints which routines seem to exist, by weak references and by dlsym. With -DPLUGIN it is a
 * library for host.c, which also looks up a name that only its own scope has. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

/* Every MPI has the first, only MPICH has the second, and only Open MPI the third. */
__attribute__((weak)) int MPI_Initialized(int *), MPIX_Grequest_start(void),
    MPIX_Allreduce_init(void);

static void look_up(const char *name)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    printf("%s: %d, error %d\n", name, found != NULL, dlerror() != NULL);
}

int work(void)
{
    int flag = 0;
    if (MPI_Initialized)
        MPI_Initialized(&flag);
    printf("weak: %d %d %d %d\n", flag, MPI_Initialized != NULL, MPIX_Grequest_start != NULL,
           MPIX_Allreduce_init != NULL);
    look_up("MPI_Init");
    look_up("MPI_Finalize");
    look_up("MPIX_Grequest_start");
    look_up("MPIX_Allreduce_init");
    look_up("work");
    printf("next: %d\n", dlsym(RTLD_NEXT, "work") != NULL);
    return 0;
}

#ifndef PLUGIN
int main(void)
{
    return work();
}
#endif
