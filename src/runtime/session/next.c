#include "runtime/session/next.h"

#include <dlfcn.h>

extern struct mt_interposed __start_mt_interposed[], __stop_mt_interposed[];

void *mt_interposed_look_up(struct mt_interposed *function)
{
    void *next = dlsym(RTLD_NEXT, function->name);
    function->next = next;
    return next;
}

__attribute__((constructor(101))) static void look_up_all(void)
{
    for (struct mt_interposed *function = __start_mt_interposed; function < __stop_mt_interposed;
         function++)
        if (!mt_interposed_look_up(function))
            dlerror(); /* the failure is not the application's to find */
}
