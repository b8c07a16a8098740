#include "bfdprof/symbols/namesakes.h"

#include "base/sort.h"
#include "tools/cli/cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Comparing a function with this many namesakes is quick. Beyond them it is enough to know that
 * there are more. */
enum { MOST_COMPARED = 32 };

/* A mangled C++ name has its scope and name before its arguments, so overloads sort together once
 * the marks of a const or static function are passed over. */
static const char *sorting_key(const char *symbol)
{
    return strncmp(symbol, "_Z", 2) == 0 ? symbol + 2 + strspn(symbol + 2, "NKVROL") : symbol;
}

static int by_key(const void *left, const void *right)
{
    const struct mt_elf_symbol *a = *(const struct mt_elf_symbol *const *)left;
    const struct mt_elf_symbol *b = *(const struct mt_elf_symbol *const *)right;
    int order = strcmp(sorting_key(a->name), sorting_key(b->name));
    return order ? order : MT_COMPARE(a, b);
}

static void sort_symbols(struct mt_namesakes *namesakes)
{
    size_t count = namesakes->functions->count;
    namesakes->qualifiers = mt_allocate(count, sizeof *namesakes->qualifiers);
    namesakes->by_name = mt_allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        namesakes->by_name[i] = &namesakes->functions->items[i];
    qsort(namesakes->by_name, count, sizeof(void *), by_key);
}

static const char *signature_of(struct mt_namesakes *namesakes, const struct mt_elf_symbol *symbol)
{
    return mt_names_take(namesakes->names,
                         mt_demangle(symbol->name, MT_DEMANGLE_ARGUMENTS, mt_decode_cxx));
}

static struct mt_definition definition_of(struct mt_namesakes *namesakes,
                                          const struct mt_elf_symbol *symbol)
{
    struct mt_location location = {.frame_count = 1};
    struct mt_definition definition = {0};
    mt_debug_info_locate(namesakes->debug_info, symbol->offset, &location, &definition);
    return definition;
}

/* Without debug information, only these are surely different functions: two of the very same
 * symbol, or two that the compiler numbered, as gfortran's relax.0 and relax.1. Versions of one
 * function, such as exp@GLIBC_2.2.5 and exp@@GLIBC_2.29, are not told apart. */
static bool differ_by_symbols(const struct mt_elf_symbol *a, const struct mt_elf_symbol *b,
                              bool is_dynamic_table)
{
    const char *a_rest = a->name + mt_symbol_stem_length(a->name);
    const char *b_rest = b->name + mt_symbol_stem_length(b->name);
    if (!*a_rest && !*b_rest)
        return !is_dynamic_table && strcmp(a->name, b->name) == 0;
    return *a_rest && *b_rest && !a_rest[strspn(a_rest, ".0123456789")] &&
           !b_rest[strspn(b_rest, ".0123456789")];
}

/* What differs between a function and its namesakes. */
struct differences {
    bool signature, host, address;
    size_t file_tail; /* how much of the end of its file's path shows the difference; or 0 */
};

static void compare(struct mt_namesakes *namesakes, const struct mt_elf_symbol *symbol,
                    const struct mt_elf_symbol *other, struct differences *differences)
{
    if (other->offset == symbol->offset)
        return;
    if (signature_of(namesakes, other) != signature_of(namesakes, symbol)) {
        differences->signature = true;
        return;
    }
    struct mt_definition own = definition_of(namesakes, symbol);
    struct mt_definition theirs = definition_of(namesakes, other);
    if (mt_is_openmp_body(symbol->name) || mt_is_openmp_body(other->name))
        own.host = theirs.host = NULL;
    if (own.host != theirs.host)
        differences->host = own.host;
    else if (!own.file)
        differences->address |=
            differ_by_symbols(symbol, other, !mt_elf_section(namesakes->functions, ".symtab"));
    else if (theirs.file && own.file != theirs.file)
        differences->file_tail =
            MT_MAX(differences->file_tail, strlen(mt_distinct_tail(own.file, theirs.file)));
}

static struct differences find_differences(struct mt_namesakes *namesakes,
                                           const struct mt_elf_symbol *symbol)
{
    const struct mt_elf_symbol **first = namesakes->by_name;
    size_t count = namesakes->functions->count;
    const struct mt_elf_symbol **own = bsearch(&symbol, first, count, sizeof(void *), by_key);
    const char *name = mt_names_demangle(namesakes->names, symbol->name);
    struct differences differences = {0};
    for (ptrdiff_t step = -1; own && step <= 1; step += 2)
        for (ptrdiff_t i = own - first + step; i >= 0 && (size_t)i < count; i += step) {
            if (labs(first + i - own) > MOST_COMPARED ||
                mt_names_demangle(namesakes->names, first[i]->name) != name)
                break;
            compare(namesakes, symbol, first[i], &differences);
        }
    return differences;
}

static char *qualifier_of(struct mt_namesakes *namesakes, const struct mt_elf_symbol *symbol)
{
    struct differences differences = find_differences(namesakes, symbol);
    const char *name = mt_names_demangle(namesakes->names, symbol->name);
    const char *signature = differences.signature ? signature_of(namesakes, symbol) : "";
    const char *start = strstr(signature, name), *arguments = start ? start + strlen(name) : "";
    if (differences.address)
        return mt_sprintf("%s (at 0x%" PRIx64 ")", arguments, symbol->offset);
    if (!differences.host && !differences.file_tail)
        return mt_sprintf("%s", arguments);
    struct mt_definition own = definition_of(namesakes, symbol);
    if (!differences.file_tail)
        return mt_sprintf("%s (in %s)", arguments, own.host);
    return mt_sprintf("%s (%s)", arguments, own.file + strlen(own.file) - differences.file_tail);
}

const char *mt_distinct_name(struct mt_namesakes *namesakes, const struct mt_elf_symbol *symbol,
                             const char *name)
{
    if (!namesakes->by_name)
        sort_symbols(namesakes);
    const char **qualifier = &namesakes->qualifiers[symbol - namesakes->functions->items];
    if (!*qualifier)
        *qualifier = mt_names_take(namesakes->names, qualifier_of(namesakes, symbol));
    return **qualifier ? mt_names_take(namesakes->names, mt_sprintf("%s%s", name, *qualifier))
                       : name;
}

void mt_namesakes_close(struct mt_namesakes *namesakes)
{
    free(namesakes->by_name);
    free(namesakes->qualifiers);
}
