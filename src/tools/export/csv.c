/* CSV: the lists of the JSON report, with nested members as columns such as memory.accesses. */
#include "tools/cli/cli.h"
#include "tools/report/sections.h"
#include "tools/report/values.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Histograms are left to the JSON report, and each rank's calls get a table of their own. */
static json_t *flatten(json_t *flat, const char *prefix, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char *name = mt_sprintf("%s%s%s", prefix, key, json_is_object(value) ? "." : "");
        if (json_is_object(value) && strcmp(key, "mpi") != 0)
            flatten(flat, name, value);
        else if (!json_is_object(value) && !json_is_array(value))
            json_object_set(flat, name, value);
        free(name);
    }
    return flat;
}

static json_t *flat_row(const struct mt_rows *rows, const struct mt_section *section, size_t index)
{
    json_t *row = section->row(rows, index), *flat = flatten(mt_checked(json_object()), "", row);
    json_decref(row);
    return flat;
}

/* Writes the members of `row` that `columns` has; with no row, their names. */
static void put_record(FILE *stream, json_t *columns, const json_t *row)
{
    const char *name, *separator = "";
    json_t *unused;
    json_object_foreach(columns, name, unused) {
        json_t *value = json_object_get(row, name);
        fputs(separator, stream);
        if (!row || json_is_string(value))
            mt_put_csv(stream, row ? json_string_value(value) : name);
        else if (value && !json_is_null(value))
            mt_put_json(stream, json_incref(value));
        separator = ",";
    }
    fputc('\n', stream);
}

static void write_table(const char *path, const struct mt_rows *rows,
                        const struct mt_section *section)
{
    /* Rows without accesses lack some members, which those of a rank never do. */
    json_t *columns = mt_checked(json_object());
    for (size_t i = 0; i < section->count && (!i || !section->per_rank); i++)
        json_object_update_new(columns, flat_row(rows, section, i));
    FILE *stream = mt_open_output(path);
    put_record(stream, columns, NULL);
    for (size_t i = 0; i < section->count; i++) {
        json_t *row = flat_row(rows, section, i);
        put_record(stream, columns, row);
        json_decref(row);
    }
    mt_close_output(stream, path);
    json_decref(columns);
}

static void write_into(const char *folder, const struct mt_rows *rows,
                       const struct mt_section *section)
{
    char *path = mt_sprintf("%s/%s.csv", folder, section->name);
    /* An empty table is written only over an earlier export's, which must not pass for this. */
    if (section->count || access(path, F_OK) == 0)
        write_table(path, rows, section);
    free(path);
}

static json_t *call_row(const struct mt_rows *rows, size_t index)
{
    const struct mt_profile *profile = rows->summary->profile;
    const struct mt_mpi_call_row *call = rows->calls.rows[index];
    return mt_json_row(profile, MT_TABLE_mpi_call, call - MT_ROWS(profile, mpi_call));
}

static void write_folder(const char *folder, const struct mt_rows *rows)
{
    int error = mt_make_folder(folder);
    if (error)
        mt_fail("cannot use %s for the output: %s", folder, strerror(error));
    struct mt_section section;
    for (size_t i = 0; mt_section_at(rows, i, &section); i++)
        write_into(folder, rows, &section);
    size_t calls = MT_ROW_COUNT(rows->summary->profile, mpi_call);
    write_into(folder, rows, &(struct mt_section){"mpi_calls", calls, call_row, true});
}

static void write_functions(const char *path, const struct mt_rows *rows)
{
    struct mt_section section;
    for (size_t i = 0; mt_section_at(rows, i, &section); i++)
        if (strcmp(section.name, "functions") == 0)
            write_table(path, rows, &section);
}

static int export(const char *input, const char *output, const char *search_path)
{
    struct mt_summary *summary = mt_summary_load(input, search_path);
    struct mt_rows rows = mt_rows_open(summary);
    if (!output || fnmatch("@(-|*.csv)", output, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        write_functions(output, &rows);
    else
        write_folder(output, &rows);
    mt_rows_close(&rows);
    mt_summary_unload(summary);
    return MT_EXIT_OK;
}

MT_EXPORTER(csv) = {"csv", "the table of functions; with -o FOLDER, every table", export};
