/* What every offline program needs: messages, memory that cannot fail, and checked output.
 * Messages start with the program's name, and are safe to show whatever their arguments hold. */
#ifndef MT_TOOLS_CLI_CLI_H
#define MT_TOOLS_CLI_CLI_H

#include "tools/cli/command.h"

#include <getopt.h>
#include <stdio.h>

/* One line on standard error. */
void mt_remark(const char *format, ...) MT_PRINTF(1, 2);

/* The same, then exits with MT_EXIT_FAILED. */
_Noreturn void mt_fail(const char *format, ...) MT_PRINTF(1, 2);

/* The same, with a pointer to --help, then exits with MT_EXIT_USAGE. */
_Noreturn void mt_fail_usage(const char *format, ...) MT_PRINTF(1, 2);

/* Makes `command` the subject of --help and of mt_fail_usage's pointer to it. */
void mt_set_command(const struct mt_command *command);
void mt_print_command_help(void);

/* getopt_long, but an unknown option or a missing value is a usage error, with a suggestion. After
 * mt_set_command, it also answers -h and --help and exits. */
int mt_next_option(int argc, char **argv, const char *letters, const struct option *options);

/* The value of `option` as a whole number from `low` to `high`, or a usage error. */
int64_t mt_option_integer(const char *option, const char *value, int64_t low, int64_t high);

/* These exit when memory runs out. Release their results with free. */
void *mt_checked(void *pointer) __attribute__((returns_nonnull));
void *mt_allocate(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *mt_reallocate(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *mt_sprintf(const char *format, ...) MT_PRINTF(1, 2) __attribute__((returns_nonnull));

/* Whether `name` is that of a job's data file or of a rank's part. */
bool mt_is_run_file(const char *name);

/* A stream to the file at `path`, or to standard output for NULL or "-". Exits on failure. */
FILE *mt_open_output(const char *path);

/* Closes it, or flushes standard output. Exits if any of what was written was lost. */
void mt_close_output(FILE *stream, const char *path);

/* Creates a folder and any missing parents. Returns 0 or an errno value. */
int mt_make_folder(const char *path);

/* Whether `stream` is a terminal whose user has not turned colour off. */
bool mt_wants_colour(FILE *stream);

/* What follows the last slash. */
const char *mt_base_name(const char *path);

/* The path of `name` in the folder that holds `path`. The caller frees it. */
char *mt_beside(const char *path, const char *name);

/* The shortest end of `path`, in whole names, that tells it from `other`. */
const char *mt_distinct_tail(const char *path, const char *other);

/* The path that `path` has if `folder` stands for the root. It cannot lead out of the folder: each
 * ".." becomes "__". The caller frees it. */
char *mt_path_below(const char *folder, const char *path);

/* When the file was last written, as Unix time in nanoseconds; 0 if there is no such file. */
uint64_t mt_modified_at(const char *path);

#endif
