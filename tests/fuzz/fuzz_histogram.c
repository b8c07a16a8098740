/* The readers of hpm_histogram and vmon.out. What they accept must survive being written again. */
#include "bfdprof/annotate/input.h"

#include <assert.h>
#include <string.h>

static void check_rewriting(const struct mt_histogram *histogram)
{
    struct mt_buffer file = {0};
    struct mt_histogram again;
    mt_histogram_encode(histogram, &file);
    enum mt_decode_status status = mt_histogram_decode(&again, file.bytes, file.size);
    size_t count = histogram->bins.count;
    assert(status == MT_DECODE_OK && again.bins.count == count);
    assert(!count ||
           memcmp(again.bins.rows, histogram->bins.rows, count * again.bins.row_size) == 0);
    mt_histogram_free(&again);
    mt_buffer_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct mt_input input;
    mt_input_init(&input, "program", "samples", &(struct mt_symbols_options){0});
    input.program = mt_symbols_binary(input.symbols, "program", "");
    input.is_histogram = true;
    if (mt_histogram_decode(&input.histogram, bytes, size) == MT_DECODE_OK) {
        check_rewriting(&input.histogram);
        mt_put_opening(stdout, &input);
    }
    mt_input_close(&input);
    return 0;
}
