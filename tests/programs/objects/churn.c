/* Allocates wherever that is awkward for an interposer, and checks what it gets: before main, in
 * many threads, in children forked meanwhile, within the dynamic loader's callback and at exit. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 3000, FORKS = 20 };

static void require(int condition)
{
    if (!condition)
        abort();
}

static void allocate(size_t size)
{
    errno = EDOM;
    volatile char *zeroed = calloc(size, 1), *aligned = aligned_alloc(4096, 8192);
    require(zeroed && aligned && !zeroed[size - 1] && (uintptr_t)aligned % 4096 == 0);
    zeroed[0] = 7;
    volatile char *grown = realloc((void *)zeroed, 3 * size);
    require(grown && grown[0] == 7);
    free((void *)aligned);
    free((void *)grown);
    require(errno == EDOM);
}

static void allocate_large(void)
{
    allocate(100000);
}
__attribute__((used, section(".preinit_array"))) static void (*const early)(void) = allocate_large;

static int in_callback(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)unused;
    allocate(5000 + size);
    return 0;
}

static void *work(void *unused)
{
    for (size_t round = 0; round < ROUNDS; round++)
        allocate(16 + round * 37 % 20000);
    dl_iterate_phdr(in_callback, NULL);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    int first_free = dup(STDIN_FILENO);
    close(first_free);
    atexit(allocate_large);
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, work, NULL) == 0);
    for (int i = 0, status; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0) {
            allocate_large();
            _exit(0);
        }
        require(waitpid(child, &status, 0) == child && status == 0);
        void *library = dlopen("libm.so.6", RTLD_NOW);
        require(library && dlclose(library) == 0 && !dlerror());
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    volatile size_t huge = SIZE_MAX / 2;
    void *volatile refused = calloc(huge, 4);
    require(!refused && errno == ENOMEM && dup(STDIN_FILENO) == first_free);
    puts("done");
    return 0;
}
