/* SPDX-License-Identifier: GPL-2.0-only */
/* Histograms and CCDFs of a summary's rows. These report their failures. */
#ifndef PREEN_RENDER_PLOT_DISTRIBUTION_H
#define PREEN_RENDER_PLOT_DISTRIBUTION_H

#include "analyze/stats/histogram.h"
#include "render/plot/figure.h"
#include "base/array.h"

/* Rows with samples in one figure. */
#define MAX_PLOTTED_ROWS 128

/* The share of the samples that are at least this large. */
struct ccdf_point {
	double value, share;
};

typedef ARRAY_OF(struct ccdf_point) ccdf_curve;

struct distributions {
	struct summary *summary;
	/* By the id of a row: */
	struct histogram *histograms;
	ccdf_curve *curves;
};

/* Free them either way. */
int distributions_build(struct distributions *all, struct summary *summary);
void distributions_free(struct distributions *all);

/* The rows with samples among some of a summary's. */
struct plotted_rows {
	const struct distributions *all;
	struct summary_row *rows[MAX_PLOTTED_ROWS];
	size_t count;
};

/* Of the @count rows from @first on; false, unreported, if there are too many. */
bool plotted_rows_choose(struct plotted_rows *chosen, const struct distributions *all, size_t first,
			 size_t count);

/* There is at least one row. A panel for each, with the groups of an overhead side by side. */
void plot_histograms(struct figure *figure, const struct plotted_rows *chosen);

/* A panel for each overhead with a curve for each group; without groups, one for all overheads. */
void plot_ccdfs(struct figure *figure, const struct plotted_rows *chosen);

/* Summarises the samples of the runs, and draws all rows with one of the two functions above. */
int plot_distributions(struct figure *figure, const struct runs *runs,
		       const struct summary_options *options,
		       void (*plot)(struct figure *, const struct plotted_rows *));

#endif
