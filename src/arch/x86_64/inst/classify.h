/* How the address of each load and store moves, judged from the machine code alone. */
#ifndef MT_ARCH_X86_64_INST_CLASSIFY_H
#define MT_ARCH_X86_64_INST_CLASSIFY_H

#include "arch/x86_64/inst/operand.h"

/* Classes the accesses of the x86-64 function whose `size` bytes of code lie at `offset`. Returns
 * them by offset; the caller frees them. Any bytes are accepted. A build without Zydis gives none.
 */
struct mt_operand *mt_classify(const uint8_t *code, size_t size, uint64_t offset, size_t *count);

/* The same in place, for one or more instructions that have been decoded already. */
struct mt_instruction;
void mt_class_accesses(struct mt_instruction *instructions, size_t count);

#endif
