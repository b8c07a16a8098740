#include "bfdprof/annotate/input.h"

#include "base/file.h"
#include "base/pages.h"
#include "bfdprof/symbols/binary.h"
#include "model/cache/caches.h"
#include "profile/identity.h"
#include "tools/cli/bundle.h"
#include "tools/cli/cli.h"
#include "tools/cli/load.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* False for what may be a data file, a part or a folder. */
static bool read_histogram(struct mt_histogram *histogram, const char *path)
{
    size_t size = 0;
    const void *bytes = mt_file_map(path, &size);
    if (!bytes)
        return false;
    bool is_profile = memcmp(bytes, MT_FILE_MAGIC, MT_MIN(size, (size_t)MT_FILE_MAGIC_SIZE)) == 0;
    enum mt_decode_status status =
        is_profile ? MT_DECODE_OK : mt_histogram_decode(histogram, bytes, size);
    bool is_program = size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;
    mt_pages_put((void *)bytes, size);
    if (status == MT_DECODE_FOREIGN)
        mt_fail("%s is not a memtrace data file, an hpm_histogram or a vmon.out%s", path,
                is_program ? "; give the executable first, and the samples second" : "");
    if (status != MT_DECODE_OK)
        mt_fail("%s %s", path, mt_decode_status_text(status));
    return !is_profile;
}

/* mpitrace's layouts have no room for a build id, but memtrace.J.data beside KIND.J.RANK has it. */
static void read_data_file_beside(struct mt_input *input)
{
    const char *kind = input->histogram.format == MT_HISTOGRAM_HPM ? "hpm_histogram." : "vmon.out.";
    const char *name = mt_base_name(input->samples_path), *rank = strrchr(name, '.');
    if (strncmp(name, kind, strlen(kind)) != 0 || rank < name + strlen(kind))
        return;
    const char *job = name + strlen(kind);
    char *path = mt_sprintf("%.*smemtrace.%.*s.data", (int)(name - input->samples_path),
                            input->samples_path, (int)(rank - job), job);
    size_t size = 0;
    const void *bytes = mt_file_map(path, &size);
    if (bytes && mt_profile_decode(&input->profile, bytes, size) != MT_DECODE_OK)
        mt_profile_free(&input->profile);
    mt_pages_put((void *)bytes, size);
    free(path);
}

/* The module with the image's build id or, failing that, with the file's name. 0 if none. */
static mt_text module_for(const struct mt_profile *profile, const bfd *image, const char *path)
{
    char *real = realpath(path, NULL);
    mt_text built_alike = 0, named_alike = 0;
    MT_EACH_ROW(row, profile, module) {
        const char *name = mt_base_name(mt_profile_string(profile, row->module));
        const char *identity = mt_module_identity(profile, row->module);
        if (image && *identity && mt_image_is_build(image, identity))
            built_alike = row->module;
        if (strcmp(name, mt_base_name(real ? real : path)) == 0)
            named_alike = row->module;
    }
    free(real);
    return built_alike ? built_alike : named_alike;
}

/* Opens the program, and returns the module of the profile that it is. */
static mt_text open_program(struct mt_input *input, const char *search_path)
{
    const struct mt_profile *profile = &input->profile;
    const char *path = input->program_path;
    mt_symbols_set_run_start(input->symbols, mt_profile_job(profile)->started);
    bool rebuilt;
    bfd *image =
        mt_image_open(&(struct mt_search_path){.folders = search_path}, path, "", &rebuilt);
    mt_text module = module_for(profile, image, path);
    if (image)
        bfd_close(image);
    /* A bare name may be that of a program on PATH. A bundle has its own copy of the program. */
    if (module && (mt_bundle_root(input->samples_path) || (!image && access(path, F_OK) != 0)))
        path = mt_profile_string(profile, module);
    bool known = module != 0;
    if (!known)
        module = mt_profile_job(profile)->executable;

    input->program = mt_symbols_binary(input->symbols, path, mt_module_identity(profile, module));
    if (input->program->state == MT_BINARY_REBUILT && !known)
        mt_fail("%s is from another executable: it was recorded for %s, not for %s",
                input->samples_path, mt_profile_string(profile, module), path);
    if (input->program->state == MT_BINARY_REBUILT || input->program->state == MT_BINARY_MISSING)
        mt_fail("%s", mt_binary_problem(input->program));
    return module;
}

static void add(struct mt_input *input, struct mt_binary *binary, uint64_t offset,
                const struct mt_weight *weight)
{
    const char *name = *binary->path ? binary->path : "(code in no file)";
    mt_sums_add(&input->instructions, binary, offset, NULL, weight);
    mt_sums_add(&input->binaries, binary, 0, name, weight);
}

static void add_histogram(struct mt_input *input)
{
    const struct mt_histogram *histogram = &input->histogram;
    bfd *image = input->program->image ? input->program->image : input->program->debug;
    const asection *text = image ? bfd_get_section_by_name(image, ".text") : NULL;
    if (!text)
        mt_fail("%s has no .text section", input->program_path);
    unsigned unit = mt_histogram_unit(histogram->format, bfd_get_arch(image) == bfd_arch_i386);
    bool fits = text->vma == histogram->text_address &&
                (histogram->format == MT_HISTOGRAM_VMON || text->size == histogram->text_size);
    for (size_t i = 0; i < histogram->bins.count; i++) {
        const struct mt_histogram_bin *bin = mt_table_at(&histogram->bins, i);
        fits &= bin->key * unit < text->size;
        add(input, input->program, text->vma + bin->key * unit,
            &(struct mt_weight){.hits = bin->hits});
    }
    if (!fits)
        mt_fail("%s is from another executable, or from another build: its samples do not fit the "
                ".text section of %s",
                input->samples_path, input->program_path);
    mt_sums_in_order(&input->instructions);
}

static struct mt_binary *binary_of(struct mt_input *input, mt_text module, mt_text program_module)
{
    if (module && module == program_module)
        return input->program;
    return mt_symbols_binary(input->symbols, mt_profile_string(&input->profile, module),
                             mt_module_identity(&input->profile, module));
}

/* The first and the last level of the machine that the job ran on. */
static struct mt_columns columns_for(const struct mt_profile *profile)
{
    struct mt_caches caches = mt_profile_caches(profile);
    return (struct mt_columns){MT_MIN(caches.count, (size_t)2),
                               {caches.levels[0].bytes, caches.levels[caches.count - 1].bytes}};
}

void mt_input_add_profile(struct mt_input *input, mt_text program_module)
{
    const struct mt_profile *profile = &input->profile;
    MT_EACH_ROW(row, profile, pc)
        add(input, binary_of(input, row->module, program_module), row->offset,
            &(struct mt_weight){.hits = row->samples});
    MT_EACH_ROW(row, profile, memory)
        add(input, binary_of(input, row->module, program_module), row->offset,
            &(struct mt_weight){.memory = (struct mt_locality *)&row->locality});
    if (MT_ROW_COUNT(profile, memory))
        input->columns = columns_for(profile);
    mt_sums_in_order(&input->instructions);
}

void mt_input_init(struct mt_input *input, const char *program_path, const char *samples_path,
                   const struct mt_symbols_options *options)
{
    *input = (struct mt_input){.program_path = program_path,
                               .samples_path = samples_path,
                               .symbols = mt_symbols_open(options),
                               .instructions = MT_SUMS,
                               .binaries = MT_SUMS};
    mt_profile_init(&input->profile);
}

void mt_input_read(struct mt_input *input, const char *search_path)
{
    input->is_histogram = read_histogram(&input->histogram, mt_unbundled(input->samples_path));
    if (input->is_histogram) {
        read_data_file_beside(input);
        open_program(input, search_path);
        add_histogram(input);
    } else {
        mt_load(&input->profile, input->samples_path);
        mt_input_add_profile(input, open_program(input, search_path));
    }
}

void mt_input_close(struct mt_input *input)
{
    mt_sums_free(&input->instructions);
    mt_sums_free(&input->binaries);
    mt_histogram_free(&input->histogram);
    mt_profile_free(&input->profile);
    mt_symbols_close(input->symbols);
}
