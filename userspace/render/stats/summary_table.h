/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a summary as tables and notes, for `stats` and the report. These report their failures. */
#pragma once

#include "analyze/stats/summary.h"
#include "render/table.h"

/* A column of microseconds needs this many decimals to show nanoseconds. */
#define TIME_DECIMALS 3

/*
 * A table whose columns are the overhead, the keys, the unit and then @columns. A key with the name
 * of one of those @columns is headed by_KEY. Columns without a name are left out.
 */
struct table *summary_table_begin(FILE *out, enum table_format format,
				  const struct summary *summary, const struct table_column *columns,
				  size_t count);
void summary_table_row(struct table *table, const struct summary *summary,
		       const struct summary_row *row);

/* Returns a title such as "CXS n=4 cpu=0", which is safe for a terminal. */
struct row_title row_title(const struct summary *summary, const struct summary_row *row);

/* Whether a column of the statistics has this name. */
bool is_summary_column(const char *name);

int write_statistics(FILE *out, enum table_format format, const struct summary *summary,
		     unsigned int statistics);

bool summary_has_verdict(const struct summary *summary, enum verdict verdict);

/* The aligned format draws them; the others list the bins. */
int write_histograms(FILE *out, enum table_format format, struct summary *summary);

int write_outliers(FILE *out, enum table_format format, const struct summary *summary,
		   bool with_records);
int write_surroundings(FILE *out, enum table_format format, const struct outlier *outlier);

/* The summary has one key, the number of tasks. */
#define SCHEDCAT_KEY "n"
int write_schedcat(FILE *out, const struct summary *summary, enum statistic statistic);

/*
 * Prints what `preen stats` does. @statistics has a bit for each that is wanted. Only the aligned
 * format holds several tables; in the others, histograms or outliers replace the statistics.
 */
int print_summary(struct summary *summary, enum table_format format, unsigned int statistics,
		  bool histograms);

/* Says on standard error what was lost, and why rows are empty or thin. */
void explain_summary(const struct summary *summary);
/* For output that has no column for it: tells where max_left_out is above the maximum. */
void note_larger_left_out(const struct summary *summary);
