#include "unit.h"

#include "base/random.h"
#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ITEMS = 200, LARGEST_ITEM = 27 };

static size_t item_size;

static int by_bytes(const void *left, const void *right)
{
    return memcmp(left, right, item_size);
}

TEST(items_of_any_size_come_out_as_from_qsort)
{
    uint8_t ours[MOST_ITEMS * LARGEST_ITEM], theirs[sizeof ours];
    uint64_t random = 1;
    for (size_t round = 0; round < 500; round++) {
        size_t count = mt_random(&random) % (MOST_ITEMS + 1);
        item_size = 1 + round % LARGEST_ITEM;
        for (size_t i = 0; i < sizeof ours; i++)
            ours[i] = theirs[i] = (uint8_t)(mt_random(&random) % 4);
        mt_sort(ours, count, item_size, by_bytes);
        qsort(theirs, count, item_size, by_bytes);
        assert_memory_equal(ours, theirs, sizeof ours);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_of_any_size_come_out_as_from_qsort),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
