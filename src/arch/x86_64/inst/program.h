/* The functions of an executable or library, with their accesses classed on demand. */
#ifndef MT_ARCH_X86_64_INST_PROGRAM_H
#define MT_ARCH_X86_64_INST_PROGRAM_H

#include "arch/x86_64/inst/classify.h"
#include "bfdprof/symbols/symbols.h"

struct mt_function {
    uint64_t offset, size;
    const char *symbol; /* mangled; NULL if it was stripped */
    struct mt_operand *operands;
    size_t operand_count;
};

struct mt_program {
    struct mt_binary *binary;
    struct mt_function *functions; /* by offset; none unless the binary holds x86-64 code */
    size_t count;
};

/* Finds the functions in the symbol table and, for stripped code, in the unwinding table. */
void mt_program_open(struct mt_program *program, struct mt_binary *binary);
void mt_program_close(struct mt_program *program);

/* Fills in the function's operands, unless that has been done. */
void mt_program_classify(const struct mt_program *program, struct mt_function *function);

/* The function that holds `offset`, or NULL. */
struct mt_function *mt_program_function(const struct mt_program *program, uint64_t offset);

/* Opens `nest` on the function's code. */
struct mt_nest;
void mt_program_nest(const struct mt_program *program, const struct mt_function *function,
                     struct mt_nest *nest);

/* The operand of the instruction at `offset`, or NULL. */
const struct mt_operand *mt_program_operand(const struct mt_program *program, uint64_t offset);

/* The mnemonic of the instruction at `offset`, or NULL. */
const char *mt_program_mnemonic(const struct mt_program *program, uint64_t offset);

#endif
