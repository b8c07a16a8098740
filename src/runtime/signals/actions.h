/* The application's signal handlers. We keep them in a table, and the kernel has our one front
 * handler in their place. Signal-safe. */
#ifndef MT_RUNTIME_SIGNALS_ACTIONS_H
#define MT_RUNTIME_SIGNALS_ACTIONS_H

#include "arch/signal_frame.h"

/* The kernel's struct sigaction. */
struct mt_action {
    mt_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

#define MT_DEFAULT_HANDLER ((mt_handler *)0)
#define MT_IGNORING_HANDLER ((mt_handler *)1)

/* Whether handlers are taken over in this process, and it is not a child. */
bool mt_actions_active(void);
/* Takes them all over, and has the kernel call `front` instead. */
void mt_actions_start(mt_handler *front);
/* In a forked child: gives all of them back. */
void mt_actions_stop(void);
/* Reads the application's action into `old`, and sets it to `fresh`; either may be NULL. Returns 0,
 * or -1 with errno. */
int mt_action_exchange(int signal, const struct mt_action *fresh, struct mt_action *old);
/* Takes over whatever action the kernel has. */
void mt_action_adopt(int signal);
/* The action for one delivery, which resets a one-shot handler. */
struct mt_action mt_action_take(int signal);
/* Whether the default action is to end the process, so that its part must be saved first. */
bool mt_signal_is_fatal(int signal);

#endif
