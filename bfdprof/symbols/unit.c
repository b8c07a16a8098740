#include "bfdprof/symbols/unit.h"

#include "base/sort.h"
#include "bfdprof/symbols/source_path.h"
#include "tools/cli/cli.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_NESTING = 256, /* bounds the recursion on damaged input */
    NEARBY_ROWS = 64,      /* how far a line is sought for code that has none */
};

/* A function that has code, or a call that was inlined. Scopes are numbered from 1. */
struct scope {
    Dwarf_Die die;
    size_t caller;    /* the scope that it was inlined into; 0 for a function */
    Dwarf_Die host;   /* the function that it is nested in, if `addr` is set */
    const char *name; /* once it has been asked for */
    const char *file;
    unsigned first_line;
    bool is_openmp_body;
};

struct scope_range {
    uint64_t start;
    size_t scope;
};

struct known_path {
    const char *given;
    const char *path;
};

void mt_unit_open(struct mt_compiled_unit *unit, const Dwarf_Die *root, struct mt_names *names)
{
    *unit = (struct mt_compiled_unit){.names = names,
                                      .root = *root,
                                      .body = *root,
                                      .paths = MT_TABLE_OF(struct known_path, path, 0)};
}

void mt_unit_close(struct mt_compiled_unit *unit)
{
    mt_buffer_free(&unit->scopes);
    mt_buffer_free(&unit->ranges);
    mt_table_free(&unit->paths);
}

static struct scope *scope_at(const struct mt_compiled_unit *unit, size_t number)
{
    return number ? (struct scope *)unit->scopes.bytes + number - 1 : NULL;
}

/* Returns the new scope's number, or 0 if it has no code. A linker leaves the address 0 in the
 * debug information of code that it discards. */
static size_t add_scope(struct mt_compiled_unit *unit, Dwarf_Die *die, size_t caller,
                        const Dwarf_Die *host)
{
    size_t number = unit->scopes.size / sizeof(struct scope) + 1, before = unit->ranges.size;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start && start < end)
            mt_buffer_append(&unit->ranges, &(struct scope_range){start, number},
                             sizeof(struct scope_range));
    if (unit->ranges.size == before)
        return 0;
    *(struct scope *)mt_checked(mt_buffer_extend(&unit->scopes, sizeof(struct scope))) =
        (struct scope){.die = *die, .caller = caller, .host = host ? *host : (Dwarf_Die){0}};
    return number;
}

/* `function` is the innermost function around `parent`, or NULL. `scope` is 0 outside code. */
static void find_scopes(struct mt_compiled_unit *unit, Dwarf_Die *parent, const Dwarf_Die *function,
                        size_t scope, int depth)
{
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        size_t inlined;
        switch (dwarf_tag(&die)) {
        case DW_TAG_subprogram:
            if (!dwarf_hasattr(&die, DW_AT_declaration) || function)
                find_scopes(unit, &die, &die, add_scope(unit, &die, 0, function), depth + 1);
            break;
        case DW_TAG_inlined_subroutine:
            if (scope && (inlined = add_scope(unit, &die, scope, NULL)))
                find_scopes(unit, &die, function, inlined, depth + 1);
            break;
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
            /* Only a local class, such as a lambda's, has the code of its members inside it. */
            if (function)
                find_scopes(unit, &die, function, 0, depth + 1);
            break;
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_lexical_block:
        case DW_TAG_try_block:
        case DW_TAG_catch_block:
            find_scopes(unit, &die, function, scope, depth + 1);
            break;
        default:
            break;
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

/* Of ranges that start together, the innermost comes last. */
static int by_start(const void *left, const void *right)
{
    const struct scope_range *a = left, *b = right;
    return a->start != b->start ? MT_COMPARE(a->start, b->start) : MT_COMPARE(a->scope, b->scope);
}

static void read_unit(struct mt_compiled_unit *unit)
{
    unit->is_read = true;
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->root.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton) {
        unit->lacks_body = !split.addr;
        unit->body = split.addr ? split : unit->root;
    }
    if (dwarf_getsrclines(&unit->root, &unit->lines, &unit->line_count) != 0)
        unit->line_count = 0;
    find_scopes(unit, &unit->body, NULL, 0, 0);
    mt_sort(unit->ranges.bytes, unit->ranges.size / sizeof(struct scope_range),
            sizeof(struct scope_range), by_start);
}

/* The last range that starts at or before the offset belongs to the scope that we want, or to one
 * that was inlined into it and has ended. */
static struct scope *innermost_scope(const struct mt_compiled_unit *unit, uint64_t offset)
{
    const struct scope_range *ranges = (const struct scope_range *)unit->ranges.bytes;
    size_t low = mt_count_up_to(offset, ranges, unit->ranges.size / sizeof *ranges, sizeof *ranges);
    struct scope *scope = low ? scope_at(unit, ranges[low - 1].scope) : NULL;
    while (scope && dwarf_haspc(&scope->die, offset) != 1)
        scope = scope_at(unit, scope->caller);
    return scope;
}

/* An attribute of `die`, or of the declaration or abstract function that it refers to. libdw has
 * dwarf_attr_integrate for this, but up to release 0.188 at least it looks for the target of
 * DW_FORM_ref_sup4 in the wrong file. GNU's older form has the same bytes and the same meaning. */
static Dwarf_Attribute *find_attribute(const Dwarf_Die *die, unsigned name, Dwarf_Attribute *found)
{
    enum { LONGEST_CHAIN = 16 };
    Dwarf_Die at = *die;
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        if (dwarf_attr(&at, name, found))
            return found;
        if (!dwarf_attr(&at, DW_AT_abstract_origin, found) &&
            !dwarf_attr(&at, DW_AT_specification, found))
            break;
        found->form = found->form == DW_FORM_ref_sup4 ? DW_FORM_GNU_ref_alt : found->form;
        if (!dwarf_formref_die(found, &at))
            break;
    }
    return NULL;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(find_attribute(die, name, &attribute));
}

static unsigned number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(find_attribute(die, name, &attribute), &number) == 0 ? (unsigned)number
                                                                                : 0;
}

static const char *path_of(struct mt_compiled_unit *unit, Dwarf_Die *root, const char *given)
{
    /* With link-time optimisation, gcc files its own code under this name. */
    if (!given || !*given || strcmp(mt_base_name(given), "<artificial>") == 0)
        return NULL;
    struct known_path *known = mt_checked(mt_table_get(&unit->paths, &given));
    if (!known->path)
        known->path =
            mt_names_take(unit->names, mt_source_path(text_of(root, DW_AT_comp_dir), given));
    return known->path;
}

/* The attribute holds an index into the files of the unit that it stands in. After dwz or link-time
 * optimisation, that need not be the unit of `die`. */
static const char *file_of(struct mt_compiled_unit *unit, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die root = unit->root;
    Dwarf_Half version;
    Dwarf_Files *files;
    size_t count;
    if (dwarf_formudata(find_attribute(die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &root, &version, NULL, NULL, NULL, NULL, NULL))
        return NULL;
    root = attribute.cu == unit->body.cu ? unit->root : root;
    if (dwarf_getsrcfiles(&root, &files, &count) != 0 || index >= count || (!index && version < 5))
        return NULL;
    return path_of(unit, &root, dwarf_filesrc(files, index, NULL, NULL));
}

static uint64_t row_offset(const struct mt_compiled_unit *unit, size_t row)
{
    Dwarf_Addr offset = 0;
    dwarf_lineaddr(dwarf_onesrcline(unit->lines, row), &offset);
    return offset;
}

/* False, with `frame` unchanged, if the row has line 0 or only marks the end of some code. */
static bool read_row(struct mt_compiled_unit *unit, size_t index, struct mt_frame *frame)
{
    Dwarf_Line *row = dwarf_onesrcline(unit->lines, index);
    bool is_end = true;
    int line = 0;
    dwarf_lineendsequence(row, &is_end);
    dwarf_lineno(row, &line);
    const char *file =
        is_end || line <= 0 ? NULL : path_of(unit, &unit->root, dwarf_linesrc(row, NULL, NULL));
    if (file) {
        frame->file = file;
        frame->line = (unsigned)line;
    }
    return file;
}

/* How many rows of the line table start at or before `offset`. */
static size_t rows_up_to(const struct mt_compiled_unit *unit, uint64_t offset)
{
    size_t low = 0, high = unit->line_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (row_offset(unit, middle) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* clang gives line 0 to an instruction that it merged from several lines. Such code gets the
 * nearest line of the same scope, an earlier one if there is any. */
static void borrow_line(struct mt_compiled_unit *unit, uint64_t offset, const struct scope *scope,
                        struct mt_frame *frame)
{
    size_t next = rows_up_to(unit, offset);
    for (size_t row = next; row-- && next - row <= NEARBY_ROWS;)
        if (innermost_scope(unit, row_offset(unit, row)) == scope && read_row(unit, row, frame))
            return;
    for (size_t row = next; row < unit->line_count && row - next < NEARBY_ROWS; row++)
        if (innermost_scope(unit, row_offset(unit, row)) == scope && read_row(unit, row, frame))
            return;
    if (scope->file && scope->first_line) {
        frame->file = scope->file;
        frame->line = scope->first_line;
    }
}

static bool is_fortran(Dwarf_Die *die)
{
    /* With link-time optimisation, only the abstract origin is in a unit of its own language. */
    Dwarf_Attribute name;
    Dwarf_Die root;
    if (!find_attribute(die, DW_AT_name, &name) ||
        !dwarf_cu_die(name.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL))
        return false;
    enum { FORTRAN_2018 = 0x2d }; /* newer than some releases of dwarf.h */
    int language = dwarf_srclang(&root);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08 || language == FORTRAN_2018;
}

static const char *linkage_name(Dwarf_Die *die)
{
    const char *name = text_of(die, DW_AT_linkage_name);
    return name ? name : text_of(die, DW_AT_MIPS_linkage_name);
}

/* The linkage name is the better one where it has a class or a module in it. */
static const char *name_of(struct mt_compiled_unit *unit, Dwarf_Die *die)
{
    const char *name = text_of(die, DW_AT_name), *linkage = linkage_name(die);
    const char *full = linkage && *linkage ? mt_names_demangle(unit->names, linkage) : NULL;
    if (full && (!name || unit->names->demangling == MT_DEMANGLE_OFF || !is_fortran(die) ||
                 strstr(full, "::")))
        return full;
    return name && *name ? mt_names_demangle(unit->names, name) : NULL;
}

static struct scope *described(struct mt_compiled_unit *unit, struct scope *scope);

/* Up to release 16, clang calls every OpenMP body ".omp_outlined.". The function that it is written
 * in has the call that starts the region, whose line is the last one up to the body's first. Of
 * several such calls, as in the instances of a template, clang puts a body after its own. */
static const char *openmp_parent(struct mt_compiled_unit *unit, struct scope *body)
{
    struct scope *function = body;
    while (function->caller)
        function = scope_at(unit, function->caller);
    Dwarf_Addr start = 0;
    dwarf_entrypc(&function->die, &start);
    size_t first = rows_up_to(unit, start), count = unit->line_count;
    struct mt_frame best = {0}, frame;
    for (size_t back = 1; back <= count && best.line < body->first_line; back++) {
        size_t row = (first + count - back) % count;
        if (!read_row(unit, row, &frame) || frame.file != body->file ||
            frame.line > body->first_line || frame.line <= best.line)
            continue;
        struct scope *scope = innermost_scope(unit, row_offset(unit, row));
        frame.function = scope ? described(unit, scope)->name : NULL;
        best = frame.function && *frame.function != '.' ? frame : best;
    }
    return best.function;
}

static struct scope *described(struct mt_compiled_unit *unit, struct scope *scope)
{
    if (scope->name)
        return scope;
    const char *name = text_of(&scope->die, DW_AT_name), *linkage = linkage_name(&scope->die);
    scope->is_openmp_body =
        (name && mt_is_openmp_body(name)) || (linkage && mt_is_openmp_body(linkage));
    scope->name = name_of(unit, &scope->die);
    scope->file = file_of(unit, &scope->die, DW_AT_decl_file);
    scope->first_line = number_of(&scope->die, DW_AT_decl_line);
    if (!scope->is_openmp_body || unit->names->demangling == MT_DEMANGLE_OFF)
        return scope;
    /* gcc nests a body in its function. */
    const char *parent = NULL;
    if (scope->host.addr && is_fortran(&scope->host))
        parent = name_of(unit, &scope->host);
    else if (scope->name && *scope->name == '.')
        parent = openmp_parent(unit, scope);
    scope->name = parent ? parent : scope->name;
    return scope;
}

/* Whether the scope is a wrapper that the compiler wrote around the call that was inlined into it:
 * the `main` that calls a Fortran main program, or one of clang's around an OpenMP body. */
static bool only_wraps(struct mt_compiled_unit *unit, struct scope *scope, struct scope *inlined)
{
    if (unit->names->demangling == MT_DEMANGLE_OFF)
        return false;
    return (scope->is_openmp_body && inlined->is_openmp_body) ||
           (scope->name && strcmp(scope->name, "main") == 0 && is_fortran(&scope->die));
}

static void define(struct mt_compiled_unit *unit, struct scope *function,
                   struct mt_definition *definition)
{
    bool in_fortran = is_fortran(&function->die);
    bool is_contained = in_fortran && function->host.addr && !function->is_openmp_body;
    *definition =
        (struct mt_definition){.file = function->file,
                               .host = is_contained ? name_of(unit, &function->host) : NULL,
                               .is_fortran = in_fortran};
}

void mt_unit_locate(struct mt_compiled_unit *unit, uint64_t offset, struct mt_location *location,
                    struct mt_definition *definition)
{
    if (!unit->is_read)
        read_unit(unit);
    struct scope *scope = innermost_scope(unit, offset);
    struct mt_frame *frame = location->frames;
    size_t rows = rows_up_to(unit, offset);
    if ((!rows || !read_row(unit, rows - 1, frame)) && scope)
        borrow_line(unit, offset, described(unit, scope), frame);
    while (scope) {
        frame->function = described(unit, scope)->name;
        frame->first_line = scope->file == frame->file ? scope->first_line : 0;
        location->is_openmp_body |= scope->is_openmp_body;
        struct scope *caller = scope_at(unit, scope->caller);
        if (!caller || only_wraps(unit, described(unit, caller), scope)) {
            define(unit, scope, definition);
            return;
        }
        /* With too many frames, the last one is still the function that holds the code. */
        location->frame_count = MT_MIN(location->frame_count + 1, MT_MOST_FRAMES);
        frame = &location->frames[location->frame_count - 1];
        *frame = (struct mt_frame){.file = file_of(unit, &scope->die, DW_AT_call_file),
                                   .line = number_of(&scope->die, DW_AT_call_line)};
        if (!frame->file || !frame->line) {
            *frame = (struct mt_frame){0};
            borrow_line(unit, offset, caller, frame);
        }
        scope = caller;
    }
}

const char *mt_unit_split_name(struct mt_compiled_unit *unit)
{
    const char *name = text_of(&unit->root, DW_AT_dwo_name);
    return name ? name : text_of(&unit->root, DW_AT_GNU_dwo_name);
}

const char *mt_unit_source(struct mt_compiled_unit *unit)
{
    return path_of(unit, &unit->root, text_of(&unit->root, DW_AT_name));
}

const char *mt_unit_folder(struct mt_compiled_unit *unit)
{
    return text_of(&unit->root, DW_AT_comp_dir);
}
