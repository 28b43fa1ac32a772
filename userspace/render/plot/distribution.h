/* SPDX-License-Identifier: GPL-2.0-only */
/* Histograms and CCDFs of a summary's rows. These report their failures. */
#pragma once

#include "analyze/stats/summary.h"
#include "render/plot/figure.h"

/* Rows with samples in one figure. */
#define MAX_PLOTTED_ROWS 128

/* Gives each row its histogram and its curve. */
int distributions_build(struct summary *summary);

/* These are the rows of one figure. Each has samples. */
struct plotted_rows {
	const struct summary *summary;
	struct summary_row *rows[MAX_PLOTTED_ROWS];
	size_t count;
};

/* Chooses among the @count rows from @first on. Returns false, unreported, if too many qualify. */
bool plotted_rows_choose(struct plotted_rows *chosen, const struct summary *summary, size_t first,
			 size_t count);

/* There is at least one row. A panel for each, with the groups of an overhead side by side. */
void plot_histograms(struct figure *figure, const struct plotted_rows *chosen);

/* A panel for each overhead with a curve for each group; without groups, one for all overheads. */
void plot_ccdfs(struct figure *figure, const struct plotted_rows *chosen);

/* Summarises the samples of the runs, and draws all rows with one of the two functions above. */
int plot_distributions(struct figure *figure, const struct runs *runs,
		       const struct summary_options *options,
		       void (*plot)(struct figure *, const struct plotted_rows *));
