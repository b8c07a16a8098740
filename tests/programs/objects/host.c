/* Usage: host PLUGIN
 * A C program that loads a C++ plug-in privately, as Python loads an extension module. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!plugin)
        return 1;
    ((void (*)(const char *))dlsym(plugin, "run"))("");
    return 0;
}
