/* Saves the part every few minutes, for endings that give no warning. */
#ifndef MT_RUNTIME_SESSION_SAVER_H
#define MT_RUNTIME_SESSION_SAVER_H

/* Something happened that such an ending would make interesting, such as a new peak of memory. The
 * next save comes as soon as it adds at most 2% to the time since the last one. Does nothing if
 * periodic saves are off. Signal-safe. */
void mt_saver_hurry(void);

#endif
