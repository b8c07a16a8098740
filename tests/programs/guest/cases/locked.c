/* Signals that arrive while the library holds a lock, as it does in each of these mappings. */
#include "cases.h"

#include <sched.h>

enum { SIGNALS = 3000 };

static _Atomic int received, out_of_order;
static _Atomic bool done;

static void map_and_unmap(void)
{
    enum { SIZE = 16 * PAGE };
    CHECK(munmap(map_pages(SIZE, PROT_READ | PROT_WRITE), SIZE) == 0);
}

HANDLER(count_and_map)
{
    out_of_order += info->si_value.sival_int != received++;
    map_and_unmap();
}

static void *send_in_bursts(void *target)
{
    for (int sent = 0; sent < SIGNALS; sent++) {
        while (pthread_sigqueue(*(pthread_t *)target, SIGRTMIN, (union sigval){.sival_int = sent}))
            sched_yield();
        if (sent % 3 == 0)
            usleep(20);
    }
    done = true;
    return NULL;
}

CASE(queued_signals_all_arrive_in_order_and_leave_the_mask_alone)
{
    pthread_t self = pthread_self();
    handle(SIGRTMIN, count_and_map, 0);
    change_mask(SIG_BLOCK, SIGUSR2);
    pthread_t sender = start_thread(send_in_bursts, &self);
    while (!done)
        map_and_unmap();
    join(sender);
    compute_ms(20);
    CHECK(received == SIGNALS && out_of_order == 0);
    CHECK(is_blocked(SIGUSR2) && !is_blocked(SIGUSR1) && !is_blocked(SIGRTMIN));
}
