/* Induction variables, and the addresses that follow from them. */
#ifndef MT_ARCH_X86_64_INST_INDUCTION_H
#define MT_ARCH_X86_64_INST_INDUCTION_H

#include "arch/x86_64/inst/flow.h"

/* Classes those of the loop's accesses that no inner loop found to move. One that stands still
 * here too is left constant, for a loop further out to change. */
void mt_class_loop(const struct mt_flow_loop *loop);

#endif
