#include "bfdprof/annotate/disassembler.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

static int append_list(struct mt_disassembler *self, const char *format, va_list arguments)
{
    size_t room = sizeof self->text - self->length;
    int length = vsnprintf(self->text + self->length, room, format, arguments);
    self->length += MT_MIN((size_t)MT_MAX(length, 0), room - 1);
    return length;
}

MT_PRINTF(2, 3) static int append(void *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = append_list(self, format, arguments);
    va_end(arguments);
    return length;
}

#ifdef HAVE_DISASSEMBLE_INFO_FPRINTF_STYLED_FUNC
MT_PRINTF(3, 4)
static int append_styled(void *self, enum disassembler_style style, const char *format, ...)
{
    (void)style;
    va_list arguments;
    va_start(arguments, format);
    int length = append_list(self, format, arguments);
    va_end(arguments);
    return length;
}
#define PRINTERS append, append_styled
#else
#define PRINTERS append
#endif

static void append_address(bfd_vma offset, disassemble_info *info)
{
    struct mt_disassembler *self = info->stream;
    const struct mt_elf_symbol *symbol = mt_elf_symbols_find(&self->binary->functions, offset);
    append(self, "%016" PRIx64, (uint64_t)offset);
    if (!symbol)
        return;
    /* A template's name may be longer than the line. */
    append(self, " <%.200s", mt_symbols_demangle(self->binary->symbols, symbol->name));
    if (offset != symbol->offset)
        append(self, "+0x%" PRIx64, (uint64_t)offset - symbol->offset);
    append(self, ">");
}

bool mt_disassembler_open(struct mt_disassembler *self, struct mt_binary *binary, asection *section)
{
    bfd *image = binary->image;
    bfd_byte *code = NULL;
    self->binary = binary;
    self->decode =
        disassembler(bfd_get_arch(image), bfd_big_endian(image), bfd_get_mach(image), image);
    if (!self->decode || !(section->flags & SEC_HAS_CONTENTS) ||
        !bfd_malloc_and_get_section(image, section, &code))
        return false;
    disassemble_info *info = &self->info;
    init_disassemble_info(info, self, PRINTERS);
    info->arch = bfd_get_arch(image);
    info->mach = bfd_get_mach(image);
    info->endian = info->endian_code = bfd_big_endian(image) ? BFD_ENDIAN_BIG : BFD_ENDIAN_LITTLE;
    info->section = section;
    info->buffer = code;
    info->buffer_vma = section->vma;
    info->buffer_length = section->size;
    info->print_address_func = append_address;
    disassemble_init_for_target(info);
    return true;
}

void mt_disassembler_close(struct mt_disassembler *self)
{
    free(self->info.buffer);
    disassemble_free_target(&self->info);
}

size_t mt_disassemble(struct mt_disassembler *self, uint64_t offset)
{
    self->length = 0;
    append_address(offset, &self->info);
    append(self, " ");
    int size = self->decode(offset, &self->info);
    return (size_t)MT_MAX(size, 1);
}
