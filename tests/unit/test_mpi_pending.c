#include "base/random.h"
#include "mpi/tally/pending.h"
#include "mpi/tally/record.h"
#include "mpi/tally/tree.h"
#include "tests/unit/unit.h"

static void add(uint64_t handle, uint64_t mark)
{
    struct mt_pending *entry = mt_pending_add(handle);
    assert_non_null(entry);
    entry->receipt.bytes = mark;
}

/* Takes the entry, and returns its mark; 0 if there is none. */
static uint64_t take(uint64_t handle, uint64_t serial)
{
    struct mt_pending *entry = mt_pending_find(handle, serial);
    uint64_t mark = entry ? entry->receipt.bytes : 0;
    if (entry)
        mt_pending_remove(entry);
    return mark;
}

/* Threads post, enter a wait, have MPI free their request, and look it up, in a random order. MPI
 * hands out its few handles again as soon as they are free. */
TEST(a_wait_finds_its_own_request_whoever_has_the_handle_by_then)
{
    enum { THREADS = 8 };
    enum step { POST, ENTER, FREE, LOOK_UP };
    struct {
        enum step step;
        uint64_t handle, serial, mark;
    } threads[THREADS] = {0};
    bool taken[THREADS] = {false};
    uint64_t seed = 1, marks = 0;
    for (int i = 0; i < 200000; i++) {
        __typeof__(*threads) *thread = &threads[mt_random(&seed) % THREADS];
        if (thread->step == POST) {
            for (thread->handle = 0; taken[thread->handle];)
                thread->handle++;
            taken[thread->handle] = true;
            thread->mark = mt_random(&seed) % 2 ? ++marks : 0; /* a receive, or a send */
            if (thread->mark)
                add(thread->handle, thread->mark);
            else
                mt_pending_replace(thread->handle);
        } else if (thread->step == ENTER) {
            thread->serial = mt_pending_serial;
        } else if (thread->step == FREE) {
            taken[thread->handle] = false;
        } else {
            assert_int_equal(take(thread->handle, thread->serial), thread->mark);
        }
        thread->step = (thread->step + 1) % 4;
    }
    for (uint64_t handle = 0; handle < THREADS; handle++)
        mt_pending_replace(handle);
    assert_int_equal(mt_pending_count, 0);
}

TEST(a_full_set_refuses_and_recovers)
{
    for (uint64_t i = 1; i <= MT_MOST_PENDING; i++)
        add(256 * i, i);
    assert_null(mt_pending_add(1));
    for (uint64_t i = 1; i <= MT_MOST_PENDING; i++)
        assert_int_equal(take(256 * i, mt_pending_serial), i);
    add(1, 7);
    assert_int_equal(take(1, mt_pending_serial), 7);
}

TEST(size_bins_double_and_include_their_upper_bound)
{
    assert_int_equal(mt_mpi_bin(0), 1);
    assert_int_equal(mt_mpi_bin(1), 2);
    for (unsigned k = 2; k < 64; k++) {
        assert_int_equal(mt_mpi_bin(UINT64_C(1) << k), k);
        assert_int_equal(mt_mpi_bin((UINT64_C(1) << k) + 1), k + 1);
    }
    assert_int_equal(mt_mpi_bin(UINT64_MAX), MT_MPI_BINS - 1);
}

TEST(the_tree_reaches_every_rank_in_order_and_in_logarithmic_depth)
{
    for (int size = 1; size < 200000; size += 1 + size / 3) {
        int edges = 0;
        for (int rank = 0; rank < size; rank++) {
            unsigned depth = 0;
            for (int above = rank; above; above = mt_tree_parent(above))
                depth++;
            assert_true(depth <= mt_bit_length((uint64_t)size - 1));
            for (int i = 0, last = rank; i < mt_tree_children(rank, size); i++, edges++) {
                int child = mt_tree_child(rank, i);
                assert_true(child > last && child < size && mt_tree_parent(child) == rank);
                last = child;
            }
        }
        assert_int_equal(edges, size - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_finds_its_own_request_whoever_has_the_handle_by_then),
        cmocka_unit_test(a_full_set_refuses_and_recovers),
        cmocka_unit_test(size_bins_double_and_include_their_upper_bound),
        cmocka_unit_test(the_tree_reaches_every_rank_in_order_and_in_logarithmic_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
