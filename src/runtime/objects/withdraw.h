/* Takes back a function that the library exports. */
#ifndef MT_RUNTIME_OBJECTS_WITHDRAW_H
#define MT_RUNTIME_OBJECTS_WITHDRAW_H

/* From now on the dynamic loader passes over our definition of `name`, as if we had none. Calls
 * that are bound to it already stay so. It does nothing if another definition comes before ours, or
 * if the system forbids the change. For constructors only. Keeps errno. */
void mt_withdraw_export(const char *name);

#endif
