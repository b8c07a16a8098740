#include "tools/calibrate/machine_file.h"

#include "tools/cli/cli.h"
#include "tools/cli/quote.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char FORMAT_KEY[] = "memtrace_machine";
enum { FORMAT = 1, LARGEST_FILE = 1 << 20 };

/* A number in the file, and the range that any real machine's lies in. */
struct field {
    const char *key;
    size_t offset;
    double least, most;
};

#define FIELD(type, key, member, range)                                                            \
    {                                                                                              \
        key, offsetof(struct type, member), range                                                  \
    }
#define TIME 1e-12, 1e-3
#define RATE 1e3, 1e18
#define RATE_OR_ZERO 0, 1e18
#define COUNT 1, 1e6

static const struct field MACHINE_FIELDS[] = {
    FIELD(mt_machine, "cpus", cpus, COUNT),
    FIELD(mt_machine, "measured", measured, RATE_OR_ZERO),
    FIELD(mt_machine, "cycle_s", cycle_s, TIME),
    FIELD(mt_machine, "instructions_per_s", instructions_per_s, RATE),
    FIELD(mt_machine, "add_s", add_s, TIME),
    FIELD(mt_machine, "multiply_s", multiply_s, TIME),
    FIELD(mt_machine, "divide_s", divide_s, TIME),
    FIELD(mt_machine, "tlb_miss_s", tlb_miss_s, TIME),
    FIELD(mt_machine, "all_cores_flops_per_s", all_cores_flops, RATE),
    {0},
};
static const struct field WIDTH_FIELDS[] = {
    FIELD(mt_arithmetic_rates, "fused_per_s", fused, RATE_OR_ZERO),
    FIELD(mt_arithmetic_rates, "plain_per_s", plain, RATE),
    FIELD(mt_arithmetic_rates, "divisions_per_s", divisions, RATE),
    FIELD(mt_arithmetic_rates, "loads_per_s", loads, RATE),
    FIELD(mt_arithmetic_rates, "stores_per_s", stores, RATE),
    {0},
};
static const struct field LEVEL_FIELDS[] = {
    FIELD(mt_memory_level, "bytes", bytes, RATE_OR_ZERO),
    FIELD(mt_memory_level, "usable_bytes", usable_bytes, RATE_OR_ZERO),
    FIELD(mt_memory_level, "latency_s", latency_s, TIME),
    FIELD(mt_memory_level, "random_s", random_s, TIME),
    FIELD(mt_memory_level, "read_bytes_per_s", one_core.read, RATE),
    FIELD(mt_memory_level, "update_bytes_per_s", one_core.update, RATE),
    FIELD(mt_memory_level, "all_cores_read_bytes_per_s", all_cores.read, RATE),
    FIELD(mt_memory_level, "all_cores_update_bytes_per_s", all_cores.update, RATE),
    {0},
};

static json_t *add_fields(json_t *object, const struct field *fields, const void *values)
{
    for (const struct field *field = fields; field->key; field++)
        json_object_set_new(object, field->key,
                            mt_json_real(*(const double *)((const char *)values + field->offset)));
    return object;
}

char *mt_machine_text(const struct mt_machine *machine)
{
    json_t *widths = json_array(), *levels = json_array();
    for (unsigned i = 0; i <= mt_width_of(machine->processor.vector_bits); i++)
        json_array_append_new(widths, add_fields(json_pack("{si}", "bits", 64 << i), WIDTH_FIELDS,
                                                 &machine->widths[i]));
    for (size_t i = 0; i < machine->level_count; i++)
        json_array_append_new(
            levels, add_fields(json_pack("{ss}", "name", mt_machine_level_name(machine, i)),
                               LEVEL_FIELDS, &machine->levels[i]));
    json_t *root = json_pack("{si so sb}", FORMAT_KEY, FORMAT, "processor",
                             mt_json_text(machine->processor.name), "busy", machine->busy);
    add_fields(root, MACHINE_FIELDS, machine);
    json_object_set_new(root, "widths", widths);
    json_object_set_new(root, "levels", levels);
    char *json = mt_checked(json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(10)));
    char *text = mt_sprintf("%s\n", json);
    free(json);
    json_decref(root);
    return text;
}

/* These return the key of the first value that is missing or impossible, or NULL. */
static const char *read_fields(const json_t *object, const struct field *fields, void *values)
{
    for (const struct field *field = fields; field->key; field++) {
        const json_t *number = json_object_get(object, field->key);
        double value = json_number_value(number);
        if (!json_is_number(number) || value < field->least || value > field->most)
            return field->key;
        *(double *)((char *)values + field->offset) = value;
    }
    return NULL;
}

static const char *read_machine(const json_t *root, struct mt_machine *machine)
{
    const json_t *widths = json_object_get(root, "widths"),
                 *levels = json_object_get(root, "levels");
    const char *name = json_string_value(json_object_get(root, "processor"));
    size_t width_count = json_array_size(widths);
    *machine = (struct mt_machine){.busy = json_is_true(json_object_get(root, "busy")),
                                   .level_count = json_array_size(levels)};
    if (!name || !*name || strlen(name) >= sizeof machine->processor.name)
        return "processor";
    if (width_count < 2 || width_count > MT_WIDTHS)
        return "widths";
    if (machine->level_count < 2 || machine->level_count > MT_LENGTH(machine->levels))
        return "levels";
    const char *wrong = read_fields(root, MACHINE_FIELDS, machine);
    for (size_t i = 0; !wrong && i < width_count; i++)
        wrong = read_fields(json_array_get(widths, i), WIDTH_FIELDS, &machine->widths[i]);
    for (size_t i = 0; !wrong && i < machine->level_count; i++) {
        struct mt_memory_level *level = &machine->levels[i];
        wrong = read_fields(json_array_get(levels, i), LEVEL_FIELDS, level);
        if (!wrong && i + 1 < machine->level_count &&
            (level->usable_bytes < MT_LINE_BYTES || level->usable_bytes > level->bytes))
            wrong = "usable_bytes";
    }
    memcpy(machine->processor.name, name, strlen(name));
    machine->processor.vector_bits = 32U << width_count;
    machine->processor.has_fma = machine->widths[0].fused > 0;
    return wrong;
}

static char *interpret(const char *text, size_t size, struct mt_machine *machine)
{
    /* Editors on Windows put a byte order mark first. */
    size_t skipped = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_t *root = json_loadb(text + skipped, size - skipped, 0, &error);
    if (!root && memmem(text, size, FORMAT_KEY, sizeof FORMAT_KEY - 1))
        return mt_sprintf("is damaged at line %d (%s)", error.line, error.text);
    const json_t *format = json_object_get(root, FORMAT_KEY);
    const char *wrong = NULL;
    char *problem = NULL;
    if (!json_is_number(format))
        problem = mt_sprintf("is not a machine file");
    else if (json_number_value(format) != FORMAT)
        problem = mt_sprintf("was written by another version of memtrace");
    else if ((wrong = read_machine(root, machine)))
        problem = mt_sprintf("is damaged: its \"%s\" is missing or impossible", wrong);
    json_decref(root);
    return problem;
}

char *mt_machine_read(struct mt_machine *machine, const char *path)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return mt_sprintf("cannot be read: %s", strerror(errno));
    char *text = mt_allocate(LARGEST_FILE, 1);
    size_t size = fread(text, 1, LARGEST_FILE, stream);
    char *problem = ferror(stream)         ? mt_sprintf("cannot be read: %s", strerror(errno))
                    : size == LARGEST_FILE ? mt_sprintf("is not a machine file: it is too large")
                                           : interpret(text, size, machine);
    free(text);
    fclose(stream);
    return problem;
}
