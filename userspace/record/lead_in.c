// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "base/common.h"
#include "record/lead_in.h"

#define SHORT_PIDS 65536
#define IRQS 32

/* A record of type 0 is none, here and below. */
struct lead_in_stream {
	struct st_record previous;
	struct st_record running_name, running, loss;
	struct st_record irq_names[IRQS][ST_IRQ_NAME_PIECES];
	bool has_begun;
};

struct lead_in_task {
	struct st_record name; /* until the window has it */
	__u32 pid;
	bool is_timed;
};

int lead_in_init(struct lead_in *lead_in, size_t stream_count)
{
	*lead_in = (struct lead_in){ calloc(stream_count + 1, sizeof(*lead_in->streams)),
				     calloc(SHORT_PIDS, sizeof(*lead_in->tasks)), 0 };
	return lead_in->streams && lead_in->tasks ? 0 : -ENOMEM;
}

void lead_in_free(struct lead_in *lead_in)
{
	free(lead_in->streams);
	free(lead_in->tasks);
}

static void note_fact(struct lead_in_stream *stream, struct lead_in_task *task,
		      const struct st_record *fact)
{
	struct st_record *pieces = stream->irq_names[st_detail_number(st_detail(fact)) % IRQS];
	unsigned int piece = st_detail_kind(st_detail(fact));

	if (fact->type == ST_TIMER_FIRED ||
	    (fact->type == ST_THROTTLE && st_detail(fact) == ST_THROTTLE_YIELD)) {
		task->is_timed |= task->pid == st_pid(fact);
	} else if (fact->type == ST_LOSS_BEGIN) {
		stream->loss = *fact;
		stream->running.type = 0;
	} else if (fact->type == ST_LOSS_END) {
		stream->loss.type = 0;
	} else if (fact->type == ST_IRQ_NAME) {
		for (unsigned int later = piece; later < ST_IRQ_NAME_PIECES; later++)
			pieces[later] = later == piece ? *fact : (struct st_record){ 0 };
	}
}

static void note_task(struct lead_in_stream *stream, struct lead_in_task *task,
		      const struct st_record *record)
{
	if (task->pid != st_pid(record))
		*task = (struct lead_in_task){ .pid = st_pid(record) };
	if (st_names(&stream->previous, record))
		task->name = stream->previous;
	task->is_timed &=
		st_policy_is_real_time(st_policy(record)) && !st_state_is_dead(st_state(record));
	if (record->type == ST_SWITCH_TO) {
		stream->running = *record;
		stream->running_name = task->name;
	} else if (record->type == ST_SWITCH_AWAY) {
		stream->running.type = 0;
	}
}

/* Returns whether it is a stock kernel's, and has a time. */
static bool note(struct lead_in *lead_in, struct lead_in_stream *stream,
		 const struct st_record *record)
{
	if (st_is_fact(record))
		note_fact(stream, &lead_in->tasks[record->pid], record);
	else if (st_is_stock(record))
		note_task(stream, &lead_in->tasks[record->pid], record);
	stream->previous = *record;
	return st_is_fact(record) || st_is_stock(record);
}

void lead_in_forget(struct lead_in *lead_in, size_t stream, const struct st_record *records,
		    size_t count)
{
	for (const struct st_record *record = records; record < records + count; record++)
		if (note(lead_in, &lead_in->streams[stream], record))
			lead_in->start = MAX(lead_in->start, record->time);
}

static int put(const struct lead_in_output *output, size_t stream, const struct st_record *records,
	       size_t count)
{
	return count ? output->take(output->context, stream, records, count * sizeof(*records)) : 0;
}

static int put_at_start(const struct lead_in *lead_in, size_t stream, struct st_record record,
			const struct lead_in_output *output)
{
	record.time = lead_in->start;
	return put(output, stream, &record, !!record.type);
}

int lead_in_preview(struct lead_in *lead_in, size_t stream, const struct st_record *records,
		    size_t count, const struct lead_in_output *output)
{
	int err = 0;

	for (const struct st_record *record = records; record < records + count && !err; record++) {
		struct lead_in_task *task = &lead_in->tasks[record->pid];
		struct st_record earlier = {
			.type = ST_TIMER_FIRED,
			.cpu = record->cpu,
			.pid = record->pid,
			.job = st_make_fact_job(task->pid, st_make_detail(ST_TIMER_SLEEP, 0)),
		};

		if (!task->is_timed || !st_is_stock(record) || task->pid != st_pid(record))
			continue;
		task->is_timed = false;
		err = put_at_start(lead_in, stream, earlier, output);
	}
	return err;
}

int lead_in_begin(struct lead_in *lead_in, size_t stream, const struct lead_in_output *output)
{
	struct lead_in_stream *state = &lead_in->streams[stream];
	int err = 0;

	if (state->has_begun)
		return 0;
	state->has_begun = true;
	for (size_t i = 0; i < IRQS; i++)
		for (size_t piece = 0; piece < ST_IRQ_NAME_PIECES && !err; piece++)
			err = put_at_start(lead_in, stream, state->irq_names[i][piece], output);
	if (!err && state->running.type)
		err = put(output, stream, &state->running_name, !!state->running_name.type) ?:
			      put_at_start(lead_in, stream, state->running, output);
	return err ?: put_at_start(lead_in, stream, state->loss, output);
}

int lead_in_pass_on(struct lead_in *lead_in, size_t stream, const struct st_record *records,
		    size_t count, const struct lead_in_output *output)
{
	struct lead_in_stream *state = &lead_in->streams[stream];
	const struct st_record *end = records + count, *unsent;
	int err = 0;

	if (!lead_in->start)
		return put(output, stream, records, count);
	for (; records < end && !state->has_begun; records++) {
		if (records->type != ST_NAME && records->time > lead_in->start) {
			err = lead_in_begin(lead_in, stream, output);
			if (!err && st_names(&state->previous, records))
				err = put(output, stream, &state->previous, 1);
			break;
		}
		note(lead_in, state, records);
	}
	for (unsent = records; records < end && !err; state->previous = *records++) {
		struct lead_in_task *task = &lead_in->tasks[records->pid];

		if (!task->name.type || !st_is_stock(records) || task->pid != st_pid(records))
			continue;
		if (!st_names(&state->previous, records)) {
			err = put(output, stream, unsent, records - unsent) ?:
				      put(output, stream, &task->name, 1);
			unsent = records;
		}
		task->name.type = 0;
	}
	return err ?: put(output, stream, unsent, records - unsent);
}
