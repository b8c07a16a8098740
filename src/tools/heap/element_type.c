/* Debug information gives a variable's type, but does not say what a call of malloc is for. So a
 * heap object's type comes from the C++ allocator that made it, or from the names on the source
 * line that allocates it, each of which is looked up in the debug information. */
#include "tools/heap/element_type.h"

#include "tools/view/spot.h"

#include <ctype.h>
#include <dwarf.h>
#include <string.h>

enum { LONGEST_NAME = 256, DEEPEST_TYPE = 16, LARGEST_HEADER = 64 };

static bool is_indirect(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_array_type;
}

/* Moves from `die` to its type, and keeps the name of a typedef for a structure that has none. */
static bool step_to_type(Dwarf_Die *die, const char **name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die declared = *die;
    for (int depth = 0;
         depth < DEEPEST_TYPE &&
         dwarf_formref_die(dwarf_attr_integrate(&declared, DW_AT_type, &attribute), &declared) &&
         !is_indirect(&declared);
         depth++)
        if (dwarf_tag(&declared) == DW_TAG_typedef)
            *name = dwarf_diename(&declared);
    return mt_die_type(die, die);
}

static bool take_structure(Dwarf_Die *die, const char *name, struct mt_element_type *type)
{
    Dwarf_Word bytes;
    if (!mt_die_is_structure(die) || dwarf_aggregate_size(die, &bytes) != 0 || !bytes)
        return false;
    name = dwarf_diename(die) ? dwarf_diename(die) : name;
    *type = (struct mt_element_type){*die, name ? name : "(unnamed structure)", bytes, 0};
    return true;
}

/* The structure that the variable, member or function result `die` has or points at, through any
 * arrays and at most `pointers` pointers. References do not count. Unless `may_be_direct`, it must
 * have passed through one or the other. */
static bool element_of(Dwarf_Die die, int pointers, bool may_be_direct,
                       struct mt_element_type *type)
{
    const char *name = NULL;
    for (int depth = 0; depth < DEEPEST_TYPE && step_to_type(&die, &name); depth++) {
        if (!is_indirect(&die))
            return may_be_direct && take_structure(&die, name, type);
        may_be_direct |= dwarf_tag(&die) != DW_TAG_reference_type;
        if (dwarf_tag(&die) == DW_TAG_pointer_type && pointers-- == 0)
            return false;
    }
    return false;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static bool is_name_start(char c)
{
    return isalpha((unsigned char)c) || c == '_';
}

/* Fortran's debug information has every name in lower case. */
static const char *read_name(const char *text, bool lower, char name[static LONGEST_NAME])
{
    size_t length = 0;
    for (; is_name_start(*text) || isdigit((unsigned char)*text); text++)
        if (length < LONGEST_NAME - 1)
            name[length++] = (char)(lower ? tolower((unsigned char)*text) : *text);
    name[length] = '\0';
    return skip_blanks(text);
}

/* Passes over subscripts, as in a[i][j] or a(i, j). */
static const char *skip_subscripts(const char *text, bool fortran)
{
    char open = fortran ? '(' : '[', close = fortran ? ')' : ']';
    while (*text == open) {
        int depth = 0;
        do
            depth += (*text == open) - (*text == close);
        while (*++text && depth);
        text = skip_blanks(text);
    }
    return text;
}

/* Reads an expression such as `mesh->cells[i].faces` or a type's name. Returns whether it names a
 * structure, or a pointer to or array of one. */
static bool read_mention(struct mt_code_scope *scope, const char **text,
                         struct mt_element_type *type)
{
    char name[LONGEST_NAME];
    Dwarf_Die die;
    bool fortran = scope->is_fortran;
    *text = read_name(*text, fortran, name);
    if (!mt_code_scope_find(scope, name, &die))
        return false;
    int tag = dwarf_tag(&die);
    if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter && tag != DW_TAG_member) {
        const char *own = dwarf_diename(&die);
        return **text != '*' && **text != ':' &&
               (mt_die_is_structure(&die) || mt_die_type(&die, &die)) &&
               take_structure(&die, own, type);
    }
    for (;;) {
        const char *rest = skip_subscripts(*text, fortran);
        size_t mark = strncmp(rest, "->", 2) == 0 ? 2 : *rest == (fortran ? '%' : '.');
        bool subscripted = !fortran && rest != *text;
        *text = skip_blanks(rest + mark);
        if (!mark) /* `rows[i] = malloc(...)` fills what an element of `rows` points at */
            return element_of(die, 1 + subscripted, false, type);
        *text = read_name(*text, fortran, name);
        if (!element_of(die, DEEPEST_TYPE, true, type) ||
            !mt_die_member(&type->structure, name, &die))
            return false;
    }
}

static bool contains_any(const char *line, const char *const *words)
{
    for (; *words; words++)
        if (strcasestr(line, *words))
            return true;
    return false;
}

/* The one structure that an allocating line mentions. A line that adds to a size allocates a header
 * and something else, and one Fortran statement may allocate several arrays of which we cannot
 * tell which this is. */
static bool type_on_line(struct mt_code_scope *scope, const char *line,
                         struct mt_element_type *type)
{
    if (contains_any(line, (const char *const[]){") +", ")+", "+ sizeof", "+sizeof", NULL}) ||
        (scope->is_fortran && contains_any(line, (const char *const[]){"),", ") ,", NULL}) &&
         !strcasestr(line, "stat")))
        return false;
    bool found = false;
    for (const char *text = line; *text && (scope->is_fortran ? *text != '!'
                                                              : strncmp(text, "//", 2) != 0 &&
                                                                    strncmp(text, "/*", 2) != 0);) {
        struct mt_element_type mentioned;
        if (!is_name_start(*text)) {
            text++;
        } else if (read_mention(scope, &text, &mentioned)) {
            if (found &&
                (mentioned.bytes != type->bytes || strcmp(mentioned.name, type->name) != 0))
                return false;
            *type = mentioned;
            found = true;
        }
    }
    return found;
}

/* A function that returns `void *` leaves it to its caller to say what the memory is for. */
static bool returns_untyped_memory(Dwarf_Die *function)
{
    Dwarf_Die type;
    return mt_die_type(function, &type) && dwarf_tag(&type) == DW_TAG_pointer_type &&
           !mt_die_type(&type, &type);
}

static bool looks_like_allocation(const char *line)
{
    return contains_any(line,
                        (const char *const[]){"alloc", "new", "memalign", "mmap", "make_", NULL});
}

enum type_search { TYPE_FOUND, TYPE_UNKNOWN, TYPE_FURTHER_OUT };

/* Asks the calls that one return address stands for, innermost first. Unless it calls a wrapper of
 * the user's, a line must show that it allocates: it may only be passing a string to a library. */
static enum type_search search_call(struct mt_view *view, mt_text module, uint64_t offset,
                                    bool *calls_wrapper, struct mt_element_type *type)
{
    struct mt_location location;
    struct mt_code_scope scope;
    if (mt_module_owner(mt_profile_string(view->profile, module)) != MT_OWNER_USER)
        return TYPE_FURTHER_OUT;
    struct mt_binary *binary = mt_view_binary(view, module);
    if (!mt_code_scope_open(&scope, binary, offset))
        return TYPE_UNKNOWN;
    mt_binary_locate(binary, offset, &location);
    for (size_t i = 0; i < location.frame_count; i++, mt_code_scope_leave(&scope)) {
        const struct mt_frame *frame = &location.frames[i];
        Dwarf_Die *function = mt_code_scope_function(&scope);
        if (!function)
            return TYPE_UNKNOWN;
        const char *name = dwarf_diename(function);
        if (name && strcmp(name, "allocate") == 0 && mt_frame_owner(frame) != MT_OWNER_USER)
            return element_of(*function, 1, false, type) ? TYPE_FOUND : TYPE_UNKNOWN;
        if (mt_frame_owner(frame) != MT_OWNER_USER)
            continue;
        const char *line = mt_source_line(view, frame->file, frame->line);
        if (line && (*calls_wrapper || looks_like_allocation(line)) &&
            type_on_line(&scope, line, type))
            return TYPE_FOUND;
        if (!returns_untyped_memory(function))
            return TYPE_UNKNOWN;
        *calls_wrapper = true;
    }
    return TYPE_FURTHER_OUT;
}

static bool heap_type(struct mt_view *view, const struct mt_object_row *object,
                      struct mt_element_type *type)
{
    enum type_search search = TYPE_FURTHER_OUT;
    bool calls_wrapper = false;
    for (size_t i = 0; search == TYPE_FURTHER_OUT && i < MT_OBJECT_FRAMES && object->offsets[i];
         i++)
        search =
            search_call(view, object->modules[i], object->offsets[i] - 1, &calls_wrapper, type);
    return search == TYPE_FOUND;
}

/* The variable is looked up by its name where it is used, and must have the object's size. */
static bool static_type(struct mt_view *view, const struct mt_object_row *object,
                        const struct mt_position_row *use, struct mt_element_type *type)
{
    struct mt_code_scope scope;
    Dwarf_Die variable, whole;
    Dwarf_Word bytes;
    const char *name = mt_binary_demangle(mt_view_binary(view, object->modules[0]),
                                          mt_profile_string(view->profile, object->name));
    name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    if (!mt_code_scope_open(&scope, mt_view_binary(view, use->module), use->offset))
        return false;
    for (; scope.depth; mt_code_scope_leave(&scope))
        if (mt_code_scope_find(&scope, name, &variable) &&
            dwarf_tag(&variable) == DW_TAG_variable && mt_die_type(&variable, &whole) &&
            dwarf_aggregate_size(&whole, &bytes) == 0 && bytes == object->bytes)
            return element_of(variable, 0, true, type);
    return false;
}

static bool is_from_array_new(struct mt_view *view, const struct mt_object_row *object)
{
    for (size_t i = 0; i < MT_OBJECT_FRAMES && object->offsets[i]; i++) {
        const struct mt_place *place =
            mt_view_place(view, object->modules[i], object->offsets[i] - 1);
        if (place->owner != MT_OWNER_USER)
            continue;
        const char *line = mt_source_line(view, place->frame.file, place->frame.line);
        return line && (strstr(line, "new ") || strstr(line, "make_unique")) && strchr(line, '[');
    }
    return false;
}

bool mt_element_type_find(struct mt_view *view, const struct mt_position_row *use,
                          struct mt_element_type *type)
{
    const struct mt_object_row *object =
        MT_PROFILE_FIND(view->profile, object, .object = use->object);
    if (!object || !(object->kind == MT_OBJECT_STATIC ? static_type(view, object, use, type)
                                                      : heap_type(view, object, type)))
        return false;
    /* A block must hold a whole number of elements, or the type is not what it seemed. */
    type->header_bytes = use->block_bytes % type->bytes;
    return use->block_bytes >= type->bytes &&
           (!type->header_bytes ||
            (type->header_bytes <= LARGEST_HEADER && is_from_array_new(view, object)));
}
