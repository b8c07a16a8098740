/* The report as text (docs/user/reports.md). */
#ifndef MT_TOOLS_REPORT_TEXT_H
#define MT_TOOLS_REPORT_TEXT_H

#include "tools/report/page.h"
#include "tools/summary/summary.h"

/* A set of sections has a bit for each. */
#define MT_ALL_SECTIONS UINT32_MAX

/* The sections that a user listed, between commas or spaces. An unknown name is a usage error. */
uint32_t mt_option_sections(const char *list);

/* The job and its warnings, then each of `sections` that has something to show. */
void mt_report_text(const struct mt_page *page, const struct mt_summary *summary,
                    uint32_t sections);

/* The full locality of each function, object or region called `name`. False if there is none. */
bool mt_report_focus(const struct mt_page *page, const struct mt_summary *summary,
                     const char *name);

/* The job's id, size and command, and what makes its record incomplete. */
void mt_print_job(const struct mt_page *page, const char *label, const struct mt_summary *summary);

/* The sections. Each prints nothing if it has nothing to show. */
typedef void mt_text_section(const struct mt_page *page, const struct mt_summary *summary);
mt_text_section mt_print_warnings, mt_print_first_screen;
mt_text_section mt_print_mpi, mt_print_memory, mt_print_method;
mt_text_section mt_print_functions, mt_print_source_lines, mt_print_call_tree;
mt_text_section mt_print_objects, mt_print_regions, mt_print_pairs;
mt_text_section mt_print_sharing, mt_print_latency, mt_print_counters;

#endif
