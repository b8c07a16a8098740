#include "tools/loops/discover.h"

#include "arch/x86_64/inst/nest.h"
#include "arch/x86_64/inst/program.h"
#include "tools/cli/cli.h"
#include "tools/loops/counts.h"
#include "tools/loops/source_range.h"
#include "tools/loops/steady.h"

#include <math.h>
#include <stdlib.h>

struct module {
    mt_text module;
    bool is_open, is_left_out;
    struct mt_program program;
};

/* A function whose code is known; or, with module and offset 0, one that has only a name. */
struct function {
    mt_text module;
    uint64_t offset;
    const char *name;
    struct mt_nest nest;
    struct mt_loop **loops; /* one for each of the nest's, and last for the code outside them */
    struct mt_loop_windows *windows; /* likewise */
    struct mt_passes *passes;        /* for each instruction */
    struct mt_loop_step **step_of;   /* likewise */
};

struct discovery {
    struct mt_loop_summary *summary;
    struct mt_view *view;
    struct mt_table modules, functions;
};

static struct module *module_of(struct discovery *discovery, mt_text name)
{
    struct module *module = mt_checked(mt_table_get(&discovery->modules, &name));
    if (!module->is_open) {
        enum mt_owner owner = mt_module_owner(mt_profile_string(discovery->view->profile, name));
        module->is_left_out = owner != MT_OWNER_USER && owner != MT_OWNER_LANGUAGE;
        if (!module->is_left_out)
            mt_program_open(&module->program, mt_view_binary(discovery->view, name));
    }
    module->is_open = true;
    return module;
}

static void list_steps(struct function *function, struct mt_loop *loop, const size_t *body,
                       size_t count)
{
    loop->steps.items = mt_allocate(count, sizeof *loop->steps.items);
    for (size_t i = 0; i < count; i++) {
        size_t index = body ? body[i] : i;
        if (!body && function->nest.loop_of[index] != MT_NO_LOOP)
            continue;
        function->step_of[index] = &loop->steps.items[loop->steps.count++];
        function->step_of[index]->code = &function->nest.instructions[index];
    }
}

static void make_loops(struct function *function, mt_text module)
{
    const struct mt_nest *nest = &function->nest;
    function->passes = mt_allocate(nest->instruction_count, sizeof *function->passes);
    function->windows = mt_allocate(nest->loop_count + 1, sizeof *function->windows);
    function->step_of = mt_allocate(nest->instruction_count, sizeof(struct mt_loop_step *));
    function->loops = mt_allocate(nest->loop_count + 1, sizeof(struct mt_loop *));
    for (size_t i = 0; i <= nest->loop_count; i++) {
        function->loops[i] = mt_allocate(1, sizeof **function->loops);
        *function->loops[i] = (struct mt_loop){.module = module, .offset = function->offset};
    }
    list_steps(function, function->loops[nest->loop_count], NULL, nest->instruction_count);
    for (size_t i = 0; i < nest->loop_count; i++) {
        const struct mt_code_loop *code = &nest->loops[i];
        struct mt_loop *loop = function->loops[i];
        loop->is_loop = true;
        loop->innermost = code->innermost;
        loop->parent = code->parent == MT_NO_LOOP ? NULL : function->loops[code->parent];
        loop->offset = nest->instructions[code->header].access.offset;
        loop->exit_count = code->exit_count;
        loop->latch_count = code->latch_count;
        list_steps(function, loop, code->body, code->body_count);
        loop->followers.items = mt_allocate(code->follower_count, sizeof(struct mt_loop *));
        for (; loop->followers.count < code->follower_count; loop->followers.count++)
            loop->followers.items[loop->followers.count] =
                function->loops[code->followers[loop->followers.count]];
    }
}

/* `name` is for a function whose code is not known; with NULL, such a function gives NULL. The
 * result is valid until the next call. */
static struct function *function_at(struct discovery *discovery, mt_text module_name,
                                    uint64_t offset, const char *name)
{
    const struct module *module = module_of(discovery, module_name);
    const struct mt_function *code = mt_program_function(&module->program, offset);
    if (module->is_left_out || (!code && !name))
        return NULL;
    struct function key = {code ? module_name : 0, code ? code->offset : 0,
                           .name = code ? NULL : name};
    struct function *function = mt_checked(mt_table_get(&discovery->functions, &key));
    if (!function->loops) {
        if (code)
            mt_program_nest(&module->program, code, &function->nest);
        make_loops(function, module_name);
    }
    return function;
}

/* The index in `loops` of an instruction's loop. */
static size_t number_of(const struct mt_nest *nest, size_t instruction)
{
    int number = nest->instruction_count ? nest->loop_of[instruction] : MT_NO_LOOP;
    return number == MT_NO_LOOP ? nest->loop_count : (size_t)number;
}

static struct mt_loop *loop_at(const struct function *function, uint64_t offset)
{
    return function->loops[number_of(&function->nest, mt_nest_index(&function->nest, offset))];
}

static void add_block(struct function *function, const struct mt_block_row *row)
{
    const struct mt_nest *nest = &function->nest;
    size_t first = mt_nest_index(nest, row->offset), end;
    /* The nest leaves out no-ops, with which a block may start. */
    first +=
        first < nest->instruction_count && nest->instructions[first].access.offset < row->offset;
    for (end = first; end < nest->instruction_count &&
                      nest->instructions[end].access.offset - row->offset < row->bytes;)
        end++;
    struct mt_passes passes = {0}, seconds = {0};
    mt_passes_add(&passes, row->passes, 1);
    mt_passes_add(&seconds, row->seconds, 1);
    for (size_t i = first; i < end; i++) {
        struct mt_loop_windows *windows = &function->windows[number_of(nest, i)];
        mt_passes_add(&function->passes[i], row->passes, 1);
        mt_passes_add(&windows->seconds, row->seconds, 1 / (double)(end - first));
        windows->untimed += mt_passes_total(&seconds) > 0 ? 0 : mt_passes_total(&passes);
    }
}

static void add_blocks(struct discovery *discovery)
{
    MT_EACH_ROW(row, discovery->view->profile, block) {
        struct function *function = function_at(discovery, row->module, row->offset, NULL);
        if (function)
            add_block(function, row);
    }
}

static void add_time(struct mt_loop *loop, const struct mt_place *place)
{
    const struct mt_entry *line = place->line_entry;
    loop->seconds += place->cost->cpu_s;
    loop->samples += place->cost->samples;
    if (line && line->cost.cpu_s > 0) {
        double part = place->cost->cpu_s / line->cost.cpu_s;
        loop->caused_wait_s += part * line->seconds[MT_LINE_CAUSED_WAIT];
        loop->caused_idle_s += part * line->seconds[MT_LINE_CAUSED_IDLE];
    }
}

static void add_places(struct discovery *discovery)
{
    for (size_t i = 0; i < mt_view_place_count(discovery->view); i++) {
        const struct mt_place *place = mt_view_place_at(discovery->view, i);
        if (!place->cost || (place->owner != MT_OWNER_USER && place->owner != MT_OWNER_LANGUAGE))
            continue;
        struct function *function =
            function_at(discovery, place->module, place->offset, place->function);
        struct mt_loop *loop = function ? loop_at(function, place->offset) : NULL;
        if (!loop)
            continue;
        mt_loop_claim(discovery->summary, place, loop);
        add_time(loop, place);
        loop->function = loop->spot.function = place->function;
        loop->owner = place->owner;
    }
}

static void add_accesses(struct discovery *discovery)
{
    MT_EACH_ROW(row, discovery->view->profile, memory) {
        const struct mt_place *place = mt_view_place(discovery->view, row->module, row->offset);
        struct mt_loop *loop = mt_loop_at(discovery->summary, place);
        if (!loop || !(row->locality.accesses > 0))
            continue;
        const struct function *function = function_at(discovery, row->module, row->offset, NULL);
        bool has_code = function && function->nest.instruction_count;
        size_t count = loop->accesses.count++;
        if ((count & (count - 1)) == 0)
            loop->accesses.items =
                mt_reallocate(loop->accesses.items, 2 * count + 1, sizeof *loop->accesses.items);
        loop->accesses.items[count] = (struct mt_loop_access){
            place, mt_view_object(discovery->view, row->object), &row->locality, .scale = 1,
            .step =
                has_code ? function->step_of[mt_nest_index(&function->nest, row->offset)] : NULL};
    }
}

static bool has_run(const struct mt_loop *loop)
{
    return loop->samples || loop->counted || loop->accesses.count;
}

/* Moves the function's code and loops to the summary. */
static void finish_function(struct discovery *discovery, struct function *function,
                            struct mt_loop_totals *totals)
{
    struct mt_loop_summary *summary = discovery->summary;
    const struct mt_nest *nest = &function->nest;
    if (!summary->exact)
        mt_steady_counts(nest, function->loops, function->windows, function->passes,
                         summary->own_share);
    summary->all.items = mt_reallocate(
        summary->all.items, summary->all.count + nest->loop_count + 1, sizeof(struct mt_loop *));
    for (size_t i = 0; i <= nest->loop_count; i++) {
        struct mt_loop *loop = summary->all.items[summary->all.count++] = function->loops[i];
        const struct mt_code_loop *code = i < nest->loop_count ? &nest->loops[i] : NULL;
        mt_count_loop(loop, nest, code, function->passes, totals);
        if (code && has_run(loop))
            mt_find_source_range(loop, nest, code, discovery->view);
    }
    summary->nests.items[summary->nests.count++] = *nest;
    free(function->loops);
    free(function->windows);
    free(function->passes);
    free(function->step_of);
}

void mt_discover_loops(struct mt_loop_summary *loops, struct mt_view *view)
{
    struct discovery discovery = {loops, view, MT_TABLE_OF(struct module, is_open, 0),
                                  MT_TABLE_OF(struct function, nest, 0)};
    add_places(&discovery);
    add_accesses(&discovery);
    add_blocks(&discovery);
    struct mt_loop_totals totals = {.exact = loops->exact, .seconds = view->total.cpu_s};
    loops->nests.items = mt_allocate(discovery.functions.count, sizeof(struct mt_nest));
    for (size_t i = 0; i < discovery.functions.count; i++)
        finish_function(&discovery, mt_table_at(&discovery.functions, i), &totals);
    loops->instructions = mt_passes_estimate(&totals.instructions, loops->exact, 0);
    loops->flops = mt_passes_estimate(&totals.flops, loops->exact, 0);
    if (!(loops->instructions.value > 0))
        loops->instructions = loops->flops = (struct mt_estimate){NAN, NAN, NAN, true};
    for (size_t i = 0; i < discovery.modules.count; i++)
        mt_program_close(&((struct module *)mt_table_at(&discovery.modules, i))->program);
    mt_table_free(&discovery.modules);
    mt_table_free(&discovery.functions);
}
