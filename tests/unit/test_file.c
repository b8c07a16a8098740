#include "unit.h"

#include "base/file.h"
#include "base/pages.h"
#include "base/random.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static char folder[] = "/tmp/test_file.XXXXXX";

/* Empties the current folder, and returns how many files it had, hidden ones included. */
static int remove_files(void)
{
    int count = 0;
    DIR *listing = opendir(".");
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        count += unlink(entry->d_name) == 0;
    if (listing)
        closedir(listing);
    return count;
}

static void assert_holds(const char *path, const char *expected)
{
    char text[32];
    assert_int_equal(mt_file_read_line(path, text, sizeof text), 0);
    assert_string_equal(text, expected);
}

/* Returns the limit that was in force. */
static rlim_t set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    assert_int_equal(setrlimit(resource, &(struct rlimit){value, limit.rlim_max}), 0);
    return limit.rlim_cur;
}

TEST(files_of_any_size_are_read_back_whole)
{
    static uint8_t bytes[200000];
    static const size_t sizes[] = {0, 1, 65535, 65536, 65537, sizeof bytes};
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)mt_hash(i);
    for (size_t i = 0; i < MT_LENGTH(sizes); i++) {
        struct mt_buffer contents = {0};
        assert_int_equal(mt_file_save("f", bytes, sizes[i], MT_REPLACE_EXISTING), 0);
        assert_int_equal(mt_file_read("f", &contents), 0);
        assert_int_equal(contents.size, sizes[i]);
        assert_int_equal(memcmp(contents.bytes, bytes, sizes[i]), 0);
        assert_int_equal(contents.bytes[contents.size], 0);
        mt_buffer_free(&contents);
    }
    size_t size;
    const void *mapped = mt_file_map("f", &size);
    assert_true(mapped && size == sizeof bytes && memcmp(mapped, bytes, size) == 0);
    mt_pages_put((void *)mapped, size);
    assert_int_equal(remove_files(), 1);
}

TEST(a_draft_has_its_name_only_when_published_and_can_spare_an_older_file)
{
    struct mt_draft draft;
    assert_int_equal(mt_draft_open(&draft, "f"), 0);
    mt_draft_write(&draft, "old \r\n", 6);
    assert_int_not_equal(access("f", F_OK), 0);
    assert_int_equal(mt_draft_publish(&draft, MT_KEEP_EXISTING), 0);
    assert_int_equal(mt_file_save("f", "new", 3, MT_KEEP_EXISTING), EEXIST);
    assert_holds("f", "old");
    assert_int_equal(remove_files(), 1);
}

TEST(a_size_limit_raises_no_signal_and_leaves_no_part_of_a_file)
{
    assert_int_equal(mt_file_save("f", "old", 3, MT_KEEP_EXISTING), 0);
    rlim_t usual = set_limit(RLIMIT_FSIZE, 4);
    int error = mt_file_save("f", "far too long", 12, MT_REPLACE_EXISTING);
    set_limit(RLIMIT_FSIZE, usual);
    assert_int_equal(error, EFBIG);
    assert_holds("f", "old");
    assert_int_equal(remove_files(), 1);
}

TEST(a_closed_pipe_raises_no_signal)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    signal(SIGPIPE, SIG_DFL);
    assert_int_equal(mt_file_write(ends[1], "x", 1), EPIPE);
    close(ends[1]);
}

TEST(failures_give_their_cause)
{
    static char long_name[2 * PATH_MAX];
    struct mt_buffer contents = {0};
    size_t size;
    memset(long_name, 'x', sizeof long_name - 1);
    assert_int_equal(mt_file_save("absent/f", "", 0, MT_KEEP_EXISTING), ENOENT);
    assert_int_equal(mt_file_save(long_name, "", 0, MT_KEEP_EXISTING), ENAMETOOLONG);
    assert_int_equal(mt_file_read("absent", &contents), ENOENT);
    assert_int_equal(mt_file_read(".", &contents), EISDIR);
    assert_true(!mt_file_map(".", &size) && errno == EISDIR);
    assert_int_equal(remove_files(), 0);
    mt_buffer_free(&contents);
}

TEST(a_descriptor_set_aside_frees_its_number_or_is_given_up)
{
    int low = dup(STDERR_FILENO);
    rlim_t usual = set_limit(RLIMIT_NOFILE, 128);
    int high = mt_file_set_aside(low), again = dup(STDERR_FILENO);
    set_limit(RLIMIT_NOFILE, 63);
    int refused = mt_file_set_aside(again), error = errno;
    set_limit(RLIMIT_NOFILE, usual);
    assert_true(high >= 96 && again == low && fcntl(high, F_GETFD) == FD_CLOEXEC);
    assert_true(refused == -1 && error == EMFILE && fcntl(again, F_GETFD) == -1);
    close(high);
}

TEST(making_room_aside_leaves_no_descriptor_and_no_error)
{
    int low = dup(STDERR_FILENO), high = mt_file_set_aside(low);
    close(high);
    errno = 0;
    mt_file_make_room_aside();
    assert_int_equal(errno, 0);
    assert_true(fcntl(low, F_GETFD) == -1 && fcntl(high, F_GETFD) == -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_of_any_size_are_read_back_whole),
        cmocka_unit_test(a_draft_has_its_name_only_when_published_and_can_spare_an_older_file),
        cmocka_unit_test(a_size_limit_raises_no_signal_and_leaves_no_part_of_a_file),
        cmocka_unit_test(a_closed_pipe_raises_no_signal),
        cmocka_unit_test(failures_give_their_cause),
        cmocka_unit_test(a_descriptor_set_aside_frees_its_number_or_is_given_up),
        cmocka_unit_test(making_room_aside_leaves_no_descriptor_and_no_error),
    };
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_files();
    rmdir(folder);
    return failures;
}
