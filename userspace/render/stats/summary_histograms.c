// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/common.h"
#include "render/stats/summary_table.h"

#define BINS 24
#define BAR_WIDTH 44

/* Bars are logarithmic too, or the tail that matters would not show. */
static int bar_length(uint64_t count, uint64_t most)
{
	if (most < 2 || !count)
		return count ? BAR_WIDTH : 0;
	return 1 + (int)lround((BAR_WIDTH - 1) * log((double)count) / log((double)most));
}

static void draw(FILE *out, const struct summary *summary, const struct summary_row *row)
{
	const struct histogram *histogram = &row->histogram;

	fprintf(out, "\n%s\n%9s    %-9s %10s  (log scale)\n", row_title(summary, row).text, "",
		row_unit(row), "samples");
	for (size_t bin = 0; bin < histogram->bins; bin++) {
		int length = bar_length(histogram->counts[bin], histogram->most);

		fprintf(out, "%9.9g .. %-9.9g %10" PRIu64 "%s", histogram->edges[bin],
			histogram->edges[bin + 1], histogram->counts[bin], length ? "  " : "");
		while (length--)
			fputc('#', out);
		fputc('\n', out);
	}
}

static int list(FILE *out, enum table_format format, const struct summary *summary)
{
	static const struct table_column columns[] = { { "low", 0 },
						       { "high", 0 },
						       { "samples", 0 } };
	struct table *table =
		summary_table_begin(out, format, summary, columns, ARRAY_SIZE(columns));

	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct histogram *histogram = &summary->rows[i]->histogram;

		for (size_t bin = 0; bin < histogram->bins; bin++) {
			summary_table_row(table, summary, summary->rows[i]);
			table_real(table, histogram->edges[bin]);
			table_real(table, histogram->edges[bin + 1]);
			table_uint(table, histogram->counts[bin]);
		}
	}
	return table_end(table);
}

int write_histograms(FILE *out, enum table_format format, struct summary *summary)
{
	int err = histograms_build(summary, BINS);

	if (err || format != TABLE_ALIGNED)
		return err ?: list(out, format, summary);
	for (size_t i = 0; i < summary->row_count; i++)
		if (summary->rows[i]->samples)
			draw(out, summary, summary->rows[i]);
	return 0;
}
