/* Whatever a data file holds, every report must cope: rows that refer to nothing, zeros that become
 * divisors, and names of any bytes. */
#include "base/random.h"
#include "tools/cli/quote.h"
#include "tools/diff/print.h"
#include "tools/html/html.h"
#include "tools/report/json.h"
#include "tools/report/text.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 60, MOST_ROWS = 6 };

static union mt_value random_value(struct mt_profile *profile, enum mt_column_kind kind,
                                   uint64_t *random)
{
    static const char *const texts[] = {"", "MPI_Send", "mpiAll", "10 <!--\n\033\xff\"%s",
                                        "PAPI_L1_DCM"};
    static const uint64_t integers[] = {0, 0, 1, 1, 2, 3, 64, 1 << 20, MT_OTHER_RANKS, UINT64_MAX};
    static const double reals[] = {0, 0, 1e-9, 0.5, 1, 1e9, 1e30};
    uint64_t pick = mt_random(random);
    if (mt_column_is_text(kind))
        return (union mt_value){.integer =
                                    mt_profile_text(profile, texts[pick % MT_LENGTH(texts)])};
    if (mt_column_is_real(kind))
        return (union mt_value){.real = reals[pick % MT_LENGTH(reals)]};
    return (union mt_value){.integer = integers[pick % MT_LENGTH(integers)]};
}

static void fill_at_random(struct mt_profile *profile, uint64_t random)
{
    mt_profile_init(profile);
    for (enum mt_table_id table = 0; table < MT_TABLE_COUNT; table++)
        for (uint64_t rows = mt_random(&random) % MOST_ROWS; rows--;) {
            union mt_value row[sizeof(union mt_any_row) / sizeof(union mt_value)], *value = row;
            const struct mt_schema *schema = &mt_schemas[table];
            for (size_t c = 0; c < schema->column_count; c++)
                for (size_t i = 0; i < schema->columns[c].count; i++)
                    *value++ = random_value(profile, schema->columns[c].kind, &random);
            mt_profile_add(profile, table, row);
        }
}

/* Prints the reports of many random profiles, and gives each to `check`. */
static void check_all(void (*print)(FILE *, const struct mt_summary *), void (*check)(const char *))
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct mt_profile profile;
        char *text;
        size_t size;
        fill_at_random(&profile, seed);
        struct mt_view *view = mt_view_open(&profile, NULL);
        struct mt_summary *summary = mt_summary_open(view);
        FILE *stream = open_memstream(&text, &size);
        print(stream, summary);
        fclose(stream);
        check(text);
        free(text);
        mt_summary_close(summary);
        mt_view_close(view);
        mt_profile_free(&profile);
    }
}

static void print_text(FILE *stream, const struct mt_summary *summary)
{
    struct mt_page page = {stream, false, 10};
    struct mt_comparison comparison = mt_compare(summary, summary, 0.1, 0);
    mt_report_text(&page, summary, MT_ALL_SECTIONS);
    mt_print_comparison(&page, &comparison);
    free(comparison.items);
}

static void is_printable(const char *text)
{
    assert_null(strpbrk(text, "\033\xff"));
}

static void is_json(const char *text)
{
    json_error_t error;
    json_t *parsed = json_loads(text, JSON_DISABLE_EOF_CHECK, &error);
    if (!parsed)
        fail_msg("%s", error.text);
    json_decref(parsed);
}

static void holds_json_without_markup(const char *page)
{
    const char *data = strstr(page, "id=\"data\">") + strlen("id=\"data\">");
    is_json(data);
    assert_ptr_equal(strchr(data, '<'), strstr(data, "</script>\n<script>"));
}

TEST(text_is_printable)
{
    check_all(print_text, is_printable);
}

TEST(json_is_valid)
{
    check_all(mt_report_json, is_json);
}

TEST(the_page_holds_its_data_as_plain_json)
{
    check_all(mt_report_html, holds_json_without_markup);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_printable),
        cmocka_unit_test(json_is_valid),
        cmocka_unit_test(the_page_holds_its_data_as_plain_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
