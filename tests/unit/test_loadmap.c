#include "unit.h"

#include "base/file.h"
#include "runtime/session/loadmap.h"
#include "runtime/session/mappings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

TEST(a_line_of_maps_is_read_with_spaces_and_the_mark_of_removal)
{
    char line[] = "7f00a000-7f00c000 r-xp 00002000 fe:01 1234       /my apps/lib a.so (deleted)";
    struct mt_mapping mapping = mt_mapping_parse(line);
    assert_int_equal(mapping.low, 0x7f00a000);
    assert_int_equal(mapping.high, 0x7f00c000);
    assert_int_equal(mapping.offset, 0x2000);
    assert_int_equal(mapping.inode, 1234);
    assert_true(mapping.executable && mapping.immutable);
    assert_string_equal(mapping.path, "/my apps/lib a.so");
    char generated[] = "1000-2000 rwxp 00000000 00:00 0 ";
    mapping = mt_mapping_parse(generated);
    assert_true(mapping.executable && !mapping.immutable && !*mapping.path);
}

TEST(a_query_agrees_with_the_text_or_says_that_the_kernel_has_none)
{
    struct mt_buffer contents = {0};
    int maps = open("/proc/self/maps", O_RDONLY);
    assert_int_equal(mt_file_read("/proc/self/maps", &contents), 0);
    for (char *text = (char *)contents.bytes, *line; (line = strsep(&text, "\n")) && *line;) {
        char path[PATH_MAX];
        struct mt_mapping read = mt_mapping_parse(line), asked;
        if (!read.executable || !read.inode)
            continue;
        int error = mt_mapping_query(maps, read.high - 1, &asked, path, sizeof path);
        assert_int_not_equal(error, ENOENT);
        if (error)
            continue;
        assert_true(asked.low == read.low && asked.high == read.high && asked.executable);
        assert_true(asked.offset == read.offset && asked.immutable == read.immutable);
        assert_string_equal(asked.path, read.path);
    }
    mt_buffer_free(&contents);
    close(maps);
}

static void close_library(void *library)
{
    struct mt_unloading before = mt_loadmap_unloading_begins();
    dlclose(library);
    mt_loadmap_unloading_ends(before);
}

TEST(a_library_has_its_place_while_it_is_loaded_and_none_afterwards)
{
    mt_place own = mt_loadmap_place((uintptr_t)close_library);
    assert_int_not_equal(own, 0);
    for (int round = 0; round < 3; round++) {
        Dl_info info = {0};
        void *library = dlopen("libresolv.so.2", RTLD_NOW), *code = dlsym(library, "ns_get16");
        assert_true(library && code && dladdr(code, &info));
        close_library(dlopen("libresolv.so.2", RTLD_NOW));
        mt_place place = mt_loadmap_place((uintptr_t)code);
        assert_int_equal(mt_place_offset(place), (char *)code - (char *)info.dli_fbase);
        assert_non_null(strstr(mt_loadmap_path(mt_place_module(place)), "libresolv"));
        close_library(library);
        assert_int_equal(mt_loadmap_place((uintptr_t)code), 0);
        assert_int_equal(mt_loadmap_place((uintptr_t)close_library), own);
    }
}

TEST(generated_code_comes_and_goes_without_news_to_the_modules)
{
    struct mt_code_range range;
    size_t size = (size_t)getpagesize();
    unsigned generation = mt_loadmap_generation;
    char *code = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(mt_loadmap_range((uintptr_t)code, &range) && !range.module && !range.immutable);
    mprotect(code, size, PROT_READ);
    mt_loadmap_changed((uintptr_t)code, size);
    assert_false(mt_loadmap_range((uintptr_t)code, &range));
    assert_int_equal(mt_loadmap_generation, generation);
    munmap(code, size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_of_maps_is_read_with_spaces_and_the_mark_of_removal),
        cmocka_unit_test(a_query_agrees_with_the_text_or_says_that_the_kernel_has_none),
        cmocka_unit_test(a_library_has_its_place_while_it_is_loaded_and_none_afterwards),
        cmocka_unit_test(generated_code_comes_and_goes_without_news_to_the_modules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
