// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "render/stats/summary_table.h"

/* Other tasks often far outnumber the real-time ones, which is no news beside this many samples. */
#define PLENTY 100

/* The reason that left out more samples of @count rows than were kept; else VERDICT_KEPT. */
static enum verdict main_verdict(struct summary_row *const *rows, size_t count)
{
	uint64_t totals[VERDICTS] = { 0 }, left_out = 0;
	enum verdict largest = VERDICT_KEPT + 1;

	for (int verdict = 0; verdict < VERDICTS; verdict++) {
		for (size_t i = 0; i < count; i++)
			totals[verdict] += rows[i]->verdicts[verdict];
		if (verdict == VERDICT_KEPT)
			continue;
		left_out += totals[verdict];
		if (totals[verdict] > totals[largest])
			largest = verdict;
	}
	if (largest == VERDICT_NOT_RT && totals[VERDICT_KEPT] >= PLENTY)
		return VERDICT_KEPT;
	return left_out > totals[VERDICT_KEPT] ? largest : VERDICT_KEPT;
}

static void explain_thin_rows(const struct summary *summary, enum verdict verdict)
{
	char names[1024] = "";

	for (size_t i = 0, peers; i < summary->row_count; i += peers) {
		size_t used = strlen(names);

		peers = summary_peers(summary, i);
		if (main_verdict(summary->rows + i, peers) == verdict)
			snprintf(names + used, sizeof(names) - used, "%s%s", used ? ", " : "",
				 text_excerpt(summary->rows[i]->overhead).text);
	}
	if (*names)
		note("most samples of %s are left out as %s: %s", names, verdict_name(verdict),
		     verdict_meaning(verdict));
}

void explain_summary(const struct summary *summary)
{
	sample_sources_warn(&summary->sources);
	for (int verdict = VERDICT_KEPT + 1; verdict < VERDICTS; verdict++)
		explain_thin_rows(summary, verdict);
	/* A row without samples has just been explained. */
	if (!summary->row_count && summary->sources.count)
		note_no_samples(&summary->sources, (uint64_t[VERDICTS]){ 0 });
}

void note_larger_left_out(const struct summary *summary)
{
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];

		if (!isnan(row->max_left_out) &&
		    !(row->max_left_out <= row->statistics[STATISTIC_MAX]))
			note("max_left_out is above max: %s %.*f %s", row_title(summary, row).text,
			     row->in_cycles ? 0 : TIME_DECIMALS, row->max_left_out, row_unit(row));
	}
}
