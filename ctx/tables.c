/* An MPI table for each context and each HPM_Start region, in mpi_profile and in the data file. */
#include "base/clock.h"
#include "base/printable.h"
#include "ctx/contexts.h"
#include "mpi/tally/routines.h"
#include "output/text/mpi/profile.h"
#include "output/text/mpi/sections.h"
#include "runtime/session/regions.h"

/* Groups are the contexts' numbers, and the regions' from here on. */
enum { FIRST_REGION = 1 << 16 };

static size_t groups_of(const struct mt_mpi_key *key, uint32_t groups[static MT_MOST_GROUPS])
{
    size_t count = 0;
    if (key->label)
        groups[count++] = key->label;
    for (uint32_t set = key->regions; set && count < MT_MOST_GROUPS; set = mt_context_parent(set))
        groups[count++] = FIRST_REGION + mt_context_region(set);
    return count;
}

static const char *name_of(uint32_t group)
{
    return group < FIRST_REGION ? mt_label(group).name : mt_region_name(group - FIRST_REGION);
}

static void print_group(FILE *stream, const struct mt_mpi_tables *tables, uint32_t group,
                        uint64_t starts, double elapsed_s)
{
    fprintf(stream, "\nData for context = %s, call count = %lu\n", MT_PRINTABLE(name_of(group)),
            starts);
    mt_print_routines(stream, tables, group);
    mt_print_communication_time(stream, tables, group);
    fprintf(stream, "total elapsed time       = %.3f seconds.\n" MT_LONG_RULE, elapsed_s);
    mt_print_distributions(stream, tables, group);
}

/* The profile has a row for each region that was entered, in the order of their numbers. */
static void print_regions(FILE *stream, const struct mt_mpi_tables *tables,
                          const struct mt_profile *own)
{
    const struct mt_region_row *rows = MT_ROWS(own, region);
    size_t next = 0;
    for (uint32_t region = 0; region < mt_region_count() && next < MT_ROW_COUNT(own, region);
         region++) {
        if (strcmp(mt_profile_string(own, rows[next].name), mt_region_name(region)) != 0)
            continue;
        print_group(stream, tables, FIRST_REGION + region, rows[next].calls, rows[next].max_s);
        next++;
    }
}

static void print(FILE *stream, const struct mt_profile *own)
{
    struct mt_mpi_tables tables = mt_mpi_tables_open(stream, groups_of);
    for (uint32_t number = 1; number <= mt_label_count(); number++) {
        struct mt_ctx_label label = mt_label(number);
        if (label.starts || label.units)
            print_group(stream, &tables, number, label.starts, (double)label.units * tables.unit_s);
    }
    print_regions(stream, &tables, own);
    mt_mpi_tables_close(&tables);
}

static void by_group(const struct mt_mpi_tally *tally, struct mt_mpi_sums *sums, const void *unused)
{
    uint32_t groups[MT_MOST_GROUPS];
    (void)unused;
    for (size_t i = groups_of(&tally->key, groups); i--;)
        mt_mpi_sums_add(sums, tally,
                        (struct mt_mpi_key){.stack = groups[i], .routine = tally->key.routine});
}

static void collect(struct mt_profile *profile)
{
    struct mt_mpi_sums sums = mt_mpi_sum(by_group, NULL);
    double unit_s = mt_clock_seconds_per_unit();
    for (size_t i = 0; i < sums.count; i++) {
        const struct mt_mpi_sum *sum = &sums.items[i];
        MT_PROFILE_ADD(profile, mpi_region, .is_context = sum->key.stack < FIRST_REGION,
                       .name = mt_profile_text(profile, name_of(sum->key.stack)),
                       .routine = mt_profile_text(profile, mt_mpi_name(sum->key.routine)),
                       .calls = (uint64_t)sum->calls, .bytes = sum->bytes,
                       .time_s = (double)sum->units * unit_s);
    }
    profile->failed |= sums.failed;
    mt_mpi_sums_free(&sums);
}

static void start(void)
{
    mt_mpi_print_further_tables = print;
}

MT_MODULE(context_tables) = {.start = start, .collect = collect};
