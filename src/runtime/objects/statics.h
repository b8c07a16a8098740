/* Static variables, from the symbol tables of the executable and of the libraries whose code has
 * been sampled. Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_STATICS_H
#define MT_RUNTIME_OBJECTS_STATICS_H

#include "runtime/objects/ranges.h"
#include "runtime/objects/registry.h"

/* Makes the variables of the module around `pc` known, unless they are. */
void mt_statics_notice(uintptr_t pc, mt_place place);

/* The variable or the gap around `address`. A variable's value is its mt_object. */
struct mt_range mt_static_find(uintptr_t address);

#endif
