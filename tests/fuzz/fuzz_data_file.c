/* The data file's reader, and all that shows a profile. An input's first byte chooses one of those,
 * and the rest is a file's body, since no fuzzer would get past the checksum. */
#include "base/file.h"
#include "base/format.h"
#include "bfdprof/annotate/dump.h"
#include "bfdprof/annotate/listing.h"
#include "output/text/reuse_profile.h"
#include "tools/cli/cli.h"
#include "tools/html/html.h"
#include "tools/report/json.h"
#include "tools/report/text.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum use { TEXT, JSON, HTML, REUSE_PROFILE, ANNOTATION, CALLGRIND, FOLDED, CSV, USES };

extern const struct mt_exporter __start_mt_exporters[], __stop_mt_exporters[];

static void report(const struct mt_profile *profile, enum use use)
{
    struct mt_view *view = mt_view_open(profile, NULL);
    struct mt_summary *summary = mt_summary_open(view);
    struct mt_page page = {.stream = stdout, .rows = 10};
    if (use == JSON) {
        mt_report_json(stdout, summary);
    } else if (use == HTML) {
        mt_report_html(stdout, summary);
    } else {
        mt_report_text(&page, summary, MT_ALL_SECTIONS);
        mt_report_focus(&page, summary, "mpiAll");
    }
    mt_summary_close(summary);
    mt_view_close(view);
}

static const char *name_function(void *state, mt_text module, uint64_t offset)
{
    (void)state;
    return (module + offset) % 2 ? "odd" : "even";
}

static void annotate(struct mt_input *input)
{
    input->program = mt_symbols_binary(input->symbols, "program", "");
    mt_input_add_profile(input, mt_profile_job(&input->profile)->executable);
    mt_put_opening(stdout, input);
    mt_put_listing(stdout, input, &(struct mt_listing_options){.addresses = true, .sources = true});
    mt_put_dump(stdout, input, &(struct mt_dump_options){.sources = true});
}

/* An exporter loads its own input, so this also shows that what was read can be written again. */
static void export(const struct mt_profile *profile, const char *format)
{
    struct mt_buffer file = {0};
    struct mt_profile again;
    mt_profile_encode(profile, &file);
    mt_profile_init(&again);
    /* Rows that share a key may add up to more than a file may hold. */
    bool readable = mt_profile_decode(&again, file.bytes, file.size) == MT_DECODE_OK;
    int fd = memfd_create("profile", 0), error = mt_file_write(fd, file.bytes, file.size);
    assert(!error);
    char path[32];
    mt_format(path, sizeof path, "/proc/self/fd/%d", fd);
    for (const struct mt_exporter *at = __start_mt_exporters; at < __stop_mt_exporters; at++)
        if (readable && strcmp(at->name, format) == 0)
            at->run(path, NULL, NULL);
    close(fd);
    mt_profile_free(&again);
    mt_buffer_free(&file);
}

static void use_profile(struct mt_input *input, enum use use)
{
    const struct mt_profile *profile = &input->profile;
    if (use <= HTML)
        report(profile, use);
    else if (use == REUSE_PROFILE)
        mt_print_reuse_profile(stdout, profile, &(struct mt_namer){.name = name_function});
    else if (use == ANNOTATION)
        annotate(input);
    else
        export(profile, use == CALLGRIND ? "callgrind" : use == FOLDED ? "folded" : "csv");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct mt_input input;
    mt_input_init(&input, "program", "samples", &(struct mt_symbols_options){0});
    mt_profile_decode(&input.profile, bytes, size);
    mt_profile_free(&input.profile);
    if (size && mt_profile_decode_body(&input.profile, bytes + 1, size - 1) == MT_DECODE_OK &&
        MT_ROW_COUNT(&input.profile, job) == 1) /* as mt_load demands */
        use_profile(&input, bytes[0] % USES);
    mt_input_close(&input);
    return 0;
}
