// SPDX-License-Identifier: GPL-2.0-only
/* The report's frame: its style, the order of its sections, and the markup that they share. */
#include <stdlib.h>

#include "base/message.h"
#include "render/plot/gantt.h"
#include "render/report/report.h"
#include "render/report/sections.h"
#include "render/stats/summary_table.h"
#include "render/table_style.h"

#define MAX_DRAWN_SCHEDULES 4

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
	"th:first-child, td:first-child { text-align: left; white-space: nowrap }\n"
	"dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .1em 1.2em }\n"
	"dt { color: #555 } dd { margin: 0 }\n"
	"svg { max-width: 100%; height: auto }\n"
	".good, .doubt { border-left: 4px solid #009e73; padding-left: .6em; margin: .4em 0 }\n"
	".doubt { border-color: #d55e00; font-weight: 600 }\n"
	".doubt span { font-weight: 400 } .left-out { color: #a84a00 } a { color: inherit }\n"
	".runs { display: grid; grid-template-columns: repeat(auto-fit, minmax(20em, 1fr)); gap: 0 2em }\n"
	".runs section { min-width: 0 }\n"
	"pre { font-size: .87em; white-space: pre-wrap; margin: .4em 0 }\n"
	"@media screen { svg { zoom: 1.4 } table { display: block; overflow-x: auto } }\n"
	"@page { margin: 15mm }\n"
	"@media print { body { font-size: 9pt; margin: 0; padding: 0; max-width: none }\n"
	"  table { font-size: 6.5pt } th, td { padding: .15em .35em } svg { zoom: .68 }\n"
	"  section[id] svg { zoom: 1 } }\n"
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

void report_section(struct report *report, const char *lead, const char *name)
{
	fprintf(report->out, "<section><h3>%s", lead);
	report_text(report, name);
	fputs("</h3>\n", report->out);
}

void report_finding(struct report *report, bool good)
{
	fprintf(report->out, "<p class=\"%s\">", good ? "good" : "doubt");
}

bool report_figure(struct report *report, struct figure *figure)
{
	*figure = (struct figure){ .format = FIGURE_INLINE_SVG };
	report->err = report->err ?: figure_begin(figure);
	return !report->err;
}

static void put_title(struct report *report, const char *element)
{
	fprintf(report->out, "<%s>preen report: ", element);
	report_text(report, report->runs->items->name);
	if (report->runs->count > 1)
		fprintf(report->out, " and %zu more", report->runs->count - 1);
	fprintf(report->out, "</%s>\n", element);
}

static void put_schedule(struct report *report, const struct run *run)
{
	struct figure figure;

	if (!report_figure(report, &figure))
		return;
	report_section(report, "", run->name);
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

static void put_opening(struct report *report)
{
	fputs("<h2>In short</h2>\n<div class=\"runs\">\n", report->out);
	for (size_t i = 0; i < report->runs->count; i++) {
		report_section(report, "", report->runs->items[i].name);
		report_wholeness(report, &report->schedules[i]);
		report_late_tasks(report, &report->schedules[i]);
		fputs("</section>\n", report->out);
	}
	fputs("</div>\n", report->out);
	report_worst_overheads(report);
}

static void put_page(struct report *report)
{
	fputs(head, report->out);
	put_title(report, "title");
	put_title(report, "h1");
	put_opening(report);
	report_tasks(report);
	report_overheads(report);
	put_schedules(report);
	report_setup(report);
	fputs("</html>\n", report->out);
}

int report_write(FILE *out, const struct runs *runs, const struct summary_options *options)
{
	struct report report = { .out = out, .runs = runs };

	report.err = summary_build(&report.summary, runs, options);
	if (!report.err)
		report_read_tasks(&report);
	if (!report.err) {
		put_page(&report);
		explain_summary(&report.summary);
	}
	report_free_tasks(&report);
	summary_free(&report.summary);
	return report.err;
}
