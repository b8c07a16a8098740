#include "bfdprof/annotate/disassembler.h"

#include "base/sort.h"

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

static int by_address(const void *left, const void *right)
{
    const asymbol *a = left, *b = right;
    return MT_COMPARE(bfd_asymbol_value(a), bfd_asymbol_value(b));
}

static void read_stubs(struct mt_disassembler *self, bfd *image)
{
    long size = bfd_get_dynamic_symtab_upper_bound(image);
    /* The image keeps pointers into this table, so it must own it. */
    asymbol **dynamic = size > 0 ? bfd_alloc(image, (bfd_size_type)size) : NULL;
    long count = dynamic ? bfd_canonicalize_dynamic_symtab(image, dynamic) : 0;
    self->stubs = NULL;
    if (count > 0)
        count = bfd_get_synthetic_symtab(image, 0, NULL, count, dynamic, &self->stubs);
    self->stub_count = (size_t)MT_MAX(count, 0);
    mt_sort(self->stubs, self->stub_count, sizeof *self->stubs, by_address);
}

static const asymbol *stub_at(const struct mt_disassembler *self, bfd_vma offset)
{
    const asymbol key = {.section = bfd_abs_section_ptr, .value = offset};
    return self->stub_count ? bsearch(&key, self->stubs, self->stub_count, sizeof key, by_address)
                            : NULL;
}

static void append_address(bfd_vma offset, disassemble_info *info)
{
    struct mt_disassembler *self = info->stream;
    const struct mt_elf_symbol *symbol = mt_elf_symbols_find(&self->binary->functions, offset);
    append(self, "%016" PRIx64, (uint64_t)offset);
    const asymbol *stub = symbol ? NULL : stub_at(self, offset);
    if (stub)
        append(self, " <%.200s>", stub->name);
    if (!symbol)
        return;
    /* A template's name may be longer than the line. */
    append(self, " <%.200s", mt_binary_plain_name(self->binary, symbol->name));
    if (offset != symbol->offset)
        append(self, "+0x%" PRIx64, (uint64_t)offset - symbol->offset);
    append(self, ">");
}

bool mt_disassembler_open(struct mt_disassembler *self, struct mt_binary *binary)
{
    bfd *image = binary->image;
    self->binary = binary;
    self->decode =
        image ? disassembler(bfd_get_arch(image), bfd_big_endian(image), bfd_get_mach(image), image)
              : NULL;
    if (!self->decode)
        return false;
    disassemble_info *info = &self->info;
    init_disassemble_info(info, self, PRINTERS);
    info->arch = bfd_get_arch(image);
    info->mach = bfd_get_mach(image);
    info->endian = info->endian_code = bfd_big_endian(image) ? BFD_ENDIAN_BIG : BFD_ENDIAN_LITTLE;
    info->print_address_func = append_address;
    disassemble_init_for_target(info);
    read_stubs(self, image);
    return true;
}

bool mt_disassembler_enter(struct mt_disassembler *self, asection *section)
{
    bfd_byte *code = NULL;
    if (!(section->flags & SEC_HAS_CONTENTS) ||
        !bfd_malloc_and_get_section(self->binary->image, section, &code))
        return false;
    disassemble_info *info = &self->info;
    free(info->buffer);
    info->section = section;
    info->buffer = code;
    info->buffer_vma = section->vma;
    info->buffer_length = section->size;
    return true;
}

void mt_disassembler_close(struct mt_disassembler *self)
{
    free(self->info.buffer);
    free(self->stubs);
}

size_t mt_disassemble(struct mt_disassembler *self, uint64_t offset)
{
    self->length = 0;
    append_address(offset, &self->info);
    append(self, " ");
    int size = self->decode(offset, &self->info);
    return (size_t)MT_MAX(size, 1);
}
