/* The report as text (docs/user/reports.md). */
#ifndef MT_TOOLS_REPORT_TEXT_H
#define MT_TOOLS_REPORT_TEXT_H

#include "tools/report/page.h"
#include "tools/summary/summary.h"

void mt_report_text(const struct mt_page *page, const struct mt_summary *summary);

/* The full locality of each function, object or region called `name`. False if there is none. */
bool mt_report_focus(const struct mt_page *page, const struct mt_summary *summary,
                     const char *name);

/* The job's id, size and command, and what makes its record incomplete. */
void mt_print_job(const struct mt_page *page, const char *label, const struct mt_summary *summary);

/* The parts of mt_report_text. */
void mt_print_mpi(const struct mt_page *page, const struct mt_summary *summary);
void mt_print_code_and_data(const struct mt_page *page, const struct mt_summary *summary);
void mt_print_measurements(const struct mt_page *page, const struct mt_summary *summary);

#endif
