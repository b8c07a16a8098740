/* The text of machine instructions, through libopcodes. */
#ifndef MT_ANNOTATE_DISASSEMBLER_H
#define MT_ANNOTATE_DISASSEMBLER_H

#include "bfdprof/symbols/binary.h"

#include <dis-asm.h>

struct mt_disassembler {
    struct mt_binary *binary;
    disassembler_ftype decode;
    disassemble_info info;
    char text[1024]; /* of the last instruction */
    size_t length;
};

/* Reads a section of code of the binary's image. False, with nothing to close, if that fails or
 * libopcodes does not know the CPU. */
bool mt_disassembler_open(struct mt_disassembler *self, struct mt_binary *binary,
                          asection *section);
void mt_disassembler_close(struct mt_disassembler *self);

/* Sets `text` to the instruction at `offset`, behind its address as objdump --prefix-addresses
 * gives it. Returns its size, which is 1 at least. */
size_t mt_disassemble(struct mt_disassembler *self, uint64_t offset);

#endif
