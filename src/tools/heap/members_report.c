#include "tools/heap/members_report.h"

#include "tools/heap/members.h"
#include "tools/report/values.h"

#include <inttypes.h>

static json_t *members_json(const struct mt_touched_members *touched)
{
    json_t *members = json_array();
    for (size_t i = 0; i < touched->members.count; i++) {
        const struct mt_struct_member *member = &touched->members.items[i];
        json_array_append_new(members, MT_JSON_OBJECT("name", mt_json_text(member->name), "offset",
                                                      mt_json_count(member->offset), "bytes",
                                                      mt_json_count(member->bytes), "touched",
                                                      json_boolean(member->touched)));
    }
    return members;
}

json_t *mt_structures_json(const struct mt_summary *summary)
{
    struct mt_structure_uses uses = mt_structure_uses_find(summary->view);
    json_t *rows = json_array();
    for (const struct mt_structure_use *use = uses.items; use < uses.items + uses.count; use++)
        // clang-format off
        json_array_append_new(rows, MT_JSON_OBJECT(
            "object", mt_json_text(use->object->name),
            "function", mt_json_text(use->function),
            "accesses", mt_json_real(use->accesses),
            "type", mt_json_text(use->touched.type),
            "bytes", mt_json_count(use->touched.type_bytes),
            "touched_bytes", mt_json_count(use->touched.bytes),
            "members", members_json(&use->touched)));
    // clang-format on
    mt_structure_uses_free(&uses);
    return rows;
}

static bool leaves_a_member(const struct mt_touched_members *touched)
{
    for (size_t i = 0; i < touched->members.count; i++)
        if (!touched->members.items[i].touched)
            return true;
    return false;
}

void mt_print_structures(const struct mt_page *page, const struct mt_summary *summary)
{
    struct mt_structure_uses uses = mt_structure_uses_find(summary->view);
    size_t count = 0;
    for (size_t i = 0; i < uses.count; i++)
        count += leaves_a_member(&uses.items[i].touched);
    size_t left = mt_page_table(page, "Structures that a function uses only part of", count);
    for (const struct mt_structure_use *use = uses.items; left; use++) {
        const struct mt_touched_members *touched = &use->touched;
        if (!leaves_a_member(touched))
            continue;
        left--;
        mt_page_paragraph(page, "  - ",
                          "%s touches %" PRIu64 " of the %" PRIu64 " bytes of each %s in %s: %s.",
                          use->function, touched->bytes, touched->type_bytes, touched->type,
                          use->object->name, touched->names);
    }
    mt_structure_uses_free(&uses);
}
