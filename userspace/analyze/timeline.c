// SPDX-License-Identifier: GPL-2.0-only
/*
 * An IPI's records hold the pid that sent it, but not its CPU. So IPIs are sorted by time, and each
 * waits until the schedule has come to the moment when it was sent, and can tell where that ran.
 */
#include "analyze/timeline.h"
#include "analyze/schedule/merge.h"
#include "base/message.h"
#include "base/time_queue.h"

#define HELD_IPIS ((size_t)1 << 16)

struct scan {
	struct schedule *schedule;
	const struct timeline_visitor *visitor;
	void *context;
	struct time_queue ipis;
	const struct message *next_ipi; /* NULL if none is left */
};

int timeline_open(struct timeline *timeline, const struct runs *runs,
		  const struct sample_options *options)
{
	*timeline = (struct timeline){ 0 };
	return spans_open(&timeline->spans, runs, options);
}

void timeline_close(struct timeline *timeline)
{
	spans_close(&timeline->spans);
	schedule_free(&timeline->schedule);
}

static int take_span(void *context, const struct span *span, const struct span_kind *kind)
{
	struct scan *scan = context;
	int err = scan->visitor->span ? scan->visitor->span(scan->context, span, kind) : 0;

	if (err || !kind->sample.is_ipi || !scan->visitor->message)
		return err;
	return time_queue_add(&scan->ipis,
			      &(struct message){ .sent = span->time,
						 .received = span->time + span_whole_ns(span, kind),
						 .ipi = kind->sample.name,
						 .tag = kind->sample.order,
						 .sender = NO_SENDER,
						 .receiver = (int32_t)span->cpu,
						 .sender_pid = span->pid });
}

/* Old kernels wrote all events to one stream, and a bare file may hold anything. */
static bool may_hold_ipis(const struct sample_source *source)
{
	return source->stream && (source->stream->kind == STREAM_MSG || source->stream->cpu < 0 ||
				  !source->input->is_directory);
}

static int scan_source(struct spans *spans, size_t index, struct scan *scan)
{
	const struct sample_source *source = &spans->sources.items[index];
	const struct input *input = source->input;
	int err = 0;

	if (scan->visitor->span || may_hold_ipis(source))
		err = spans_scan_source(spans, index, take_span, scan);
	if (!err && scan->visitor->message && input->format->scan_messages)
		err = input->format->scan_messages(input, scan->visitor->message, scan->context);
	return err;
}

/* Passes on the IPIs that were sent before @time. Past the schedule's end, senders are unknown. */
static int send_ipis(struct scan *scan, int64_t time, bool schedule_goes_on)
{
	int err = 0;

	for (; !err && scan->next_ipi && scan->next_ipi->sent < time;
	     scan->next_ipi = time_queue_next(&scan->ipis)) {
		struct message ipi = *scan->next_ipi;

		if (schedule_goes_on || ipi.sent == scan->schedule->end)
			ipi.sender =
				MAX(schedule_find_cpu(scan->schedule, ipi.sender_pid, ipi.sent),
				    NO_SENDER);
		err = scan->visitor->message(scan->context, &ipi);
	}
	return err;
}

static int take_record(void *context, const struct st_record *record, uint32_t pid, int64_t time)
{
	struct scan *scan = context;

	return send_ipis(scan, time, true) ?: schedule_feed(scan->schedule, record, pid, time);
}

static int scan_schedule(struct scan *scan, const struct run *run)
{
	struct schedule_visitor visitor = scan->visitor->schedule;
	struct schedule *schedule = scan->schedule;
	int err;

	scan->next_ipi = time_queue_next(&scan->ipis);
	visitor.follows_cpus = scan->next_ipi;
	schedule_free(schedule);
	err = schedule_begin_run(schedule, run, &visitor, scan->context);
	if (!err && (visitor.follows_cpus || visitor.slice || visitor.job || visitor.wakeup))
		err = schedule_merge(run, take_record, scan, &schedule->invalid_records);
	if (!err)
		err = send_ipis(scan, INT64_MAX, false) ?: schedule_finish(schedule);
	return err == -ENOMEM ? fail_errno(ENOMEM, "%s", run->name) : err;
}

int timeline_scan(struct timeline *timeline, const struct run *run,
		  const struct timeline_visitor *visitor, void *context)
{
	const struct sample_sources *all = &timeline->spans.sources;
	struct scan scan = { &timeline->schedule, visitor, context,
			     .ipis = { .row_size = sizeof(struct message),
				       .held_rows = HELD_IPIS } };
	size_t *next = &timeline->next_source;
	int err = 0;

	for (; !err && *next < all->count && all->items[*next].input->run <= run; ++*next)
		if (all->items[*next].input->run == run)
			err = scan_source(&timeline->spans, *next, &scan);
	if (!err)
		err = time_queue_sort(&scan.ipis) ?: scan_schedule(&scan, run);
	return time_queue_close(&scan.ipis) ?: err;
}
