// SPDX-License-Identifier: GPL-2.0-only

#include "render/stats/summary_table.h"
#include "render/plot/distribution.h"
#include "base/message.h"

#define BINS 80
/* Steps of a curve that are smaller than this ratio cannot be seen, and are joined. */
#define VISIBLE_DROP 0.95

struct tracing {
	uint64_t seen;
	struct ccdf_point latest;
	int err;
};

static void add_point(struct tracing *tracing, ccdf_curve *curve, struct ccdf_point point)
{
	if (!tracing->err && (!curve->count || curve->items[curve->count - 1].value < point.value))
		tracing->err = array_add(curve, point);
}

/* A visible drop keeps the point before it too, so that the step is drawn where it really is. */
static void trace_value(void *context, struct summary_row *row, double value, uint64_t count)
{
	struct tracing *tracing = context;
	ccdf_curve *curve = &row->curve;
	struct ccdf_point point = { .value = value };

	if (!curve->count)
		tracing->seen = 0;
	point.share = (double)(row->samples - tracing->seen) / (double)row->samples;
	if (!tracing->seen || value > tracing->latest.value) {
		if (!curve->count || value == row->statistics[STATISTIC_MAX] ||
		    point.share < VISIBLE_DROP * curve->items[curve->count - 1].share) {
			if (curve->count)
				add_point(tracing, curve, tracing->latest);
			add_point(tracing, curve, point);
		}
		tracing->latest = point;
	}
	tracing->seen += count;
}

int distributions_build(struct summary *summary)
{
	struct tracing tracing = { 0 };

	return histograms_build(summary, BINS)			    ?:
		       summary_walk(summary, trace_value, &tracing) ?:
								      tracing.err;
}

bool plotted_rows_choose(struct plotted_rows *chosen, const struct summary *summary, size_t first,
			 size_t count)
{
	*chosen = (struct plotted_rows){ .summary = summary };
	for (size_t i = first; i < first + count; i++) {
		if (!summary->rows[i]->samples)
			continue;
		if (chosen->count == MAX_PLOTTED_ROWS)
			return false;
		chosen->rows[chosen->count++] = summary->rows[i];
	}
	return true;
}

int plot_distributions(struct figure *figure, const struct runs *runs,
		       const struct summary_options *options,
		       void (*plot)(struct figure *, const struct plotted_rows *))
{
	struct plotted_rows chosen;
	struct summary summary;
	int err = summary_build(&summary, runs, options);

	if (!err) {
		explain_summary(&summary);
		err = distributions_build(&summary);
	}
	if (!err && !plotted_rows_choose(&chosen, &summary, 0, summary.row_count))
		err = fail(
			E2BIG,
			"one figure holds at most %d rows; group by fewer keys, or choose --events",
			MAX_PLOTTED_ROWS);
	if (!err && !chosen.count)
		err = fail(ENODATA, "there are no samples to plot");
	if (!err)
		plot(figure, &chosen);
	summary_free(&summary);
	return err;
}
