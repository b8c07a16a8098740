/* A program without MPI. It opens every library that it is given, each privately, and then calls
 * their functions `work` in the same order. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *plugins[8];
    for (int i = 1; i < argc && i < 8; i++)
        if (!(plugins[i] = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL)))
            return puts(dlerror()), 1;
    for (int i = 1; i < argc && i < 8; i++)
        if (((int (*)(void))dlsym(plugins[i], "work"))() != 0)
            return 1;
    return 0;
}
