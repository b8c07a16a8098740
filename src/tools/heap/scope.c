#include "tools/heap/scope.h"

#include <dwarf.h>
#include <string.h>

enum { DEEPEST_DECLARATION = 16 }; /* namespaces within namespaces, or bases of bases */

#define EACH_CHILD(child, parent)                                                                  \
    for (int end = dwarf_child(parent, &(child)); end == 0;                                        \
         end = dwarf_siblingof(&(child), &(child)))

static bool is_function(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

static bool is_namespace(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_namespace || dwarf_tag(die) == DW_TAG_module;
}

bool mt_die_is_structure(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_class_type;
}

bool mt_die_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    Dwarf_Die declared;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &declared) &&
           dwarf_peel_type(&declared, type) == 0;
}

/* A contained procedure or an OpenMP body is described inside its host, whose code it is not part
 * of. The host then stays in the nest, since its variables are in scope. */
static bool descend(struct mt_code_scope *scope, Dwarf_Die *parent, uint64_t offset)
{
    Dwarf_Die child;
    if (scope->depth == MT_DEEPEST_SCOPE)
        return false;
    EACH_CHILD(child, parent)
    {
        if (!is_function(&child) && !is_namespace(&child) &&
            dwarf_tag(&child) != DW_TAG_lexical_block)
            continue;
        bool covers = dwarf_haspc(&child, offset) == 1;
        if (!covers && dwarf_tag(&child) == DW_TAG_inlined_subroutine)
            continue;
        scope->nest[scope->depth++] = child;
        if (descend(scope, &child, offset) || covers)
            return true;
        scope->depth--;
    }
    return false;
}

static bool is_fortran(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

/* Steps to the next unit. `body` has its declarations, which may be in a .dwo file. */
static bool next_unit(Dwarf *dwarf, Dwarf_CU **unit, Dwarf_Die *root, Dwarf_Die *body)
{
    uint8_t kind;
    if (dwarf_get_units(dwarf, *unit, unit, NULL, &kind, root, body) != 0)
        return false;
    if (kind != DW_UT_skeleton || !body->addr)
        *body = *root;
    return true;
}

bool mt_code_scope_open(struct mt_code_scope *scope, const struct mt_binary *binary,
                        uint64_t offset)
{
    Dwarf_Die root;
    scope->dwarf = binary->debug_info.own.dwarf;
    scope->depth = 0;
    for (Dwarf_CU *unit = NULL;
         scope->dwarf && next_unit(scope->dwarf, &unit, &root, &scope->unit);)
        if (dwarf_haspc(&root, offset) == 1 && descend(scope, &scope->unit, offset)) {
            scope->is_fortran = is_fortran(&scope->unit);
            return true;
        }
    return false;
}

Dwarf_Die *mt_code_scope_function(struct mt_code_scope *scope)
{
    for (size_t i = scope->depth; i-- > 0;)
        if (is_function(&scope->nest[i]))
            return &scope->nest[i];
    return NULL;
}

void mt_code_scope_leave(struct mt_code_scope *scope)
{
    Dwarf_Die *function = mt_code_scope_function(scope);
    scope->depth = function ? (size_t)(function - scope->nest) : 0;
}

static bool is_called(Dwarf_Die *die, const char *name)
{
    const char *own = dwarf_diename(die);
    return own && strcmp(own, name) == 0;
}

static bool find_member(Dwarf_Die *structure, const char *name, Dwarf_Die *found, int depth)
{
    Dwarf_Die child, base;
    EACH_CHILD(child, structure)
    {
        if (dwarf_tag(&child) == DW_TAG_member && is_called(&child, name)) {
            *found = child;
            return true;
        }
        if (dwarf_tag(&child) == DW_TAG_inheritance && depth < DEEPEST_DECLARATION &&
            mt_die_type(&child, &base) && find_member(&base, name, found, depth + 1))
            return true;
    }
    return false;
}

bool mt_die_member(Dwarf_Die *structure, const char *name, Dwarf_Die *found)
{
    return find_member(structure, name, found, 0);
}

static bool declares_name(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_variable || tag == DW_TAG_formal_parameter || tag == DW_TAG_typedef ||
           tag == DW_TAG_template_type_parameter ||
           (mt_die_is_structure(die) && !dwarf_hasattr(die, DW_AT_declaration));
}

/* Searches the children of `parent`, and `levels` of namespaces below it. The standard library's
 * namespaces are left out: they are most of a C++ unit, and full of short names. */
static bool find_below(Dwarf_Die *parent, const char *name, int levels, Dwarf_Die *found)
{
    Dwarf_Die child;
    EACH_CHILD(child, parent)
    if (declares_name(&child) && is_called(&child, name)) {
        *found = child;
        return true;
    }
    EACH_CHILD(child, parent)
    if (levels && is_namespace(&child) && !is_called(&child, "std") &&
        find_below(&child, name, levels - 1, found))
        return true;
    return false;
}

/* An inlined call, or a copy of a function, leaves some declarations to its abstract origin. */
static bool find_local(struct mt_code_scope *scope, const char *name, Dwarf_Die *found)
{
    for (size_t i = scope->depth; i-- > 0;) {
        Dwarf_Die *die = &scope->nest[i], origin;
        Dwarf_Attribute attribute;
        if (find_below(die, name, 0, found) ||
            (dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin) &&
             find_below(&origin, name, 0, found)))
            return true;
        if (dwarf_tag(die) == DW_TAG_inlined_subroutine)
            break;
    }
    return false;
}

/* A Fortran module is described only in the unit that defines it. */
static bool find_in_other_modules(struct mt_code_scope *scope, const char *name, Dwarf_Die *found)
{
    Dwarf_Die root, body;
    for (Dwarf_CU *unit = NULL; next_unit(scope->dwarf, &unit, &root, &body);)
        if (is_fortran(&body) && find_below(&body, name, 1, found))
            return true;
    return false;
}

bool mt_code_scope_find(struct mt_code_scope *scope, const char *name, Dwarf_Die *found)
{
    Dwarf_Die self;
    return find_local(scope, name, found) ||
           (find_local(scope, "this", &self) && mt_die_type(&self, &self) &&
            mt_die_type(&self, &self) && mt_die_member(&self, name, found)) ||
           find_below(&scope->unit, name, DEEPEST_DECLARATION, found) ||
           (scope->is_fortran && find_in_other_modules(scope, name, found));
}
