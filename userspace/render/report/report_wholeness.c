// SPDX-License-Identifier: GPL-2.0-only
/* What the report says of how far a run's data can be trusted. */
#include <inttypes.h>
#include <stdarg.h>

#include "capture/loss.h"
#include "render/report/sections.h"

/* Above this share of the records, rejections point to a fault of the clock or the trace points. */
#define USUAL_REJECTIONS 0.01

struct totals {
	struct loss loss;
	uint64_t records, rejected, unseen;
	bool has_streams, incomplete, no_rate, missing_jobs;
	bool uncounted, uncounted_schedule; /* nothing tells what these lost */
};

static __attribute__((format(printf, 3, 4))) void put_finding(struct report *report, bool good,
							      const char *format, ...)
{
	va_list arguments;

	report_finding(report, good);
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
	else if (totals->has_streams && !totals->uncounted && !totals->uncounted_schedule &&
		 !totals->missing_jobs)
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
	if (totals->uncounted_schedule && !loss->possible)
		put_finding(report, false,
			    "The recording does not tell whether the schedule lost records.");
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

static void put_schedule_findings(struct report *report, const struct schedule *schedule)
{
	if (schedule->missing_jobs)
		put_finding(
			report, false, "%s: %" PRIu64 ".",
			schedule->stock ?
				"Periods that had no job, since their thread was still busy or had no budget" :
				"Jobs with no release in the trace, which may have missed too",
			schedule->missing_jobs);
	if (schedule->stuck_jobs)
		put_finding(
			report, false,
			"Jobs that never completed, which count as missed and have no response time: %" PRIu64
			".",
			schedule->stuck_jobs);
	if (schedule->sleeping_jobs)
		put_finding(
			report, false,
			"Jobs that fell asleep and never woke, in a deadlock or as their thread's last: %" PRIu64
			".",
			schedule->sleeping_jobs);
	if (schedule->invalid_records)
		put_finding(report, false,
			    "Records of the schedule with no known type or time: %" PRIu64 ".",
			    schedule->invalid_records);
}

/* It follows the scan for samples, which has counted what the rules did. */
static void count_stream(struct totals *totals, const struct stream *stream)
{
	const struct stream_info *info = stream->info;

	loss_add(&totals->loss, &stream->input->manifest, info);
	if (info->kind == STREAM_SCHED) {
		totals->uncounted_schedule |= info->dropped < 0;
		return;
	}
	totals->uncounted |= !info->counted;
	totals->no_rate |= stream->input->manifest.clock.hz == 0;
	totals->records += info->counted ? info->counters.records : 0;
	totals->rejected += stream_rejected(info) - info->counters.implausible +
			    stream_latencies_left_out(info);
}

void report_wholeness(struct report *report, const struct reported_run *reported)
{
	const struct run *run = reported->set.run;
	struct totals totals = { .has_streams = run->streams.count,
				 .missing_jobs = reported->set.schedule.missing_jobs &&
						 !reported->set.schedule.stock };

	array_for_each(input, &run->inputs) {
		totals.incomplete |= !(*input)->manifest.complete || (*input)->size_differs;
		totals.uncounted |= !(*input)->manifest.stream_count;
	}
	array_for_each(stream, &run->streams)
		count_stream(&totals, stream);
	totals.unseen = manifest_unseen_events(&run->inputs.items[0]->manifest);
	put_findings(report, &totals);
	put_schedule_findings(report, &reported->set.schedule);
}
