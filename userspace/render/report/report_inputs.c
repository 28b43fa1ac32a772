// SPDX-License-Identifier: GPL-2.0-only
/* What the report says of its inputs: how they were made, and how far they can be trusted. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/common.h"
#include "base/units.h"
#include "capture/loss.h"
#include "render/report/report.h"
#include "render/stream_table.h"

/* Above this share of the records, rejections point to a fault of the clock or the trace points. */
#define USUAL_REJECTIONS 0.01

struct totals {
	struct loss loss;
	uint64_t records, rejected, unseen;
	bool incomplete, uncounted, no_rate;
};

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

static void put_setup(struct report *report, const struct run *run)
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

	put_heading(report, run);
	fprintf(report->out, "<dl>\n<dt>input<dd>%s%s\n", run->inputs.items[0]->format->description,
		run->inputs.count > 1 ? ", and others" : "");
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		put_fact(report, facts[i][1], json_object_get(manifest->about, facts[i][0]));
	if (manifest->clock.hz > 0)
		fprintf(report->out, "<dt>clock<dd>%.9g MHz\n", manifest->clock.hz / 1e6);
	fputs("</dl></section>\n", report->out);
}

static __attribute__((format(printf, 3, 4))) void put_finding(struct report *report, bool good,
							      const char *format, ...)
{
	va_list arguments;

	fprintf(report->out, "<p class=\"%s\">", good ? "good" : "doubt");
	va_start(arguments, format);
	vfprintf(report->out, format, arguments);
	va_end(arguments);
	fputs("</p>\n", report->out);
}

static void put_findings(struct report *report, const struct totals *totals)
{
	double rejected = totals->records ? (double)totals->rejected / (double)totals->records : 0;
	const struct loss *loss = &totals->loss;

	if (totals->incomplete)
		put_finding(report, false, "The capture is incomplete: its end may be missing.");
	if (loss->records)
		put_finding(report, false,
			    "%s%" PRIu64 " %s lost, so the worst case may be missing.",
			    loss->possible ? "At least " : "", loss->records,
			    loss->records == 1 ? "record was" : "records were");
	else if (loss->possible)
		put_finding(report, false,
			    "Records may have been lost, so the worst case may be missing.");
	else if (totals->records && !totals->uncounted)
		put_finding(report, true, "No record is known to be lost.");
	if (loss->advice)
		put_finding(report, false, "For the next recording: %s.", loss->advice);
	if (loss->unstamped)
		put_finding(
			report, true,
			"%" PRIu64
			" SYSCALL_IN_STARTs were never stamped by their programs, and give no samples.",
			loss->unstamped);
	if (totals->unseen)
		put_finding(
			report, false,
			"Context switches and nested probes that the kernel hid from eBPF, and that gave no sample: %" PRIu64
			".",
			totals->unseen);
	if (totals->uncounted)
		put_finding(report, false,
			    "Some of the input does not tell what was lost or rejected.");
	if (totals->records)
		put_finding(report, rejected <= USUAL_REJECTIONS,
			    "The sanitizer rejected %" PRIu64 " of %" PRIu64
			    " overhead records (%.2g%%).",
			    totals->rejected, totals->records, 100 * rejected);
	if (totals->no_rate)
		put_finding(
			report, false,
			"The clock's rate is unknown: times are in cycles, and implausible latencies remain.");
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

/* It follows the scan for samples, which has counted what the rules did. */
static void count_stream(struct totals *totals, const struct stream *stream)
{
	const struct stream_info *info = stream->info;

	loss_add(&totals->loss, &stream->input->manifest, info);
	if (info->kind == STREAM_SCHED) {
		totals->uncounted |= info->dropped < 0;
		return;
	}
	totals->uncounted |= !info->counted;
	totals->no_rate |= stream->input->manifest.clock.hz == 0;
	totals->records += info->counted ? info->counters.records : 0;
	totals->rejected += stream_rejected(info) - info->counters.implausible +
			    stream_latencies_left_out(info);
}

static void put_trust(struct report *report, const struct run *run)
{
	ARRAY_OF(struct stream_info) streams = { 0 };
	struct totals totals = { 0 };

	array_for_each(input, &run->inputs) {
		totals.incomplete |= !(*input)->manifest.complete || (*input)->size_differs;
		totals.uncounted |= !(*input)->manifest.stream_count;
	}
	array_for_each(stream, &run->streams) {
		count_stream(&totals, stream);
		report_check(report, array_add(&streams, *stream->info));
	}
	totals.unseen = manifest_unseen_events(&run->inputs.items[0]->manifest);
	put_heading(report, run);
	put_findings(report, &totals);
	put_cost(report, run->inputs.items[0]->manifest.about);
	if (streams.count)
		report_check(report, stream_table_print(report->out, TABLE_HTML, streams.items,
							streams.count));
	fputs("</section>\n", report->out);
	free(streams.items);
}

void report_inputs(struct report *report)
{
	fputs("<h2>Setup</h2>\n", report->out);
	array_for_each(run, report->runs)
		put_setup(report, run);
	fputs("<h2>Can the data be trusted?</h2>\n", report->out);
	array_for_each(run, report->runs)
		put_trust(report, run);
}
