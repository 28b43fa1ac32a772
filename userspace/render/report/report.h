/* SPDX-License-Identifier: GPL-2.0-only */
/* The report is one HTML page that needs no other file. */
#pragma once

#include <stdio.h>

#include "analyze/stats/summary.h"

/* Every report has this near its start. */
#define REPORT_SIGNATURE "<meta name=\"generator\" content=\"preen"

/* Analyses the runs, and writes the whole page. Reports its failures. */
int report_write(FILE *out, const struct runs *runs, const struct summary_options *options);
