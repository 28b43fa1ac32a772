// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analyze/samples/messages.h"
#include "base/time_sort.h"
#include "base/common.h"

static int add_ipi(void *context, const struct span *span, const struct span_kind *kind)
{
	struct messages *messages = context;

	return array_add(&messages->all,
			 (struct message){ .sent = span->time,
					   .received = span->time + span_whole_ns(span, kind),
					   .ipi = kind->sample.name,
					   .tag = kind->sample.order,
					   .sender = NO_SENDER,
					   .receiver = (int32_t)span->cpu,
					   .sender_pid = span->pid });
}

static int64_t time_of(struct alog_point point)
{
	return point.line ? point.time_ns : NO_TIME;
}

static int add_logged(void *context, const struct alog_message *message)
{
	struct messages *messages = context;

	return array_add(&messages->all,
			 (struct message){ .sent = time_of(message->sent),
					   .received = time_of(message->received),
					   .tag = message->tag,
					   .size = message->size,
					   .sender = (int32_t)message->sender,
					   .receiver = (int32_t)message->receiver });
}

int messages_read(struct messages *messages, struct spans *spans)
{
	const struct alog_visitor visitor = { .message = add_logged };
	int err = spans_scan_ipis(spans, add_ipi, messages);

	for (size_t i = 0; i < spans->sources.count && !err; i++) {
		const struct input *input = spans->sources.sources[i].input;

		if (input->kind == INPUT_ALOG)
			err = alog_scan(&input->alog, &visitor, messages);
	}
	return err ? err :
		     time_sort(messages->all.items, messages->all.count, sizeof(struct message));
}

void messages_free(struct messages *messages)
{
	free(messages->all.items);
}

static bool ran_sender(const struct schedule *schedule, const struct slice *slice,
		       const struct message *message)
{
	return slice && (uint16_t)schedule->threads.items[slice->utid].pid == message->sender_pid &&
	       message->sent <= slice_end(schedule, slice);
}

void messages_find_senders(struct messages *messages, const struct schedule *schedule)
{
	const struct slice *latest[FT_MAX_CPUS] = { 0 };
	size_t next = 0;
	int cpus = 0;

	array_for_each(message, &messages->all) {
		int candidates = 0;

		if (!message->ipi)
			continue;
		for (; next < schedule->slices.count; next++) {
			const struct slice *slice = &schedule->slices.items[next];

			if (slice->start > message->sent)
				break;
			latest[slice->cpu] = slice;
			cpus = MAX(cpus, slice->cpu + 1);
		}
		for (int cpu = 0; cpu < cpus; cpu++)
			if (ran_sender(schedule, latest[cpu], message))
				message->sender = candidates++ ? NO_SENDER : cpu;
	}
}
