#include "tools/report/json.h"

#include "output/text/locality_text.h"
#include "profile/title.h"
#include "tools/caches/caches.h"
#include "tools/findings/verdict.h"
#include "tools/heap/heap_json.h"
#include "tools/heap/members_report.h"
#include "tools/loops/loops_json.h"
#include "tools/report/sections.h"
#include "tools/report/shared_caches_json.h"
#include "tools/report/values.h"
#include "tools/time/json.h"
#include "tools/waits/print.h"

#include <stdlib.h>

enum { FORMAT = 1 };

static json_t *job_json(const struct mt_summary *summary)
{
    const struct mt_profile *profile = summary->profile;
    const struct mt_job_row *job = mt_profile_job(profile);
    // clang-format off
    return MT_JSON_OBJECT(
        "id", mt_json_text(mt_profile_string(profile, job->id)),
        "command", mt_json_text(mt_profile_string(profile, job->command)),
        "title", mt_json_text(mt_profile_title(profile, (char[MT_TITLE_SIZE]){0})),
        "executable", mt_json_text(mt_profile_string(profile, job->executable)),
        "version", mt_json_text(mt_profile_string(profile, job->version)),
        "started", mt_json_count(job->started / 1000000000),
        "uses_mpi", json_boolean(job->uses_mpi),
        "size", mt_json_count(job->size),
        "hosts", mt_json_count(summary->ranks.hosts),
        "elapsed_s", mt_json_real(summary->ranks.elapsed_s),
        "samples", mt_json_count(summary->view->total.samples),
        "overhead", mt_json_real(mt_profile_overhead(profile).mean));
    // clang-format on
}

static json_t *sentences(const char *const *items, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, mt_json_text(items[i]));
    return array;
}

static json_t *missing_json(const struct mt_ranks *ranks)
{
    json_t *ranges = json_array();
    for (size_t i = 0; i < ranks->missing.count; i++)
        json_array_append_new(ranges,
                              MT_JSON_OBJECT("first", mt_json_count(ranks->missing.items[i].first),
                                             "last", mt_json_count(ranks->missing.items[i].last)));
    return ranges;
}

static json_t *balance_json(const struct mt_summary *summary)
{
    const struct mt_balance *balance = &summary->balance;
    if (!summary->has_balance)
        return json_null();
    json_t *awaited = json_array();
    for (size_t i = 0; i < balance->listed_count; i++)
        json_array_append_new(awaited, mt_json_count(balance->awaited[i].rank));
    return MT_JSON_ADD(mt_json_add_efficiencies(json_object(), summary), "load_balance",
                       mt_json_real(balance->load_balance), "communication_efficiency",
                       mt_json_real(balance->communication_efficiency), "parallel_efficiency",
                       mt_json_real(balance->parallel_efficiency), "awaited", awaited);
}

static json_t *warnings_json(const struct mt_summary *summary)
{
    struct mt_sentences warnings = mt_report_warnings(summary);
    json_t *array = sentences(warnings.items, warnings.count);
    free(warnings.items);
    return array;
}

static json_t *verdict_json(const struct mt_summary *summary, const struct mt_findings *findings)
{
    struct mt_run_verdict verdict = mt_judge_run(summary, findings);
    return MT_JSON_OBJECT("sentence", mt_json_text(verdict.sentence), "ruled_out",
                          mt_json_text(verdict.ruled_out), "not_judged",
                          mt_json_text(verdict.not_judged));
}

json_t *mt_overview_json(const struct mt_summary *summary, const struct mt_findings *findings)
{
    // clang-format off
    return MT_JSON_OBJECT(
        "format", json_integer(FORMAT),
        "complete", json_boolean(mt_profile_complete(summary->profile)),
        "gaps", sentences((const char *const *)summary->gaps.items, summary->gaps.count),
        "missing_ranks", missing_json(&summary->ranks),
        "warnings", warnings_json(summary),
        "verdict", verdict_json(summary, findings),
        "job", job_json(summary),
        "caches", mt_caches_json(summary),
        "tlb", mt_tlb_json(summary),
        "time", mt_job_time_json(summary),
        "shared_caches", mt_shared_caches_json(summary->profile),
        "ceilings", mt_ceilings_json(summary),
        "work", mt_work_json(summary),
        "balance", balance_json(summary),
        "waits", mt_waits_json(summary),
        "stops", mt_stops_json(summary),
        "heap", mt_heap_json(summary->heap),
        "structures", mt_structures_json(summary),
        "memory", mt_json_locality(&summary->view->total.memory, &summary->caches));
    // clang-format on
}

static void put_section(FILE *stream, const struct mt_rows *rows, const struct mt_section *section)
{
    fprintf(stream, "\"%s\":[", section->name);
    for (size_t i = 0; i < section->count; i++) {
        fputs(i ? ",\n" : "\n", stream);
        mt_put_json(stream, section->row(rows, i));
    }
    fputc(']', stream);
}

void mt_report_json(FILE *stream, const struct mt_summary *summary)
{
    struct mt_rows rows = mt_rows_open(summary);
    json_t *overview = mt_overview_json(summary, &rows.findings), *value;
    const char *key;
    fputc('{', stream);
    json_object_foreach(overview, key, value) {
        fprintf(stream, "\"%s\":", key);
        mt_put_json(stream, json_incref(value));
        fputs(",\n", stream);
    }
    json_decref(overview);
    struct mt_section section;
    for (size_t i = 0; mt_section_at(&rows, i, &section); i++) {
        fputs(i ? ",\n" : "", stream);
        put_section(stream, &rows, &section);
    }
    fputs("}\n", stream);
    mt_rows_close(&rows);
}
