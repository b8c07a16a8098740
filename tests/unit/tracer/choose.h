/* Random registers, operands and single instructions. */
#ifndef MT_TESTS_TRACER_CHOOSE_H
#define MT_TESTS_TRACER_CHOOSE_H

#include "encode.h"

extern uint64_t random_state;
/* The general registers that may be named, at least three; and those that must keep their values.
 */
extern unsigned pool, reserved;

unsigned below(unsigned limit);
unsigned pick_register(unsigned except);

/* An operand of any addressing form, after code that makes it point into the program's memory and
 * changes no flag. */
struct operand prepare_operand(unsigned size, bool store, bool aligned);

/* One instruction that needs nothing of those around it. */
void emit_any_form(void);

#endif
