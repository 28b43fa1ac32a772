// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "render/plot/distribution.h"
#include "render/plot/gantt.h"
#include "base/message.h"
#include "render/report/report.h"
#include "render/stats/summary_table.h"
#include "render/table_style.h"

#define MAX_DRAWN_SCHEDULES 4
#define MAX_DRAWN_OVERHEADS 64

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n" REPORT_SIGNATURE
	" " PREEN_VERSION "\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<style>\n"
	"body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff;\n"
	"  max-width: 70em; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }\n"
	"h2 { border-bottom: 1px solid #bbb; margin-top: 1.8em }\n"
	"h2, h3 { break-after: avoid }\n"
	"h3 { font-size: 1em; margin: 1.3em 0 .3em }\n"
	"section, tr, svg { break-inside: avoid }\n"
	"table { border-collapse: collapse; font-size: .87em; font-variant-numeric: tabular-nums }\n"
	"th, td { padding: .15em .55em; text-align: right; border-bottom: 1px solid #e4e4e4 }\n"
	"th { border-color: #555 }\n"
	"th:first-child, td:first-child { text-align: left }\n"
	"dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .1em 1.2em }\n"
	"dt { color: #555 } dd { margin: 0 }\n"
	"svg { max-width: 100%; height: auto }\n"
	".good, .doubt { border-left: 4px solid #009e73; padding-left: .6em; margin: .4em 0 }\n"
	".doubt { border-color: #d55e00; font-weight: 600 }\n"
	"@media screen { svg { zoom: 1.4 } }\n"
	"@page { margin: 15mm }\n"
	"@media print { body { font-size: 9pt; margin: 0; padding: 0; max-width: none }\n"
	"  table { font-size: 6.5pt } th, td { padding: .15em .35em } svg { zoom: .68 } }\n"
	"</style>\n";

void report_text(struct report *report, const char *bytes)
{
	char *text = table_quote(TABLE_HTML, bytes, strlen(bytes));

	if (text)
		fputs(text, report->out);
	else
		report_check(report, fail_errno(ENOMEM, "the report"));
	free(text);
}

/* Opens a section whose heading is @lead, which is markup, and then @name, which is any bytes. */
static void begin_section(struct report *report, const char *lead, const char *name)
{
	fprintf(report->out, "<section><h3>%s", lead);
	report_text(report, name);
	fputs("</h3>\n", report->out);
}

static void put_title(struct report *report, const char *element)
{
	fprintf(report->out, "<%s>preen report: ", element);
	report_text(report, report->runs->items->name);
	if (report->runs->count > 1)
		fprintf(report->out, " and %zu more", report->runs->count - 1);
	fprintf(report->out, "</%s>\n", element);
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
	struct figure figure = { .format = FIGURE_INLINE_SVG };

	report->err = report->err ?: figure_begin(&figure);
	if (report->err)
		return;
	plot(&figure, chosen);
	report->err = figure_end(&figure, report->out, 0);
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
		fits = plotted_rows_choose(&chosen, summary, i, peers);
		if (!chosen.count)
			continue;
		if (!drawn++)
			fputs("<h2>Distributions</h2>\n", report->out);
		begin_section(report, "", summary->rows[i]->overhead);
		if (fits && drawn <= MAX_DRAWN_OVERHEADS) {
			put_figure(report, &chosen, plot_ccdfs);
			put_figure(report, &chosen, plot_histograms);
		} else {
			fputs("<p>There are too many rows to draw.</p>\n", report->out);
		}
		fputs("</section>\n", report->out);
	}
}

static void put_outliers(struct report *report)
{
	const struct summary *summary = &report->summary;

	fputs("<h2>Worst samples</h2>\n", report->out);
	if (summary->options.equalize)
		fputs("<p>These are from all samples, drawn or not.</p>\n", report->out);
	report_check(report, write_outliers(report->out, TABLE_HTML, summary, false));
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];

		if (!row->worst.count || !row->worst.outliers->around)
			continue;
		begin_section(report, "Around the worst ", row_title(summary, row).text);
		report_check(report,
			     write_surroundings(report->out, TABLE_HTML, row->worst.outliers));
		fputs("</section>\n", report->out);
	}
}

static void put_schedule(struct report *report, const struct run *run)
{
	struct figure figure = { .format = FIGURE_INLINE_SVG };

	report->err = report->err ?: figure_begin(&figure);
	if (report->err)
		return;
	begin_section(report, "", run->name);
	report->err = figure_end(&figure, report->out,
				 plot_schedules(&figure, run, 1, &(struct window_request){ 0 }));
	fputs("</section>\n", report->out);
}

static void put_schedules(struct report *report)
{
	size_t found = 0;

	array_for_each(run, report->runs) {
		if (!has_schedule_to_draw(run))
			continue;
		if (!found++)
			fputs("<h2>Schedule</h2>\n", report->out);
		if (found <= MAX_DRAWN_SCHEDULES)
			put_schedule(report, run);
	}
	if (found > MAX_DRAWN_SCHEDULES)
		fprintf(report->out, "<p>%zu more are not drawn.</p>\n",
			found - MAX_DRAWN_SCHEDULES);
}

static void put_page(struct report *report)
{
	fputs(head, report->out);
	put_title(report, "title");
	put_title(report, "h1");
	report_inputs(report);
	if (report->summary.sources.count) {
		put_statistics(report);
		put_distributions(report);
		put_outliers(report);
	}
	put_schedules(report);
	fputs("</html>\n", report->out);
}

int report_write(FILE *out, const struct runs *runs, const struct summary_options *options)
{
	struct report report = { .out = out, .runs = runs };

	report.err = summary_build(&report.summary, runs, options);
	if (!report.err) {
		put_page(&report);
		explain_summary(&report.summary);
	}
	summary_free(&report.summary);
	return report.err;
}
