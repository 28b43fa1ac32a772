// SPDX-License-Identifier: GPL-2.0-only
/* What the report says of overheads: the worst of each, the statistics, plots and outliers. */
#include <inttypes.h>
#include <math.h>

#include "render/plot/distribution.h"
#include "render/report/sections.h"
#include "render/stats/summary_table.h"

#define MAX_DRAWN_OVERHEADS 64
/* Fewer samples than this show no distribution, and the tables tell all about them. */
#define LEAST_DRAWN_SAMPLES 10
#define MAX_GROUP_COLUMNS 6

/* A row of each group that has samples. There are none if they would not fit side by side. */
struct group_columns {
	const struct summary_row *rows[MAX_GROUP_COLUMNS];
	size_t count;
};

static bool has_value(const struct summary_row *row)
{
	return row->samples || !isnan(row->max_left_out);
}

static struct group_columns find_groups(const struct summary *summary)
{
	struct group_columns groups = { 0 };

	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];
		size_t column = 0;

		while (column < groups.count && compare_groups(groups.rows[column], row))
			column++;
		if (column < groups.count || !has_value(row))
			continue;
		if (column == MAX_GROUP_COLUMNS)
			return (struct group_columns){ 0 };
		groups.rows[groups.count++] = row;
	}
	return groups;
}

/* One cell for those of the @count @peers that are in @group, or for all if that is NULL. */
static void put_worst(struct report *report, struct summary_row *const *peers, size_t count,
		      const struct summary_row *group)
{
	int decimals = peers[0]->in_cycles ? 0 : TIME_DECIMALS;
	double kept = NAN, left_out = NAN;

	for (size_t i = 0; i < count; i++) {
		if (group && compare_groups(group, peers[i]))
			continue;
		kept = fmax(kept, peers[i]->statistics[STATISTIC_MAX]);
		left_out = fmax(left_out, peers[i]->max_left_out);
	}
	if (isnan(kept))
		fputs("<td>&ndash;", report->out);
	else
		fprintf(report->out, "<td>%.*f", decimals, kept);
	if (!isnan(left_out) && !(left_out <= kept))
		fprintf(report->out, " <span class=\"left-out\">(%.*f left out)</span>", decimals,
			left_out);
}

static bool any_row(struct summary_row *const *rows, size_t count,
		    bool (*holds)(const struct summary_row *))
{
	while (count--)
		if (holds(rows[count]))
			return true;
	return false;
}

void report_worst_overheads(struct report *report)
{
	const struct summary *summary = &report->summary;
	struct group_columns groups = find_groups(summary);

	if (!any_row(summary->rows, summary->row_count, has_value))
		return;
	report_section(report, "The worst overheads", "");
	fputs("<table>\n<tr><th>overhead<th>unit", report->out);
	for (size_t i = 0; i < groups.count; i++) {
		struct row_title label = row_group_label(summary, groups.rows[i]);

		fputs("<th>", report->out);
		report_text(report, *label.text ? label.text : "max");
	}
	fputs(groups.count ? "\n" : "<th>max of all groups\n", report->out);
	for (size_t i = 0, count; i < summary->row_count; i += count) {
		struct summary_row *const *peers = summary->rows + i;

		count = summary_peers(summary, i);
		if (!any_row(peers, count, has_value))
			continue;
		fputs("<tr><td>", report->out);
		report_text(report, peers[0]->overhead);
		fprintf(report->out, "<td>%s", row_unit(peers[0]));
		for (size_t column = 0; column < MAX(groups.count, 1); column++)
			put_worst(report, peers, count, groups.rows[column]);
		fputc('\n', report->out);
	}
	fputs("</table></section>\n", report->out);
}

static void put_statistics(struct report *report)
{
	const struct summary *summary = &report->summary;
	const struct summary_options *options = &summary->options;

	fprintf(report->out, "<h2>Overheads</h2>\n<p>%s, and interrupted samples are %s.",
		options->samples.all_tasks ?
			"All tasks count" :
			"Where the kind of task matters, only real-time tasks count",
		options->samples.keep_interrupted ? "kept" : "left out");
	if (options->equalize)
		fprintf(report->out,
			" Each group gives the same number, drawn with seed %" PRIu64 ".",
			options->seed);
	fputs(" Percentiles are exact.</p>\n", report->out);
	report_check(report, write_statistics(report->out, TABLE_HTML, summary, ALL_STATISTICS));
	fputs("<dl>\n", report->out);
	for (int verdict = VERDICT_KEPT + 1; verdict < VERDICTS; verdict++)
		if (summary_has_verdict(summary, verdict))
			fprintf(report->out, "<dt>%s<dd>left out because %s\n",
				verdict_name(verdict), verdict_meaning(verdict));
	fputs("<dt>max_left_out<dd>the largest value left out as interrupted or implausible\n</dl>\n",
	      report->out);
}

static void put_figure(struct report *report, const struct plotted_rows *chosen,
		       void (*plot)(struct figure *, const struct plotted_rows *))
{
	struct figure figure;

	if (!report_figure(report, &figure))
		return;
	plot(&figure, chosen);
	report->err = figure_end(&figure, report->out, 0);
}

static bool has_spread(const struct summary_row *row)
{
	return row->samples >= LEAST_DRAWN_SAMPLES &&
	       row->statistics[STATISTIC_MIN] < row->statistics[STATISTIC_MAX];
}

static void put_distributions(struct report *report)
{
	struct summary *summary = &report->summary;
	struct plotted_rows chosen;
	size_t drawn = 0;

	report_check(report, distributions_build(summary));
	for (size_t i = 0, peers; i < summary->row_count && !report->err; i += peers) {
		bool fits;

		peers = summary_peers(summary, i);
		if (!any_row(summary->rows + i, peers, has_spread))
			continue;
		fits = plotted_rows_choose(&chosen, summary, i, peers);
		if (!drawn++)
			fputs("<h2>Distributions</h2>\n", report->out);
		report_section(report, "", summary->rows[i]->overhead);
		if (fits && drawn <= MAX_DRAWN_OVERHEADS) {
			put_figure(report, &chosen, plot_ccdfs);
			put_figure(report, &chosen, plot_histograms);
		} else {
			fputs("<p>There are too many rows to draw.</p>\n", report->out);
		}
		fputs("</section>\n", report->out);
	}
}

static bool has_outliers(const struct summary_row *row)
{
	return row->worst.count;
}

static void put_outliers(struct report *report)
{
	const struct summary *summary = &report->summary;

	if (!any_row(summary->rows, summary->row_count, has_outliers))
		return;
	fputs("<h2>Worst samples</h2>\n", report->out);
	if (summary->options.equalize)
		fputs("<p>These are from all samples, drawn or not.</p>\n", report->out);
	report_check(report, write_outliers(report->out, TABLE_HTML, summary, false));
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];

		if (!row->worst.count || !row->worst.outliers->around)
			continue;
		report_section(report, "Around the worst ", row_title(summary, row).text);
		report_check(report,
			     write_surroundings(report->out, TABLE_HTML, row->worst.outliers));
		fputs("</section>\n", report->out);
	}
}

void report_overheads(struct report *report)
{
	if (!report->summary.row_count)
		return;
	put_statistics(report);
	put_distributions(report);
	put_outliers(report);
}
