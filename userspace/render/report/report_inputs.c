// SPDX-License-Identifier: GPL-2.0-only
/* What the report says of its inputs: how they were made, and what each stream holds. */
#include <stdlib.h>

#include "base/array.h"
#include "base/common.h"
#include "base/units.h"
#include "render/report/sections.h"
#include "render/stream_table.h"

static void put_heading(struct report *report, const struct run *run)
{
	fputs("<section><h3>", report->out);
	report_text(report, run->name);
	if (run->inputs.count > 1)
		fprintf(report->out, " (%zu files)", run->inputs.count);
	fputs("</h3>\n", report->out);
}

static void put_json(struct report *report, const json_t *value)
{
	if (json_is_string(value))
		report_text(report, json_string_value(value));
	else if (json_is_number(value))
		fprintf(report->out, "%g", json_number_value(value));
}

static void put_fact(struct report *report, const char *term, const json_t *value)
{
	const json_t *item;
	size_t index;

	if (!value || json_is_null(value) || (json_is_array(value) && !json_array_size(value)))
		return;
	fprintf(report->out, "<dt>%s<dd>", term);
	put_json(report, value);
	json_array_foreach(value, index, item) {
		fputs(index ? " " : "", report->out);
		put_json(report, item);
	}
	fputc('\n', report->out);
}

static void put_facts(struct report *report, const struct run *run)
{
	static const char *const facts[][2] = {
		{ "command", "command" },
		{ "started", "started" },
		{ "duration_s", "seconds" },
		{ "stop_reason", "stopped by" },
		{ "host", "host" },
		{ "cpu_model", "processor" },
		{ "kernel", "kernel" },
		{ "kernel_version", "kernel build" },
		{ "plugin", "scheduler plugin" },
		{ "release_master", "release master" },
		{ "source", "source" },
		{ "housekeeping", "recorder's CPUs" },
	};
	const struct manifest *manifest = &run->inputs.items[0]->manifest;

	fprintf(report->out, "<dl>\n<dt>input<dd>%s%s\n", run->inputs.items[0]->format->description,
		run->inputs.count > 1 ? ", and others" : "");
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		put_fact(report, facts[i][1], json_object_get(manifest->about, facts[i][0]));
	if (manifest->clock.hz > 0)
		fprintf(report->out, "<dt>clock<dd>%.9g MHz\n", manifest->clock.hz / 1e6);
	fputs("</dl>\n", report->out);
}

static void put_cost(struct report *report, const json_t *about)
{
	const json_t *cost = json_object_get(about, "recorder");
	double seconds = json_number_value(json_object_get(about, "duration_s"));
	double cpu = json_number_value(json_object_get(cost, "user_s")) +
		     json_number_value(json_object_get(cost, "system_s"));

	if (cost && seconds > 0)
		fprintf(report->out,
			"<p>The recorder took %s of CPU time (%.1f%% of one CPU), %.0f context switches and %s.</p>\n",
			format_duration(cpu * 1e9).text, 100 * cpu / seconds,
			json_number_value(json_object_get(cost, "context_switches")),
			format_size(json_integer_value(json_object_get(cost, "max_rss_bytes")))
				.text);
}

static void put_streams(struct report *report, const struct run *run)
{
	ARRAY_OF(struct stream_info) streams = { 0 };

	array_for_each(stream, &run->streams)
		report_check(report, array_add(&streams, *stream->info));
	if (streams.count)
		report_check(report, stream_table_print(report->out, TABLE_HTML, streams.items,
							streams.count));
	free(streams.items);
}

void report_setup(struct report *report)
{
	fputs("<h2>Setup</h2>\n", report->out);
	array_for_each(run, report->runs) {
		put_heading(report, run);
		put_facts(report, run);
		put_cost(report, run->inputs.items[0]->manifest.about);
		put_streams(report, run);
		fputs("</section>\n", report->out);
	}
}
