#include "bfdprof/symbols/binary.h"

#include "bfdprof/symbols/unwind_entries.h"
#include "tools/cli/cli.h"

#include <string.h>

static void read_functions(struct mt_binary *binary, bfd *image)
{
    if (!image || binary->functions.count)
        return;
    mt_elf_symbols_close(&binary->functions);
    mt_elf_symbols_open(&binary->functions, bfd_get_filename(image), STT_FUNC, 1);
}

void mt_binary_open(struct mt_binary *binary, const struct mt_search_path *where)
{
    binary->state = MT_BINARY_NO_LINES;
    binary->namesakes = (struct mt_namesakes){
        .functions = &binary->functions, .debug_info = &binary->debug_info, .names = binary->names};
    /* Such as [vdso], or code generated at run time. */
    if (!*binary->path || *binary->path == '[')
        return;
    bool rebuilt;
    binary->image = mt_image_open(where, binary->path, binary->identity, &rebuilt);
    binary->debug = binary->image && mt_image_has_lines(binary->image)
                        ? binary->image
                        : mt_image_open_debug(where, binary->image, binary->identity);
    read_functions(binary, binary->debug);
    read_functions(binary, binary->image);
    binary->links_fortran = binary->image && mt_image_links_fortran(binary->image);
    if (binary->debug && mt_debug_info_open(&binary->debug_info, bfd_get_filename(binary->debug),
                                            where, binary->names))
        binary->state = MT_BINARY_OK;
    else if (!binary->image && !binary->debug)
        binary->state = rebuilt ? MT_BINARY_REBUILT : MT_BINARY_MISSING;
}

void mt_binary_close(struct mt_binary *binary)
{
    if (binary->debug && binary->debug != binary->image)
        bfd_close(binary->debug);
    if (binary->image)
        bfd_close(binary->image);
    mt_elf_symbols_close(&binary->functions);
    mt_elf_symbols_close(&binary->unwind_entries);
    mt_debug_info_close(&binary->debug_info);
    mt_namesakes_close(&binary->namesakes);
}

const struct mt_elf_symbol *mt_binary_function_at(struct mt_binary *binary, uint64_t offset)
{
    const struct mt_elf_symbol *symbol = mt_elf_symbols_find(&binary->functions, offset);
    if (symbol || !binary->image)
        return symbol;
    if (!binary->has_read_unwind_entries)
        mt_read_unwind_entries(&binary->unwind_entries, binary->image);
    binary->has_read_unwind_entries = true;
    return mt_elf_symbols_find(&binary->unwind_entries, offset);
}

const char *mt_binary_plain_name(struct mt_binary *binary, const char *symbol)
{
    const char *name = mt_names_demangle(binary->names, symbol);
    if (!binary->links_fortran || binary->names->demangling == MT_DEMANGLE_OFF)
        return name;
    if (strcmp(name, "MAIN__") == 0 || strcmp(name, "_QQmain") == 0)
        return mt_names_store(binary->names, "(main program)");
    return mt_looks_like_fortran(name)
               ? mt_names_take(binary->names, strndup(name, strlen(name) - 1))
               : name;
}

static bool is_in_plt(const struct mt_binary *binary, uint64_t offset)
{
    asection *section = binary->image ? mt_image_code_at(binary->image, offset) : NULL;
    return section && strncmp(section->name, ".plt", 4) == 0;
}

/* For C and C++ the symbol is better than the name in the debug information, which for a local C++
 * function lacks its class and namespace. */
static const char *function_name(struct mt_binary *binary, const struct mt_elf_symbol *symbol,
                                 const char *described, const struct mt_definition *definition)
{
    const char *name = mt_names_demangle(binary->names, symbol->name);
    if (!described)
        return mt_binary_plain_name(binary, symbol->name);
    /* Only clang's OpenMP bodies start with a dot. */
    return definition->is_fortran || *name == '.' ? described : name;
}

void mt_binary_resolve(struct mt_binary *binary, uint64_t offset, struct mt_location *location)
{
    *location = (struct mt_location){.frame_count = 1};
    struct mt_definition definition = {0};
    mt_debug_info_locate(&binary->debug_info, offset, location, &definition);
    struct mt_frame *outermost = &location->frames[location->frame_count - 1];
    const struct mt_elf_symbol *symbol = mt_binary_function_at(binary, offset);
    if (symbol) {
        location->start = symbol->offset;
        location->size = symbol->size;
    }
    if (symbol && *symbol->name) {
        location->symbol = symbol->name;
        location->is_openmp_body |= mt_is_openmp_body(symbol->name);
        outermost->function = binary->names->demangling == MT_DEMANGLE_OFF
                                  ? mt_names_store(binary->names, symbol->name)
                                  : function_name(binary, symbol, outermost->function, &definition);
    } else if (!outermost->function && is_in_plt(binary, offset)) {
        outermost->function = mt_names_store(binary->names, MT_PLT_NAME);
    }
    location->bare_function = outermost->function;
    if (location->symbol && *location->symbol != '.' &&
        binary->names->demangling != MT_DEMANGLE_OFF)
        outermost->function = mt_distinct_name(&binary->namesakes, symbol, outermost->function);
    location->function = outermost->function;
}
