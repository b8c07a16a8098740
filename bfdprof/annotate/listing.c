#include "bfdprof/annotate/listing.h"

#include "bfdprof/symbols/binary.h"
#include "tools/cli/cli.h"
#include "tools/cli/progress.h"
#include "tools/cli/quote.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HITS_WIDTH = 8 };
/* A file with this share of the accesses is listed however few hits it has. */
static const double NOTABLE_SHARE = 0.01;

struct listing {
    FILE *out;
    const struct mt_input *input;
    const struct mt_listing_options *options;
    struct mt_table functions, files, lines;
    double accesses;
};

/* "f" in the program, "f [libm.so.6]" in a library, and "(libm.so.6)" without a symbol. */
static const char *label_of(const struct mt_input *input, const struct mt_binary *binary,
                            const char *function)
{
    if (function && binary == input->program)
        return function;
    const char *holder = *binary->path ? mt_base_name(binary->path) : "code in no file";
    char *label = function ? mt_sprintf("%s [%s]", function, holder) : mt_sprintf("(%s)", holder);
    const char *stored = mt_symbols_store(input->symbols, label);
    free(label);
    return stored;
}

static void put_address(FILE *out, const struct mt_sum *instruction, const char *function,
                        const struct mt_frame *frame)
{
    fprintf(out, "pc = %#10.8" PRIx64 ", hits = %" PRIu64 ", func = ", instruction->at,
            instruction->weight.hits);
    mt_put_text(out, function);
    fputs(", location = ", out);
    mt_put_text(out, frame->file ? frame->file : "??");
    fprintf(out, ":%u\n", frame->line);
}

static void add_instruction(struct listing *listing, const struct mt_sum *instruction)
{
    struct mt_binary *binary = (struct mt_binary *)instruction->owner;
    struct mt_location location;
    mt_binary_locate(binary, instruction->at, &location);
    const struct mt_frame *frame =
        &location.frames[MT_MIN(listing->options->unwind, location.frame_count - 1)];
    const char *function = label_of(listing->input, binary, frame->function);
    const struct mt_weight *weight = &instruction->weight;
    mt_sums_add(&listing->functions, function, 0, function, weight);
    mt_sums_add(&listing->files, frame->file, 0, frame->file ? frame->file : "(no source line)",
                weight);
    if (frame->file && listing->options->sources)
        mt_sums_add(&listing->lines, frame->file, frame->line, NULL, weight);
    listing->accesses += mt_weight_accesses(weight);
    if (listing->options->addresses && weight->hits)
        put_address(listing->out, instruction, function, frame);
}

/* Returns whether the file was found. */
static bool put_file(const struct listing *listing, const char *file)
{
    const struct mt_columns *columns = &listing->input->columns;
    const struct mt_sum *lines = (const struct mt_sum *)listing->lines.rows;
    size_t next = mt_sums_search(&listing->lines, file, 0), count;
    size_t end = mt_sums_search(&listing->lines, file, UINT64_MAX);
    const char *const *text = mt_symbols_source(listing->input->symbols, file, &count);
    FILE *out = listing->out;
    mt_put_section(out, "Annotated source for file: ", file);
    mt_put_margin_titles(out, columns);
    for (size_t line = 1; line <= count; line++) {
        mt_put_margin(out, columns,
                      next < end && lines[next].at == line ? &lines[next++].weight : NULL);
        mt_put_text(out, text[line - 1]);
        fputc('\n', out);
    }
    if (text && next < end)
        mt_remark("%s has changed since it was compiled: it has no line %" PRIu64, file,
                  lines[next].at);
    else if (mt_symbols_source_is_edited(listing->input->symbols, file))
        mt_remark("%s is newer than the binary, so its lines may have moved", file);
    for (; next < end; next++) {
        mt_put_margin(out, columns, &lines[next].weight);
        fprintf(out, "(line %" PRIu64 ")\n", lines[next].at);
    }
    return text;
}

static void put_files(struct listing *listing)
{
    const char *first_missing = NULL;
    size_t missing = 0;
    mt_sums_in_order(&listing->lines);
    for (size_t i = 0; i < listing->files.count; i++) {
        const struct mt_sum *file = mt_table_at(&listing->files, i);
        bool notable = file->weight.hits > listing->options->cutoff ||
                       mt_weight_accesses(&file->weight) > NOTABLE_SHARE * listing->accesses;
        if (file->owner && notable && !put_file(listing, file->name) && !missing++)
            first_missing = file->name;
    }
    if (missing)
        mt_remark("%s%s not found, so only line numbers are shown: name the folder that holds the "
                  "sources with --search-path",
                  first_missing, missing > 1 ? " and other source files were" : " was");
}

void mt_put_listing(FILE *out, const struct mt_input *input,
                    const struct mt_listing_options *options)
{
    struct listing listing = {out, input, options, MT_SUMS, MT_SUMS, MT_SUMS, 0};
    for (size_t i = 0; i < input->instructions.count; i++) {
        if (!options->addresses)
            mt_progress("Finding source lines", i, input->instructions.count);
        add_instruction(&listing, mt_table_at(&input->instructions, i));
    }
    mt_progress_end();
    mt_put_ranking(out, &input->columns, &listing.functions,
                   "Function-level profile (exclusive data):", "function-name", HITS_WIDTH);
    mt_put_ranking(out, &input->columns, &listing.files, "Source-file profile:", "source-file",
                   HITS_WIDTH);
    if (options->sources)
        put_files(&listing);
    mt_sums_free(&listing.functions);
    mt_sums_free(&listing.files);
    mt_sums_free(&listing.lines);
}
