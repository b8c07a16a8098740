/* The text of machine instructions, through libopcodes. */
#ifndef MT_ANNOTATE_DISASSEMBLER_H
#define MT_ANNOTATE_DISASSEMBLER_H

#include "bfdprof/symbols/binary.h"

/* The dis-asm.h of binutils 2.30 calls strchr without declaring it. */
#include <string.h>

#include <dis-asm.h>

struct mt_disassembler {
    struct mt_binary *binary;
    disassembler_ftype decode;
    disassemble_info info;
    asymbol *stubs; /* such as mmap@plt, by address */
    size_t stub_count;
    char text[1024]; /* of the last instruction */
    size_t length;
};

/* False, with nothing to close, if the binary's code is missing or libopcodes does not know its
 * CPU. Once for each binary: libbfd lists the stubs only the first time. */
bool mt_disassembler_open(struct mt_disassembler *self, struct mt_binary *binary);
void mt_disassembler_close(struct mt_disassembler *self);

/* Reads the section whose instructions are asked for next. False if that fails. */
bool mt_disassembler_enter(struct mt_disassembler *self, asection *section);

/* Sets `text` to the instruction at `offset`, behind its address as objdump --prefix-addresses
 * gives it. Returns its size, which is 1 at least. */
size_t mt_disassemble(struct mt_disassembler *self, uint64_t offset);

#endif
