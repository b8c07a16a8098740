#include "base/settings.h"

#include "base/flavour.h"
#include "base/format.h"
#include "base/log.h"
#include "base/pages.h"
#include "base/spelling.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define PREFIX "MEMTRACE_"

struct mt_settings mt_settings;

#define AT(field) offsetof(struct mt_settings, field)
const struct mt_setting mt_setting_rows[] = {
#define GROUP(title) {"", title, NULL, MT_SETTING_GROUP, 0, 0, 0, 0},
#define SWITCH(field, name, fallback, help)                                                        \
    {name, help, NULL, MT_SETTING_SWITCH, AT(field), fallback, 0, 1},
#define INTEGER(field, name, fallback, low, high, help)                                            \
    {name, help, NULL, MT_SETTING_INTEGER, AT(field), fallback, low, high},
#define REAL(field, name, fallback, low, high, help)                                               \
    {name, help, NULL, MT_SETTING_REAL, AT(field), fallback, low, high},
#define CHOICE(field, name, fallback, choices, help)                                               \
    {name, help, choices, MT_SETTING_CHOICE, AT(field), fallback, 0, 0},
#define TEXT(field, name, help) {name, help, NULL, MT_SETTING_TEXT, AT(field), 0, 0, 0},
#include "base/settings/all.def"
};
const size_t mt_setting_count = MT_LENGTH(mt_setting_rows);

static const struct mt_setting *row_named(const char *name)
{
    for (size_t i = 0; i < mt_setting_count; i++)
        if (*name && strcmp(mt_setting_rows[i].name, name) == 0)
            return &mt_setting_rows[i];
    return NULL;
}

/* Moves `text` past leading white space, and returns its length without the trailing. */
static size_t trim(const char **text)
{
    *text += strspn(*text, " \t\r\n");
    size_t length = strlen(*text);
    while (length && strchr(" \t\r\n", (*text)[length - 1]))
        length--;
    return length;
}

/* The position of a word among those that | separates, or -1. */
static int position_in(const char *choices, const char *word, size_t length)
{
    for (int position = 0; *choices; position++) {
        size_t size = strcspn(choices, "|");
        if (size == length && strncasecmp(choices, word, length) == 0)
            return position;
        choices += size + (choices[size] == '|');
    }
    return -1;
}

/* What may follow a number, and what it is multiplied by. Each list ends with a zeroed row. */
struct unit {
    const char *spellings;
    double factor;
};
static const struct unit percent_units[] = {{"%", 1}, {0}};
static const struct unit count_units[] = {{"k", 1e3}, {"m", 1e6}, {"g", 1e9}, {0}};
static const struct unit byte_units[] = {
    {"b|bytes", 1}, {"k|kb|kib", 0x1p10}, {"m|mb|mib", 0x1p20}, {"g|gb|gib", 0x1p30}, {0}};
static const struct unit mib_units[] = {
    {"k|kb|kib", 0x1p-10}, {"m|mb|mib", 1}, {"g|gb|gib", 0x1p10}, {"t|tb|tib", 0x1p20}, {0}};
static const struct unit second_units[] = {{"us", 1e-6},         {"ms", 1e-3},
                                           {"s|sec|seconds", 1}, {"m|min|minutes", 60},
                                           {"h|hours", 3600},    {0}};

static const struct quantity {
    const char *name_ends, *noun;
    const struct unit *units;
} quantities[] = {
    {"_OVERHEAD", "percentage", percent_units},       {"_SIZE", "number of bytes", byte_units},
    {"_LIMIT", "number of MiB", mib_units},           {"_TIME", "number of seconds", second_units},
    {"_INTERVAL", "number of seconds", second_units}, {"", "number", count_units},
};

static const struct quantity *quantity_of(const char *name)
{
    const struct quantity *quantity = quantities;
    const char *last_word = strrchr(name, '_');
    while (*quantity->name_ends && !(last_word && strcmp(last_word, quantity->name_ends) == 0))
        quantity++;
    return quantity;
}

static bool parse_number(const struct mt_setting *row, const char *text, size_t length,
                         double *number)
{
    char *end;
    /* glibc returns a static object for the C locale. */
    *number = strtod_l(text, &end, newlocale(LC_ALL_MASK, "C", (locale_t)0));
    if (end == text)
        return false;
    if (end < text + length) {
        const char *suffix = end;
        size_t suffix_length = trim(&suffix);
        const struct unit *unit = quantity_of(row->name)->units;
        while (unit->spellings && position_in(unit->spellings, suffix, suffix_length) < 0)
            unit++;
        if (!unit->spellings)
            return false;
        *number *= unit->factor;
        if (row->type == MT_SETTING_INTEGER) /* 1.3k is not a whole number of bytes */
            *number = round(*number);
    }
    return *number >= row->low && *number <= row->high &&
           (row->type == MT_SETTING_REAL || *number == floor(*number));
}

static void store(struct mt_settings *settings, const struct mt_setting *row, double number)
{
    void *field = (char *)settings + row->offset;
    if (row->type == MT_SETTING_SWITCH)
        *(bool *)field = number != 0;
    else if (row->type == MT_SETTING_INTEGER)
        *(int64_t *)field = (int64_t)number;
    else if (row->type == MT_SETTING_REAL)
        *(double *)field = number;
    else if (row->type == MT_SETTING_CHOICE)
        *(int *)field = (int)number;
    else if (row->type == MT_SETTING_TEXT)
        *(const char **)field = NULL;
}

bool mt_settings_parse(struct mt_settings *settings, const char *name, const char *value,
                       char *expected, size_t size)
{
    const struct mt_setting *row = row_named(name);
    size_t length = trim(&value);
    double number = -1;
    mt_format(expected, size, "a known setting");
    if (!row)
        return false;
    if (row->type == MT_SETTING_TEXT) {
        /* A copy, since the application may change its environment. */
        char *copy = mt_pages_get(length + 1);
        mt_format(expected, size, "shorter text");
        *(const char **)((char *)settings + row->offset) =
            copy ? memcpy(copy, value, length) : NULL;
        return copy != NULL;
    }
    if (row->type == MT_SETTING_SWITCH) {
        int position = position_in("no|yes|false|true|off|on|0|1|n|y", value, length);
        number = position < 0 ? -1 : position % 2;
        mt_format(expected, size, "yes or no");
        if (position < 0)
            return false;
    } else if (row->type == MT_SETTING_CHOICE) {
        number = position_in(row->choices, value, length);
        mt_format(expected, size, "one of %s", row->choices);
        if (number < 0)
            return false;
    } else {
        mt_format(expected, size, "a %s%s from %ld to %ld",
                  row->type == MT_SETTING_INTEGER ? "whole " : "", quantity_of(name)->noun,
                  (long)row->low, (long)row->high);
        if (!parse_number(row, value, length, &number))
            return false;
    }
    store(settings, row, number);
    return true;
}

void mt_settings_choice_name(const char *name, int choice, char *text, size_t size)
{
    const struct mt_setting *row = row_named(name);
    const char *at = row && row->choices && choice >= 0 ? row->choices : "";
    for (; choice > 0 && *at; at++)
        choice -= *at == '|';
    mt_format(text, size, "%.*s", (int)strcspn(at, "|"), at);
}

static void warn_about_unknown_names(void)
{
    const char *names[MT_LENGTH(mt_setting_rows)];
    for (size_t i = 0; i < mt_setting_count; i++)
        names[i] = mt_setting_rows[i].name;
    for (char **entry = environ; entry && *entry; entry++) {
        char name[128];
        mt_format(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        if (strncasecmp(name, PREFIX, strlen(PREFIX)) != 0 || row_named(name))
            continue;
        const char *closest = mt_spelling_closest(name, names, mt_setting_count);
        if (closest)
            mt_log("ignoring %s, which is not a setting; did you mean %s?", name, closest);
        else
            mt_log("ignoring %s, which is not a setting", name);
    }
}

void mt_settings_load(bool warn)
{
    int saved = errno;
    struct mt_settings settings = {0};
    for (size_t i = 0; i < mt_setting_count; i++) {
        const struct mt_setting *row = &mt_setting_rows[i];
        const char *value = getenv(row->name);
        char expected[128];
        store(&settings, row, row->fallback);
        if (value && trim(&value) &&
            !mt_settings_parse(&settings, row->name, value, expected, sizeof expected) && warn)
            mt_log("%s is \"%.*s\" but must be %s; using the default", row->name, (int)trim(&value),
                   value, expected);
    }
    if (settings.source < 0)
        settings.source = mt_flavour == MT_FLAVOUR_memtrace ? MT_SOURCE_SOFT : MT_SOURCE_NONE;
    mt_settings = settings;
    if (warn)
        warn_about_unknown_names();
    errno = saved;
}
