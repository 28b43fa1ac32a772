/* SPDX-License-Identifier: GPL-2.0-only */
/* Why samples are missing from a summary, in words. */
#ifndef PREEN_RENDER_STATS_SUMMARY_NOTES_H
#define PREEN_RENDER_STATS_SUMMARY_NOTES_H

#include "analyze/stats/summary.h"

/* On stderr: what was lost, and why rows are empty or thin. */
void explain_summary(const struct summary *summary);

/* Completes "left out because". */
const char *verdict_meaning(enum verdict verdict);

#endif
