/* SPDX-License-Identifier: GPL-2.0-only */
/* The report is one HTML page that needs no other file. These report their failures. */
#pragma once

#include <stdio.h>

#include "analyze/stats/summary.h"

/* Every report has this near its start. */
#define REPORT_SIGNATURE "<meta name=\"generator\" content=\"preen"

/* Summarises the runs, and writes the whole page. */
int report_write(FILE *out, const struct runs *runs, const struct summary_options *options);

/* The rest serves the files of this folder. */

struct report {
	FILE *out;
	const struct runs *runs;
	struct summary summary;
	int err; /* the first failure; after one, the rest need not be right */
};

static inline void report_check(struct report *report, int err)
{
	if (!report->err)
		report->err = err;
}

/* Writes any bytes so that they show as text. */
void report_text(struct report *report, const char *bytes);

/* Writes how the runs were made, and how far they can be trusted. */
void report_inputs(struct report *report);
