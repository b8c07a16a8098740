/* The sections of the text report, in their order. */
#include "base/words.h"
#include "tools/caches/caches.h"
#include "tools/cli/cli.h"
#include "tools/heap/heap_text.h"
#include "tools/heap/members_report.h"
#include "tools/loops/loops_text.h"
#include "tools/report/text.h"
#include "tools/time/text.h"
#include "tools/waits/print.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Neighbours with one name are one section to the user. */
static const struct {
    const char *name;
    mt_text_section *print;
} SECTIONS[] = {
    // clang-format off
    {"stops", mt_print_stops},
    {"findings", mt_print_first_screen},
    {"loops", mt_print_loops},
    {"time", mt_print_time},
    {"mpi", mt_print_mpi},
    {"waits", mt_print_waits},
    {"functions", mt_print_functions},
    {"functions", mt_print_inlined},
    {"lines", mt_print_source_lines},
    {"paths", mt_print_call_tree},
    {"regions", mt_print_regions},
    {"memory", mt_print_memory},
    {"misses", mt_print_costly_misses},
    {"objects", mt_print_objects},
    {"objects", mt_print_structures},
    {"heap", mt_print_heap},
    {"reuse", mt_print_pairs},
    {"sharing", mt_print_sharing},
    {"latency", mt_print_latency},
    {"counters", mt_print_counters},
    {"method", mt_print_method},
    // clang-format on
};

static _Noreturn void refuse_section(const char *name)
{
    char *known = mt_sprintf("%s", SECTIONS[0].name);
    for (size_t i = 1; i < MT_LENGTH(SECTIONS); i++)
        if (strcmp(SECTIONS[i].name, SECTIONS[i - 1].name) != 0) {
            char *longer = mt_sprintf("%s, %s", known, SECTIONS[i].name);
            free(known);
            known = longer;
        }
    mt_fail_usage("no section is called '%s'; there are %s", name, known);
}

uint32_t mt_option_sections(const char *list)
{
    uint32_t chosen = 0;
    for (char name[64]; mt_next_word(&list, name, sizeof name);) {
        uint32_t named = 0;
        for (size_t i = 0; i < MT_LENGTH(SECTIONS); i++)
            if (strcasecmp(SECTIONS[i].name, name) == 0)
                named |= 1U << i;
        if (!named)
            refuse_section(name);
        chosen |= named;
    }
    if (!chosen)
        refuse_section("");
    return chosen;
}

void mt_report_text(const struct mt_page *page, const struct mt_summary *summary, uint32_t sections)
{
    mt_print_job(page, "Job", summary);
    mt_print_warnings(page, summary);
    for (size_t i = 0; i < MT_LENGTH(SECTIONS); i++)
        if (sections >> i & 1)
            SECTIONS[i].print(page, summary);
}
