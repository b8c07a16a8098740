/* Writes valid inputs for the named fuzzer into the current folder. */
#include "../unit/random_profile.h"

#include "base/file.h"
#include "base/format.h"
#include "hpmprof/histogram_file.h"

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

int main(int argc, char **argv)
{
    int error = argc != 2;
    for (uint8_t number = 0; number < SEEDS && !error; number++) {
        struct mt_buffer seed = {0};
        char name[16];
        if (strcmp(argv[1], "data_file") == 0)
            make_data_file(&seed, number);
        else
            make_histogram(&seed, number, number % 2 ? MT_HISTOGRAM_VMON : MT_HISTOGRAM_HPM);
        mt_format(name, sizeof name, "seed%u", number);
        error = mt_file_save(name, seed.bytes, seed.size, MT_REPLACE_EXISTING);
        mt_buffer_free(&seed);
    }
    return error != 0;
}
