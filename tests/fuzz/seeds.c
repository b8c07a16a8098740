/* Writes valid inputs for the named fuzzer into the current folder. */
#include "../unit/random_profile.h"

#include "base/file.h"
#include "base/format.h"
#include "hpmprof/histogram_file.h"
#include "output/trace/format.h"

#include <string.h>

enum { SEEDS = 32 };

static void make_data_file(struct mt_buffer *seed, uint8_t number)
{
    struct mt_profile profile;
    struct mt_buffer file = {0};
    random_profile(&profile, number, 1 + number / 8);
    mt_profile_encode(&profile, &file);
    mt_buffer_append(seed, &number, 1);
    mt_buffer_append(seed, file.bytes + MT_FILE_HEADER_SIZE, file.size - MT_FILE_HEADER_SIZE);
    mt_buffer_free(&file);
    mt_profile_free(&profile);
}

static void make_histogram(struct mt_buffer *seed, uint8_t number, enum mt_histogram_format format)
{
    struct mt_histogram histogram;
    mt_histogram_init(&histogram, format);
    histogram.text_size = 4096;
    for (uint32_t i = 0; i < number; i++) {
        mt_histogram_add(&histogram, 7 * i, i * i * i * i);
        mt_histogram_add_other(&histogram, i % 2 ? "/lib/libm.so.6" : "_ZN2ns1fEid", i);
    }
    mt_histogram_encode(&histogram, seed);
    mt_histogram_free(&histogram);
}

static void add_record(struct mt_buffer *seed, uint32_t type, const void *body, uint32_t size)
{
    mt_buffer_append(seed, &(struct mt_trace_record){type, size}, sizeof(struct mt_trace_record));
    mt_buffer_append(seed, body, size);
}

static void make_saved_trace(struct mt_buffer *seed, uint8_t number)
{
    struct mt_trace_header header = {MT_TRACE_MAGIC, MT_TRACE_VERSION, .period = number % 3 - 1};
    struct mt_site_record site = {.pc = 4096, .size = 8, .flags = MT_SITE_LOADS};
    struct mt_shape shape = {4096, 8, 2, {16, 16, 1}};
    struct {
        struct mt_accesses_record head;
        struct mt_saved_access accesses[24];
    } batch = {.head = {.flags = number % 4}};
    struct {
        struct mt_end_record head;
        struct mt_site_reuse reuse;
    } end = {{48, 1000}, {{1, 2, 3}}};
    for (size_t i = 0; i < MT_LENGTH(batch.accesses); i++)
        batch.accesses[i] = (struct mt_saved_access){4096 + i * i * number, 0, i % 2};
    mt_buffer_append(seed, &header, sizeof header);
    add_record(seed, MT_RECORD_SITE, &site, sizeof site);
    add_record(seed, MT_RECORD_OBJECT, &shape, sizeof shape);
    add_record(seed, MT_RECORD_ACCESSES, &batch, sizeof batch);
    batch.head.thread = batch.head.tid = number % 2;
    add_record(seed, MT_RECORD_ACCESSES, &batch, sizeof batch);
    add_record(seed, MT_RECORD_END, &end, sizeof end);
}

/* A .trace, a .binanlys and a .hpcstruct, with a form feed between them. */
static void make_memgaze_files(struct mt_buffer *seed, uint8_t number)
{
    static const char head[] = "DSO: <name> <id>\napp 0\nTRACE:\n";
    static const char tail[] = "\f0x10 1 0x0 0x8 0x1 0x10 _Z1fv\n11 90 0x0 0x1 0x0\n"
                               "\f<P n=\"g&lt;int&gt; [app]\" v=\"{[0x11-0x12)}\">\n";
    mt_buffer_append(seed, head, sizeof head - 1);
    for (unsigned i = 0; i < number; i++) {
        char line[80];
        size_t length = mt_format(line, sizeof line, "0x1%u 0x%x %u 1.5 %u 0\n", i % 3, i * i * 8,
                                  i % 2, i / 12);
        mt_buffer_append(seed, line, length);
    }
    mt_buffer_append(seed, tail, sizeof tail - 1);
}

int main(int argc, char **argv)
{
    int error = argc != 2;
    for (uint8_t number = 0; number < SEEDS && !error; number++) {
        struct mt_buffer seed = {0};
        char name[16];
        if (strcmp(argv[1], "data_file") == 0)
            make_data_file(&seed, number);
        else if (strcmp(argv[1], "trace") == 0)
            (number % 2 ? make_saved_trace : make_memgaze_files)(&seed, number);
        else
            make_histogram(&seed, number, number % 2 ? MT_HISTOGRAM_VMON : MT_HISTOGRAM_HPM);
        mt_format(name, sizeof name, "seed%u", number);
        error = mt_file_save(name, seed.bytes, seed.size, MT_REPLACE_EXISTING);
        mt_buffer_free(&seed);
    }
    return error != 0;
}
