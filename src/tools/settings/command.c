/* `memtrace settings`: the library's table of settings, as text or as the manual's page. */
#include "base/settings.h"
#include "tools/cli/cli.h"
#include "tools/report/page.h"

#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "Usage: memtrace settings [--markdown]\n"
    "Lists the environment variables that the library reads, with their defaults.\n\n"
    "Options:\n"
    "      --markdown  as the page in the manual\n\n"
    "Examples:\n"
    "  memtrace settings | less\n";

static const char INTRODUCTION[] =
    "# Settings\n\n"
    "<!-- Written by `make docs` from src/base/settings/. Edit the rows there. -->\n\n"
    "The library reads these environment variables when it starts, and `memtrace settings` lists\n"
    "them. Letter case and surrounding spaces in a value do not matter. A bad value, or an "
    "unknown\n"
    "name that starts with `MEMTRACE_`, gives one warning, and the default is used.\n";

static char *values_of(const struct mt_setting *row)
{
    if (row->type == MT_SETTING_INTEGER || row->type == MT_SETTING_REAL)
        return mt_sprintf("%.10g to %.10g", row->low, row->high);
    if (row->type != MT_SETTING_CHOICE)
        return mt_sprintf("%s", row->type == MT_SETTING_SWITCH ? "yes, no" : "text");
    char *list = mt_allocate(strlen(row->choices) + 1, 2), *end = list;
    for (const char *c = row->choices; *c; c++)
        end = *c == '|' ? stpcpy(end, ", ") : mempcpy(end, c, 1);
    return list;
}

static struct mt_figure default_of(const struct mt_setting *row)
{
    struct mt_figure figure = mt_figure("unset");
    if (row->type == MT_SETTING_SWITCH)
        return mt_figure("%s", row->fallback != 0 ? "yes" : "no");
    if (row->type == MT_SETTING_CHOICE && row->fallback >= 0)
        mt_settings_choice_name(row->name, (int)row->fallback, figure.text, sizeof figure.text);
    else if (row->type != MT_SETTING_TEXT && row->fallback >= row->low &&
             row->fallback <= row->high)
        return mt_figure("%.10g", row->fallback);
    return figure;
}

static void print_markdown(const struct mt_setting *row, const char *values)
{
    if (row->type == MT_SETTING_GROUP)
        printf("\n## %s\n\n| Variable | Values | Default | Meaning |\n|---|---|---|---|\n",
               row->help);
    else
        printf("| `%s` | %s | %s | %s |\n", row->name, values, default_of(row).text, row->help);
}

static void print_text(const struct mt_setting *row, const char *values)
{
    struct mt_page page = {.stream = stdout, .colour = mt_wants_colour(stdout)};
    if (row->type == MT_SETTING_GROUP) {
        mt_page_heading(&page, row->help);
        return;
    }
    printf("  %s (%s; default: %s)\n", row->name, values, default_of(row).text);
    mt_page_paragraph(&page, "      ", "%s", row->help);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"markdown", no_argument, NULL, 'm'}, {0}};
    bool markdown = false;
    while (mt_next_option(argc, argv, "", options) != -1)
        markdown = true;
    if (optind < argc)
        mt_fail_usage("settings takes no argument");
    fputs(markdown ? INTRODUCTION : "The library reads these environment variables.\n", stdout);
    for (const struct mt_setting *row = mt_setting_rows; row < mt_setting_rows + mt_setting_count;
         row++) {
        char *values = values_of(row);
        (markdown ? print_markdown : print_text)(row, values);
        free(values);
    }
    return MT_EXIT_OK;
}

MT_COMMAND(settings) = {
    .name = "settings",
    .summary = "list the library's environment variables",
    .help = HELP,
    .run = run,
};
