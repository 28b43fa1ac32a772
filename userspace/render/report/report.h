/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the HTML report. These report their failures. */
#ifndef PREEN_RENDER_REPORT_REPORT_H
#define PREEN_RENDER_REPORT_REPORT_H

#include <stdio.h>

#include "analyze/stats/summary.h"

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

/* Any bytes, as text. */
void report_text(struct report *report, const char *bytes);

/* The whole page, from a summary that has been built. */
void report_page(struct report *report);

void report_setup(struct report *report);
void report_trust(struct report *report);

#endif
