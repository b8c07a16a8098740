#include "tools/view/sampled.h"

#include "arch/x86_64/inst/skid.h"
#include "base/sort.h"
#include "tools/cli/cli.h"

#include <stdlib.h>

static const struct mt_view_slot *skids_around(struct mt_view *view, const struct mt_place *place)
{
    struct mt_view_slot *slot = mt_view_slot(&view->skids, place->module, place->function_start);
    if (slot->value)
        return slot;
    struct mt_binary *binary = mt_view_binary(view, place->module);
    size_t size = place->function_size;
    uint8_t *code = mt_binary_code(binary, place->function_start, &size);
    slot->value =
        mt_find_skids(mt_binary_machine(binary), code, size, place->function_start, &slot->count);
    slot->value = slot->value ? slot->value : mt_allocate(1, 1);
    free(code);
    return slot;
}

struct mt_place *mt_sampled_place(struct mt_view *view, mt_text module, uint64_t offset)
{
    struct mt_place *place = mt_view_place(view, module, offset);
    if (!place->function_size)
        return place;
    const struct mt_view_slot *skids = skids_around(view, place);
    const struct mt_skid *skid =
        bsearch(&offset, skids->value, skids->count, sizeof *skid, mt_compare_integers);
    return skid ? mt_view_place(view, module, skid->cause) : place;
}
