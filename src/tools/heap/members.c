#include "tools/heap/members.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/heap/element_type.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMES_SHOWN = 6,
    DEEPEST_BASE = 16,
    MOST_USES = 40, /* each costs a search of the debug information */
};

/* A pair of an object and a function is listed if it has this share of all accesses. */
static const double LEAST_USE_SHARE = 0.002;

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *value)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), value) == 0;
}

/* A member without a size that libdw can work out, such as a Fortran array's descriptor, gets 0. */
static void add_member(struct mt_view *view, struct mt_touched_members *list, Dwarf_Die *member,
                       uint64_t offset)
{
    Dwarf_Die type;
    Dwarf_Word bytes = 0, bits, first_bit;
    if (number_of(member, DW_AT_bit_size, &bits) &&
        number_of(member, DW_AT_data_bit_offset, &first_bit)) {
        offset += first_bit / 8;
        bytes = (first_bit % 8 + bits + 7) / 8;
    } else if (!mt_die_type(member, &type) || dwarf_hasattr(&type, DW_AT_data_location) ||
               dwarf_aggregate_size(&type, &bytes) != 0) {
        bytes = 0;
    }
    const char *name = dwarf_diename(member);
    list->members.items =
        mt_reallocate(list->members.items, list->members.count + 1, sizeof *list->members.items);
    list->members.items[list->members.count++] = (struct mt_struct_member){
        mt_view_name(view, "%s", name ? name : "(unnamed)"), offset, bytes, false};
}

/* The members of base classes are listed as the structure's own. */
static void add_members(struct mt_view *view, struct mt_touched_members *list, Dwarf_Die *structure,
                        uint64_t start, int depth)
{
    Dwarf_Die child, base;
    for (int end = dwarf_child(structure, &child); !end; end = dwarf_siblingof(&child, &child)) {
        Dwarf_Word offset = 0;
        bool is_placed = number_of(&child, DW_AT_data_member_location, &offset);
        if (dwarf_tag(&child) == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration))
            add_member(view, list, &child, start + offset);
        else if (dwarf_tag(&child) == DW_TAG_inheritance && is_placed && depth < DEEPEST_BASE &&
                 mt_die_type(&child, &base))
            add_members(view, list, &base, start + offset, depth + 1);
    }
}

static int by_offset(const void *left, const void *right)
{
    const struct mt_struct_member *a = left, *b = right;
    return a->offset != b->offset ? MT_COMPARE(a->offset, b->offset) : strcmp(a->name, b->name);
}

static void list_members(struct mt_view *view, struct mt_touched_members *list,
                         struct mt_element_type *type)
{
    list->type = mt_view_name(view, "%s", type->name);
    list->type_bytes = type->bytes;
    add_members(view, list, &type->structure, 0, 0);
    struct mt_struct_member *members = list->members.items;
    size_t count = list->members.count;
    if (count)
        qsort(members, count, sizeof *members, by_offset);
    for (size_t i = 0; i < count; i++) {
        uint64_t next = i + 1 < count ? members[i + 1].offset : type->bytes;
        if (!members[i].bytes && next > members[i].offset)
            members[i].bytes = next - members[i].offset;
    }
}

/* A vector access may run on into the next element. */
static void mark(struct mt_touched_members *list, const struct mt_position_row *row,
                 uint64_t header_bytes)
{
    for (size_t slot = 0; slot < MT_POSITIONS; slot++) {
        if (row->positions[slot] <= header_bytes)
            continue;
        uint64_t low = (row->positions[slot] - 1 - header_bytes) % list->type_bytes;
        uint64_t high = low + row->access_bytes;
        for (size_t i = 0; i < list->members.count; i++) {
            struct mt_struct_member *member = &list->members.items[i];
            member->touched |= (member->offset < high && low < member->offset + member->bytes) ||
                               member->offset + list->type_bytes < high;
        }
    }
}

static void name_touched(struct mt_view *view, struct mt_touched_members *list)
{
    size_t count = 0, named = 0;
    uint64_t end = 0; /* bit fields may share bytes */
    for (size_t i = 0; i < list->members.count; i++)
        count += list->members.items[i].touched;
    list->names = "";
    for (size_t i = 0; i < list->members.count; i++) {
        const struct mt_struct_member *member = &list->members.items[i];
        if (!member->touched)
            continue;
        list->bytes += MT_MAX(member->offset + member->bytes, end) - MT_MAX(member->offset, end);
        end = MT_MAX(member->offset + member->bytes, end);
        if (++named <= NAMES_SHOWN)
            list->names = mt_view_name(view, "%s%s%s", list->names,
                                       named == 1       ? ""
                                       : named == count ? " and "
                                                        : ", ",
                                       member->name);
    }
    if (count > NAMES_SHOWN)
        list->names = mt_view_name(view, "%s and %zu more", list->names, count - NAMES_SHOWN);
}

/* An entry may be several objects of the profile, which need not have one type. The first whose
 * type is known decides, and those of another type are left out. */
struct mt_touched_members mt_members_touched(struct mt_view *view, const struct mt_entry *object,
                                             bool (*is_chosen)(void *self, const struct mt_place *),
                                             void *self)
{
    struct mt_touched_members list = {0};
    struct mt_element_type type;
    mt_text typed = 0;
    bool is_known = false;
    MT_EACH_ROW(row, view->profile, position) {
        if (!object || mt_view_object(view, row->object) != object ||
            !is_chosen(self, mt_view_place(view, row->module, row->offset)))
            continue;
        if (row->object != typed)
            is_known = mt_element_type_find(view, row, &type);
        typed = row->object;
        if (is_known && !list.type)
            list_members(view, &list, &type);
        if (is_known && type.bytes == list.type_bytes && strcmp(type.name, list.type) == 0)
            mark(&list, row, type.header_bytes);
    }
    name_touched(view, &list);
    if (list.bytes)
        return list;
    free(list.members.items);
    return (struct mt_touched_members){0};
}

static bool is_in_function(void *function, const struct mt_place *place)
{
    return place->frame.function == function;
}

static int by_accesses(const void *left, const void *right)
{
    const struct mt_structure_use *a = left, *b = right;
    return a->accesses != b->accesses ? MT_COMPARE(b->accesses, a->accesses)
                                      : strcmp(a->function, b->function);
}

struct mt_structure_uses mt_structure_uses_find(struct mt_view *view)
{
    struct mt_table sums = MT_TABLE_OF(struct mt_structure_use, accesses, 0);
    MT_EACH_ROW(row, view->profile, memory) {
        if (!MT_PROFILE_FIND(view->profile, position, .module = row->module, .offset = row->offset,
                             .object = row->object))
            continue;
        struct mt_structure_use key = {
            .object = mt_view_object(view, row->object),
            .function = mt_view_place(view, row->module, row->offset)->frame.function};
        ((struct mt_structure_use *)mt_checked(mt_table_get(&sums, &key)))->accesses +=
            row->locality.accesses;
    }
    struct mt_structure_uses uses;
    MT_LIST_FROM(uses, &sums, by_accesses);
    size_t candidates = MT_MIN(uses.count, (size_t)MOST_USES);
    uses.count = 0;
    for (size_t i = 0; i < candidates; i++) {
        struct mt_structure_use use = uses.items[i];
        if (!(use.accesses >= LEAST_USE_SHARE * view->total.memory.accesses))
            break;
        use.touched = mt_members_touched(view, use.object, is_in_function, (void *)use.function);
        if (use.touched.type)
            uses.items[uses.count++] = use;
    }
    return uses;
}

void mt_structure_uses_free(struct mt_structure_uses *uses)
{
    for (size_t i = 0; i < uses->count; i++)
        free(uses->items[i].touched.members.items);
    free(uses->items);
}
