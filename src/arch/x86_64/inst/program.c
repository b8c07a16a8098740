#include "arch/x86_64/inst/program.h"

#include "arch/x86_64/inst/instruction.h"
#include "arch/x86_64/inst/nest.h"
#include "base/sort.h"
#include "bfdprof/symbols/binary.h"
#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_INSTRUCTION = 15 };

static int by_offset(const void *left, const void *right)
{
    const struct mt_function *a = left, *b = right;
    int order = MT_COMPARE(a->offset, b->offset);
    return order ? order : strcmp(b->symbol ? b->symbol : "", a->symbol ? a->symbol : "");
}

static void list_candidates(struct mt_program *program)
{
    const struct mt_elf_symbols *symbols = &program->binary->functions;
    const struct mt_elf_symbols *entries = &program->binary->unwind_entries;
    mt_binary_function_at(program->binary, UINT64_MAX); /* no symbol is there, so it reads them */
    program->functions = mt_allocate(symbols->count + entries->count, sizeof *program->functions);
    for (size_t i = 0; i < symbols->count; i++) {
        const struct mt_elf_symbol *symbol = &symbols->items[i];
        program->functions[program->count++] =
            (struct mt_function){symbol->offset, symbol->size, .symbol = symbol->name};
    }
    for (const struct mt_elf_symbol *entry = entries->items;
         entry < entries->items + entries->count; entry++)
        if (!mt_elf_symbols_find(symbols, entry->offset))
            program->functions[program->count++] =
                (struct mt_function){.offset = entry->offset, .size = entry->size};
    qsort(program->functions, program->count, sizeof *program->functions, by_offset);
}

void mt_program_open(struct mt_program *program, struct mt_binary *binary)
{
    *program = (struct mt_program){.binary = binary};
    if (!binary->image || bfd_get_arch(binary->image) != bfd_arch_i386 ||
        bfd_get_arch_size(binary->image) != 64)
        return;
    list_candidates(program);
    size_t kept = 0;
    for (size_t i = 0; i < program->count; i++) {
        struct mt_function function = program->functions[i];
        const asection *section = mt_image_code_at(binary->image, function.offset);
        uint64_t end = section ? section->vma + section->size : function.offset;
        if (i + 1 < program->count)
            end = MT_MIN(end, program->functions[i + 1].offset);
        function.size = MT_MIN(function.size, end - function.offset);
        if (function.size && function.size <= (uint64_t)bfd_get_file_size(binary->image))
            program->functions[kept++] = function;
    }
    program->count = kept;
}

void mt_program_close(struct mt_program *program)
{
    for (size_t i = 0; i < program->count; i++)
        free(program->functions[i].operands);
    free(program->functions);
}

/* Returns how many of the bytes there are. */
static size_t read_code(const struct mt_program *program, uint64_t offset, uint8_t *code,
                        size_t size)
{
    bfd *image = program->binary->image;
    asection *section = program->count ? mt_image_code_at(image, offset) : NULL;
    if (!section)
        return 0;
    size = MT_MIN(size, section->vma + section->size - offset);
    return bfd_get_section_contents(image, section, code, offset - section->vma, size) ? size : 0;
}

void mt_program_classify(const struct mt_program *program, struct mt_function *function)
{
    if (function->operands)
        return;
    uint8_t *code = mt_allocate(function->size, 1);
    size_t size = read_code(program, function->offset, code, function->size);
    function->operands = mt_classify(code, size, function->offset, &function->operand_count);
    free(code);
}

static int within_function(const void *key, const void *item)
{
    const struct mt_function *function = item;
    uint64_t offset = *(const uint64_t *)key;
    return offset < function->offset ? -1 : offset - function->offset >= function->size;
}

struct mt_function *mt_program_function(const struct mt_program *program, uint64_t offset)
{
    return program->count ? bsearch(&offset, program->functions, program->count,
                                    sizeof *program->functions, within_function)
                          : NULL;
}

void mt_program_nest(const struct mt_program *program, const struct mt_function *function,
                     struct mt_nest *nest)
{
    uint8_t *code = mt_allocate(function->size, 1);
    mt_nest_open(nest, code, read_code(program, function->offset, code, function->size),
                 function->offset);
    free(code);
}

const struct mt_operand *mt_program_operand(const struct mt_program *program, uint64_t offset)
{
    struct mt_function *function = mt_program_function(program, offset);
    if (!function)
        return NULL;
    mt_program_classify(program, function);
    return bsearch(&offset, function->operands, function->operand_count, sizeof *function->operands,
                   mt_compare_integers);
}

const char *mt_program_mnemonic(const struct mt_program *program, uint64_t offset)
{
    uint8_t code[LONGEST_INSTRUCTION];
    return mt_mnemonic(code, read_code(program, offset, code, sizeof code));
}
