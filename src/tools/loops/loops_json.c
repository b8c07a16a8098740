#include "tools/loops/loops_json.h"

#include "tools/calibrate/store.h"
#include "tools/loops/loops.h"
#include "tools/report/values.h"

#include <math.h>

static json_t *count_json(const struct mt_loop *loop, double count)
{
    return mt_json_real(loop->counted ? count : NAN);
}

static json_t *interval_json(const struct mt_estimate *estimate)
{
    return isnan(estimate->value) ? json_null()
                                  : MT_JSON_OBJECT("low", mt_json_real(estimate->low), "high",
                                                   mt_json_real(estimate->high));
}

static json_t *intervals_json(const struct mt_loop *loop)
{
    return loop->counted
               ? MT_JSON_OBJECT("trips", interval_json(&loop->trips), "flops",
                                interval_json(&loop->flops), "bytes", interval_json(&loop->bytes))
               : json_null();
}

static json_t *precisions_json(const struct mt_loop *loop)
{
    const double *flops = loop->flops_by_precision;
    return loop->counted ? MT_JSON_OBJECT("half", mt_json_real(flops[MT_HALF]), "single",
                                          mt_json_real(flops[MT_SINGLE]), "double",
                                          mt_json_real(flops[MT_DOUBLE]), "extended",
                                          mt_json_real(flops[MT_EXTENDED]))
                         : json_null();
}

static json_t *traffic_json(const struct mt_loop_summary *loops, const struct mt_loop *loop)
{
    if (!loop->counted && !loop->accesses.count)
        return json_null();
    json_t *levels = json_array();
    for (size_t i = 0; i < loops->machine.level_count; i++)
        json_array_append_new(
            levels,
            MT_JSON_OBJECT("level", json_string(mt_machine_level_name(&loops->machine, i)), "bytes",
                           i ? mt_json_real(loop->demand.traffic[i])
                             : count_json(loop, loop->bytes.value)));
    return levels;
}

static json_t *parent_json(const struct mt_loop_summary *loops, const struct mt_loop *loop)
{
    for (const struct mt_loop *around = loop->parent; around; around = around->parent)
        for (size_t i = 0; i < loops->listed.count; i++)
            if (loops->listed.items[i] == around)
                return mt_json_count(i);
    return json_null();
}

json_t *mt_loop_json(const struct mt_summary *summary, size_t index)
{
    const struct mt_loop_summary *loops = summary->loops;
    const struct mt_loop *loop = loops->listed.items[index];
    uint64_t depth = 1;
    for (const struct mt_loop *around = loop->parent; around; around = around->parent)
        depth++;
    // clang-format off
    return MT_JSON_ADD(mt_json_add_spot(json_object(), &loop->spot),
        "last_line", loop->spot.file ? mt_json_count(loop->last_line) : json_null(),
        "module", mt_json_text(mt_profile_string(summary->profile, loop->module)),
        "offset", mt_json_count(loop->offset),
        "depth", mt_json_count(depth),
        "parent", parent_json(loops, loop),
        "samples", mt_json_count(loop->samples),
        "cpu_s", mt_json_real(loops->exact ? NAN : loop->seconds),
        "time_share", mt_json_real(mt_loop_time_share(loops, loop->seconds)),
        "nest_time_share", mt_json_real(mt_loop_time_share(loops, loop->nest_seconds)),
        "trips", count_json(loop, loop->trips.value),
        "instructions", count_json(loop, loop->instructions),
        "flops", count_json(loop, loop->flops.value),
        "flops_by_precision", precisions_json(loop),
        "vector_bits", loop->vector_bits ? mt_json_count(loop->vector_bits) : json_null(),
        "bytes", count_json(loop, loop->bytes.value),
        "loaded_bytes", count_json(loop, loop->loaded_bytes),
        "stored_bytes", count_json(loop, fmax(loop->bytes.value - loop->loaded_bytes, 0)),
        "intervals", intervals_json(loop),
        "too_short", json_boolean(loop->few_windows),
        "traffic", traffic_json(loops, loop),
        "bound", mt_json_text(mt_bound_name(loop->bound)),
        "limit", mt_json_text(loop->limit),
        "ceiling_share", mt_json_real(loop->ceiling_share));
    // clang-format on
}

json_t *mt_inlined_json(const struct mt_summary *summary, size_t index)
{
    const struct mt_entry *inlined = summary->view->inlined.items[index];
    struct mt_spot spot = {inlined->name, inlined->file, inlined->line};
    // clang-format off
    return MT_JSON_ADD(mt_json_add_spot(json_object(), &spot),
        "samples", mt_json_count(inlined->cost.samples),
        "time_share", mt_json_real(mt_view_time_share(summary->view, &inlined->cost)),
        "accesses", mt_json_real(inlined->cost.memory.accesses));
    // clang-format on
}

json_t *mt_ceilings_json(const struct mt_summary *summary)
{
    const struct mt_loop_summary *loops = summary->loops;
    const struct mt_machine *machine = &loops->machine;
    if (machine->assumed)
        return json_null();
    json_t *arithmetic = json_array(), *levels = json_array();
    double share = mt_machine_core_share(machine, loops->busy_cpus);
    for (unsigned width = 0; width <= mt_width_of(machine->processor.vector_bits); width++)
        json_array_append_new(
            arithmetic, MT_JSON_OBJECT("vector_bits", mt_json_count(64U << width), "flops_per_s",
                                       mt_json_real(share * mt_machine_flops(machine, width))));
    for (size_t i = 0; i < machine->level_count; i++) {
        struct mt_bandwidth each = mt_machine_bandwidth(machine, i, loops->busy_cpus);
        // clang-format off
        json_array_append_new(levels, MT_JSON_OBJECT(
            "level", json_string(mt_machine_level_name(machine, i)),
            "bytes_per_s", mt_json_real(fmax(each.read, each.update)),
            "read_bytes_per_s", mt_json_real(each.read),
            "latency_s", mt_json_real(machine->levels[i].latency_s)));
        // clang-format on
    }
    return MT_JSON_OBJECT("processor", mt_json_text(machine->processor.name), "busy",
                          json_boolean(machine->busy), "busy_cpus", mt_json_real(loops->busy_cpus),
                          "arithmetic", arithmetic, "levels", levels);
}

json_t *mt_work_json(const struct mt_summary *summary)
{
    const struct mt_loop_summary *loops = summary->loops;
    const struct mt_processor_row *processor = mt_job_processor(summary->profile);
    const char *name = processor ? mt_profile_string(summary->profile, processor->name) : NULL;
    // clang-format off
    return MT_JSON_OBJECT(
        "processor", mt_json_text(name),
        "flops", mt_json_real(loops->flops.value),
        "instructions", mt_json_real(loops->instructions.value),
        "intervals", MT_JSON_OBJECT("flops", interval_json(&loops->flops),
                                    "instructions", interval_json(&loops->instructions)),
        "caveat", mt_json_text(loops->caveat));
    // clang-format on
}
