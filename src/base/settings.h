/* Every environment variable, from the rows in settings/. A row gives the field of mt_settings, the
 * parser, the warning for a bad value and the line in the manual.
 *
 *   SWITCH(field, "NAME", default, help)             bool: yes, true, on, 1 and their opposites
 *   INTEGER(field, "NAME", default, low, high, help) int64_t; a default outside the range = unset
 *   REAL(field, "NAME", default, low, high, help)    double; likewise
 *   CHOICE(field, "NAME", default, "a|b|c", help)    int: the position in the list; -1 = unset
 *   TEXT(field, "NAME", help)                        const char *, trimmed; NULL = unset
 *
 * Values are read without regard to letter case, surrounding white space or locale. A number may be
 * followed by a unit. The end of the variable's name says which: _OVERHEAD is in percent, _SIZE in
 * bytes, _LIMIT in MiB, and _TIME and _INTERVAL in seconds. Anything else is a count. */
#ifndef MT_BASE_SETTINGS_H
#define MT_BASE_SETTINGS_H

#include "base/compiler.h"

/* In the order of MEMTRACE_SOURCE's choices. */
enum mt_source {
    MT_SOURCE_SOFT,
    MT_SOURCE_PT_LOAD,
    MT_SOURCE_PT_TIME,
    MT_SOURCE_LDLAT,
    MT_SOURCE_NONE
};

struct mt_settings {
#define GROUP(title)
#define SWITCH(field, ...) bool field;
#define INTEGER(field, ...) int64_t field;
#define REAL(field, ...) double field;
#define CHOICE(field, ...) int field;
#define TEXT(field, ...) const char *field;
#include "base/settings/all.def"
};

enum mt_setting_type {
    MT_SETTING_SWITCH,
    MT_SETTING_INTEGER,
    MT_SETTING_REAL,
    MT_SETTING_CHOICE,
    MT_SETTING_TEXT,
    MT_SETTING_GROUP, /* not a setting: `help` is the title of those that follow */
};

struct mt_setting {
    const char *name, *help, *choices;
    enum mt_setting_type type;
    size_t offset;
    double fallback, low, high;
};

extern struct mt_settings mt_settings;
extern const struct mt_setting mt_setting_rows[];
extern const size_t mt_setting_count;

/* Fills mt_settings from the environment. With `warn`, a bad value or an unknown MEMTRACE_ name
 * gives one line on stderr. Allocates nothing from the application's heap. */
void mt_settings_load(bool warn);

/* Whether the settings ask for memory accesses to be sampled or traced. */
static inline bool mt_settings_sample_memory(void)
{
    return mt_settings.source != MT_SOURCE_NONE &&
           (mt_settings.overhead > 0 || mt_settings.period >= 0);
}

/* Parses `value` as the variable `name` into `settings`. If that fails, it returns false and says
 * in `expected` what a good value looks like. */
bool mt_settings_parse(struct mt_settings *settings, const char *name, const char *value,
                       char *expected, size_t size);

/* The name of choice number `choice` of the variable `name`. */
void mt_settings_choice_name(const char *name, int choice, char *text, size_t size);

#endif
