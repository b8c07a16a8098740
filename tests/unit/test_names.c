/* The names that a report gives to regions and to the job. */
#include "unit.h"

#include "base/format.h"
#include "profile/title.h"
#include "runtime/session/regions.h"

#include <memtrace.h>
#include <string.h>

void hpm_start_(const char *label, unsigned length);

TEST(long_region_names_stay_apart_wherever_they_differ)
{
    static const size_t places[] = {0, 200, 700, 999};
    char name[2048] = {0};
    for (size_t i = 0; i < MT_LENGTH(places); i++) {
        memset(name, 'a', 1000);
        name[places[i]] = 'b';
        HPM_Start(name);
        HPM_Stop(name);
        assert_int_equal(mt_region_count(), i + 1);
        for (uint32_t earlier = 0; earlier < i; earlier++)
            assert_string_not_equal(mt_region_name(earlier), mt_region_name((uint32_t)i));
    }
    memset(name + 1000, ' ', 1000); /* the last one again, as Fortran pads it */
    hpm_start_(name, 2000);
    assert_int_equal(mt_region_count(), MT_LENGTH(places));
}

static void add_rank(struct mt_profile *profile, const char *executable, const char *command,
                     uint64_t rank)
{
    mt_text text = mt_profile_text(profile, command);
    MT_PROFILE_ADD(profile, job, .command = text);
    MT_PROFILE_ADD(profile, program, .command = text,
                   .executable = mt_profile_text(profile, executable), .ranks = 1,
                   .first_rank = rank);
}

TEST(the_title_names_every_program_in_the_order_of_the_ranks)
{
    char title[MT_TITLE_SIZE], command[32];
    struct mt_profile profile;
    mt_profile_init(&profile);
    add_rank(&profile, "/ocean", "./ocean", 0);
    add_rank(&profile, "/ocean", "./ocean", 1);
    assert_string_equal(mt_profile_title(&profile, title), "./ocean");
    add_rank(&profile, "/air", "./air 2", 2);
    assert_string_equal(mt_profile_title(&profile, title), "./ocean (2 ranks) : ./air 2 (1 rank)");
    for (uint64_t rank = 3; rank < 9; rank++) {
        mt_format(command, sizeof command, "./air %lu", rank);
        add_rank(&profile, "/air", command, rank);
    }
    assert_string_equal(mt_profile_title(&profile, title),
                        "./ocean (2 ranks) : ./air 2 (7 ranks, with various arguments)");
    mt_profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_region_names_stay_apart_wherever_they_differ),
        cmocka_unit_test(the_title_names_every_program_in_the_order_of_the_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
