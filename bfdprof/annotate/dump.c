#include "bfdprof/annotate/dump.h"

#include "bfdprof/annotate/disassembler.h"
#include "tools/cli/cli.h"
#include "tools/cli/progress.h"
#include "tools/cli/quote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of code that has no symbol, this many bytes are shown on each side of a sample. */
enum { CONTEXT = 64 };

struct dump {
    FILE *out;
    const struct mt_input *input;
    const struct mt_dump_options *options;
    bool shows_progress;
    struct mt_binary *binary;
    struct mt_disassembler disassembler;
    size_t next, end; /* the binary's sampled instructions that are still to be shown */
    uint64_t shown;   /* the offset after the last instruction that was */
    struct mt_frame line;
};

/* UINT64_MAX if there is none. */
static uint64_t next_sample(const struct dump *dump)
{
    const struct mt_sum *samples = (const struct mt_sum *)dump->input->instructions.rows;
    return dump->next < dump->end ? samples[dump->next].at : UINT64_MAX;
}

static struct mt_weight take_samples_before(struct dump *dump, uint64_t offset)
{
    struct mt_weight weight = {0};
    while (next_sample(dump) < offset) {
        const struct mt_sum *sample = mt_table_at(&dump->input->instructions, dump->next++);
        mt_weight_add(&weight, &sample->weight);
    }
    return weight;
}

static void put_line(const struct dump *dump, const struct mt_weight *weight, const char *text)
{
    mt_put_margin(dump->out, &dump->input->columns, weight);
    mt_put_text(dump->out, text);
    fputc('\n', dump->out);
}

static void put_source(struct dump *dump, uint64_t offset)
{
    struct mt_location location;
    mt_binary_locate(dump->binary, offset, &location);
    struct mt_frame frame = location.frames[0];
    if (frame.file && (frame.file != dump->line.file || frame.line != dump->line.line)) {
        size_t count;
        const char *const *lines = mt_symbols_source(dump->input->symbols, frame.file, &count);
        const char *source = frame.line <= count ? lines[frame.line - 1] : "";
        char *text = mt_sprintf("# %s:%u  %s", mt_base_name(frame.file), frame.line,
                                source + strspn(source, " \t"));
        put_line(dump, NULL, text);
        free(text);
    }
    dump->line = frame;
}

/* vmon.out rounds addresses down to even ones. A sample that then lies in the last byte of a longer
 * instruction can only have come from the next. */
static uint64_t end_of_samples(const struct dump *dump, uint64_t offset, size_t size)
{
    bool rounded = dump->input->is_histogram && dump->input->histogram.format == MT_HISTOGRAM_VMON;
    return offset + size - (rounded && size > 1);
}

static void put_instruction(struct dump *dump, uint64_t offset, size_t size)
{
    if (dump->shown && offset != dump->shown)
        put_line(dump, NULL, "...");
    if (dump->options->sources)
        put_source(dump, offset);
    struct mt_weight weight = take_samples_before(dump, end_of_samples(dump, offset, size));
    put_line(dump, &weight, dump->disassembler.text);
    free(weight.memory);
    dump->shown = offset + size;
}

/* Decodes from `offset`, where an instruction starts, up to `end`. Unless `whole`, it shows only
 * what is near a sample. */
static void put_range(struct dump *dump, uint64_t offset, uint64_t end, bool whole)
{
    for (uint64_t until = 0;
         offset < end && (whole || offset < until || next_sample(dump) < end);) {
        size_t size = mt_disassemble(&dump->disassembler, offset);
        if (next_sample(dump) < offset + size)
            until = offset + CONTEXT;
        if (whole || offset < until || next_sample(dump) < offset + CONTEXT)
            put_instruction(dump, offset, size);
        offset += size;
        if (dump->shows_progress)
            mt_progress("Disassembling", dump->next, dump->input->instructions.count);
    }
}

/* So that the hits shown add up to the total. */
static void put_undecoded(struct dump *dump, uint64_t before)
{
    if (next_sample(dump) >= before)
        return;
    struct mt_weight weight = take_samples_before(dump, before);
    put_line(dump, &weight, "(code that cannot be disassembled)");
    free(weight.memory);
}

/* Goes through the section by functions and the gaps between them, so that decoding starts afresh
 * at each symbol. */
static void put_section(struct dump *dump, const asection *section)
{
    const struct mt_elf_symbols *functions = &dump->binary->functions;
    bool all = dump->options->all && dump->binary == dump->input->program &&
               strcmp(section->name, ".text") == 0;
    uint64_t last = section->vma + section->size;
    put_undecoded(dump, section->vma);
    for (uint64_t offset = section->vma, end; offset < last; offset = end) {
        const struct mt_elf_symbol *function = mt_elf_symbols_find(functions, offset);
        size_t following = mt_elf_symbols_rank(functions, offset);
        end =
            following < functions->count ? MT_MIN(functions->items[following].offset, last) : last;
        if (function)
            end = offset + MT_MIN(end - offset, function->size - (offset - function->offset));
        if (all || next_sample(dump) < end)
            put_range(dump, offset, end, all || function);
    }
}

static void put_binary(struct dump *dump, struct mt_binary *binary, const char *name)
{
    dump->binary = binary;
    dump->next = mt_sums_search(&dump->input->instructions, binary, 0);
    dump->end = mt_sums_search(&dump->input->instructions, binary, UINT64_MAX);
    dump->shown = 0;
    mt_put_section(dump->out, "Annotated objdump file: ", name);
    mt_put_margin_titles(dump->out, &dump->input->columns);
    if (mt_disassembler_open(&dump->disassembler, binary)) {
        for (asection *section = binary->image->sections; section; section = section->next)
            if (section->flags & SEC_CODE && mt_disassembler_enter(&dump->disassembler, section))
                put_section(dump, section);
        mt_disassembler_close(&dump->disassembler);
    }
    put_undecoded(dump, UINT64_MAX);
}

void mt_put_dump(FILE *out, const struct mt_input *input, const struct mt_dump_options *options)
{
    struct dump dump = {
        .out = out, .input = input, .options = options, .shows_progress = !isatty(fileno(out))};
    put_binary(&dump, input->program, input->program_path);
    for (size_t i = 0; i < input->binaries.count; i++) {
        const struct mt_sum *sum = mt_table_at(&input->binaries, i);
        if (sum->owner != input->program)
            put_binary(&dump, (struct mt_binary *)sum->owner, sum->name);
    }
    mt_progress_end();
}
