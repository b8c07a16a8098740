/* The layout of line programs is that of DWARF 5, section 6.2. */
#include "bfdprof/symbols/first_file.h"

#include "base/sort.h"
#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

enum { EXTENDED, COPY, ADVANCE_PC, SET_FILE = 4, CONST_ADD_PC = 8, FIXED_ADVANCE_PC };
enum { END_SEQUENCE = 1, SET_ADDRESS };
enum { CONTENT_PATH = 1, CONTENT_FOLDER };
enum {
    FORM_DATA2 = 0x05,
    FORM_STRING = 0x08,
    FORM_DATA1 = 0x0b,
    FORM_UDATA = 0x0f,
    FORM_DATA16 = 0x1e,
    FORM_LINE_STRP = 0x1f,
};

struct range {
    uint64_t low, high;
    mt_text path;
};

struct cursor {
    const uint8_t *at, *end;
    bool big_endian, failed;
};

struct unit {
    struct cursor in, strings;
    unsigned offset_size, step, line_range, opcode_base;
    const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
};

/* A folder or a file. */
struct entry {
    const char *path;
    uint64_t folder;
};

/* Splits off the next `size` bytes. */
static struct cursor take(struct cursor *in, uint64_t size)
{
    in->failed |= size > (uint64_t)(in->end - in->at);
    struct cursor part = *in;
    part.end = in->at = in->failed ? in->end : in->at + size;
    return part;
}

static uint64_t get(struct cursor *in, size_t size)
{
    struct cursor part = take(in, size);
    return part.failed || size > 8 ? 0 : bfd_get_bits(part.at, 8 * (int)size, in->big_endian);
}

static uint64_t get_leb(struct cursor *in)
{
    uint64_t value = 0, byte = 128;
    for (unsigned shift = 0; byte >= 128; shift += 7)
        value |= ((byte = get(in, 1)) & 127) << shift % 64;
    return value;
}

static const char *get_string(struct cursor *in)
{
    size_t left = (size_t)(in->end - in->at);
    struct cursor part = take(in, left ? strnlen((const char *)in->at, left) + 1 : 1);
    return part.failed ? NULL : (const char *)part.at;
}

static void get_field(struct unit *unit, uint64_t content, uint64_t form, struct entry *entry)
{
    struct cursor *in = &unit->in, strings = unit->strings;
    const char *text = NULL;
    uint64_t number = 0;
    if (form == FORM_STRING) {
        text = get_string(in);
    } else if (form == FORM_LINE_STRP) {
        take(&strings, get(in, unit->offset_size));
        text = get_string(&strings);
    } else if (form == FORM_UDATA) {
        number = get_leb(in);
    } else if (form == FORM_DATA1 || form == FORM_DATA2 || form == FORM_DATA16) {
        number = get(in, form == FORM_DATA1 ? 1 : form == FORM_DATA2 ? 2 : 16);
    } else {
        in->failed = true;
    }
    if (content == CONTENT_PATH)
        entry->path = text;
    else if (content == CONTENT_FOLDER)
        entry->folder = number;
}

/* Moves past the table of folders or of files, and returns one of its entries. */
static struct entry get_entry(struct unit *unit, uint64_t wanted)
{
    struct entry found = {0}, other;
    uint64_t fields = get(&unit->in, 1);
    const struct cursor layout = unit->in;
    for (uint64_t i = 0; i < 2 * fields; i++)
        get_leb(&unit->in);
    for (uint64_t i = 0, count = get_leb(&unit->in); fields && i < count && !unit->in.failed; i++) {
        struct cursor field = layout;
        for (uint64_t f = 0; f < fields; f++) {
            uint64_t content = get_leb(&field);
            get_field(unit, content, get_leb(&field), i == wanted ? &found : &other);
        }
    }
    return found;
}

/* The path of file 1, put together as libbfd does it; or 0. */
static mt_text read_first_file(struct mt_first_files *files, struct unit *unit)
{
    struct unit folders = *unit;
    const char *root = get_entry(unit, 0).path;
    struct entry file = get_entry(unit, 1);
    const char *folder = get_entry(&folders, file.folder).path;
    if (unit->in.failed || !root || !file.path || !folder)
        return 0;
    char *path = *file.path == '/'                ? mt_sprintf("%s", file.path)
                 : *folder == '/' || !file.folder ? mt_sprintf("%s/%s", folder, file.path)
                                                  : mt_sprintf("%s/%s/%s", root, folder, file.path);
    mt_text text = mt_texts_add(&files->paths, path);
    free(path);
    return text;
}

struct sequence {
    uint64_t address;
    bool named_file, ended;
};

/* Runs one opcode, and returns whether it added a row to the line table. */
static bool step(const struct unit *unit, struct cursor *program, struct sequence *sequence)
{
    unsigned opcode = (unsigned)get(program, 1);
    if (opcode >= unit->opcode_base || opcode == CONST_ADD_PC) {
        unsigned special = opcode >= unit->opcode_base ? opcode : 255;
        sequence->address += (special - unit->opcode_base) / unit->line_range * unit->step;
        return opcode >= unit->opcode_base;
    }
    if (opcode == EXTENDED) {
        struct cursor operands = take(program, get_leb(program));
        uint64_t extended = get(&operands, 1);
        if (extended == SET_ADDRESS)
            sequence->address = get(&operands, (size_t)(operands.end - operands.at));
        return sequence->ended = extended == END_SEQUENCE;
    }
    if (opcode == ADVANCE_PC)
        sequence->address += get_leb(program) * unit->step;
    else if (opcode == FIXED_ADVANCE_PC)
        sequence->address += get(program, 2);
    else
        for (unsigned i = 0; i < unit->operand_counts[opcode - 1]; i++)
            get_leb(program);
    sequence->named_file |= opcode == SET_FILE;
    return opcode == COPY;
}

static void read_sequence(struct mt_first_files *files, const struct unit *unit,
                          struct cursor *program, mt_text path)
{
    struct sequence sequence = {0};
    struct range range = {.path = path};
    for (bool begun = false, closed = false; !sequence.ended && !program->failed;) {
        if (!step(unit, program, &sequence) || closed)
            continue;
        range.low = begun ? range.low : sequence.address;
        range.high = sequence.address;
        begun = true;
        closed = sequence.named_file;
    }
    /* Code that the linker dropped is at 0. */
    if (range.low && range.low < range.high)
        mt_buffer_append(&files->ranges, &range, sizeof range);
}

static void read_unit(struct mt_first_files *files, struct cursor *section, struct cursor strings)
{
    uint64_t size = get(section, 4);
    struct unit unit = {.strings = strings, .offset_size = size == UINT32_MAX ? 8 : 4};
    struct cursor program = take(section, size == UINT32_MAX ? get(section, 8) : size);
    if (get(&program, 2) != 5)
        return;
    take(&program, 2);
    unit.in = take(&program, get(&program, unit.offset_size));
    unit.step = (unsigned)get(&unit.in, 1);
    take(&unit.in, 3);
    unit.line_range = (unsigned)get(&unit.in, 1);
    unit.opcode_base = (unsigned)get(&unit.in, 1);
    unit.operand_counts = take(&unit.in, unit.opcode_base - 1).at;
    mt_text path = unit.line_range ? read_first_file(files, &unit) : 0;
    while (path && program.at < program.end)
        read_sequence(files, &unit, &program, path);
}

static struct cursor read_section(bfd *debug, const char *name)
{
    asection *section = bfd_get_section_by_name(debug, name);
    bfd_byte *bytes = NULL;
    if (!section || !bfd_malloc_and_get_section(debug, section, &bytes) || !bytes)
        return (struct cursor){.failed = true};
    return (struct cursor){bytes, bytes + section->size, bfd_big_endian(debug), false};
}

void mt_first_files_read(struct mt_first_files *files, bfd *debug)
{
    const struct cursor lines = read_section(debug, ".debug_line");
    const struct cursor strings = read_section(debug, ".debug_line_str");
    for (struct cursor in = lines; in.at != in.end;)
        read_unit(files, &in, strings);
    free((void *)lines.at);
    free((void *)strings.at);
    mt_sort(files->ranges.bytes, files->ranges.size / sizeof(struct range), sizeof(struct range),
            mt_compare_integers);
}

void mt_first_files_free(struct mt_first_files *files)
{
    mt_buffer_free(&files->ranges);
    mt_texts_free(&files->paths);
}

static int against_range(const void *offset, const void *item)
{
    const struct range *range = item;
    return *(const uint64_t *)offset < range->low ? -1 : *(const uint64_t *)offset >= range->high;
}

const char *mt_first_file_at(const struct mt_first_files *files, uint64_t offset)
{
    size_t count = files->ranges.size / sizeof(struct range);
    const struct range *range =
        count ? bsearch(&offset, files->ranges.bytes, count, sizeof *range, against_range) : NULL;
    return range ? mt_texts_get(&files->paths, range->path) : NULL;
}
