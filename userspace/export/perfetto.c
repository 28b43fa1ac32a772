// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "export/lanes.h"
#include "analyze/samples/messages.h"
#include "export/perfetto.h"
#include "export/perfetto_writer.h"
#include "base/message.h"
#include "base/progress.h"
#include "input/reader.h"

#define ANY_CPU UINT32_MAX

struct trace_export {
	struct perfetto_writer writer;
	struct schedule schedule;
	struct lanes lanes;
	uint64_t loss_track;
	int64_t end; /* of all that has been written */
};

/* The track of the lane that is free from @start; 0, reported, if memory is short. */
static uint64_t track_for(struct trace_export *trace, const char *name, uint32_t cpu, int64_t start,
			  int64_t end, bool is_counter)
{
	struct lane *lane = lanes_take(&trace->lanes, name, cpu, start, end);
	char title[256];

	if (!lane || lane->id)
		return lane ? lane->id : 0;
	if (cpu == ANY_CPU)
		snprintf(title, sizeof(title), "%s", name);
	else
		snprintf(title, sizeof(title), "CPU %u %s", cpu, name);
	lane->id = perfetto_add_track(&trace->writer, title, is_counter);
	return lane->id;
}

/* An instant or a counter, which needs only one lane. */
static int add_point(struct trace_export *trace, const char *track, uint32_t cpu,
		     struct perfetto_event event)
{
	event.track = track_for(trace, track, cpu, INT64_MAX, 0, event.type == PERFETTO_COUNTER);
	if (!event.track)
		return -ENOMEM;
	perfetto_add_event(&trace->writer, &event);
	trace->end = MAX(trace->end, event.time);
	return 0;
}

static struct perfetto_task task_of(const struct trace_export *trace, const struct slice *slice)
{
	const struct thread *threads = trace->schedule.threads.items;

	return slice ? (struct perfetto_task){ &threads[slice->utid], slice->priority } :
		       (struct perfetto_task){ &threads[0], 0 };
}

/* A slice closes only if the next switch on its CPU comes from it, so the idle task fills gaps. */
static void add_switches(struct trace_export *trace, const struct slice *from,
			 const struct slice *to)
{
	if (from && from->duration >= 0) {
		int64_t end = from->start + from->duration;
		bool directly = to && to->start == end;

		perfetto_add_switch(&trace->writer, from->cpu, end, task_of(trace, from),
				    from->end_state, task_of(trace, directly ? to : NULL));
		if (directly)
			return;
	}
	if (to)
		perfetto_add_switch(&trace->writer, to->cpu, to->start, task_of(trace, NULL),
				    ST_STATE_RUNNABLE, task_of(trace, to));
}

static void add_threads(struct trace_export *trace)
{
	const struct thread *threads = trace->schedule.threads.items;

	for (size_t utid = 1; utid < trace->schedule.threads.count; utid++) {
		uint32_t earlier = threads[utid].namesake;

		while (earlier && threads[earlier].pid != threads[utid].pid)
			earlier = threads[earlier].namesake;
		if (earlier)
			perfetto_end_thread(&trace->writer, &threads[earlier]);
		perfetto_add_thread(&trace->writer, &threads[utid]);
	}
}

static void add_schedule(struct trace_export *trace, const json_t *about)
{
	const struct schedule *schedule = &trace->schedule;
	const struct slice *latest[FT_MAX_CPUS] = { 0 };

	if (schedule->stock)
		perfetto_add_kernel(&trace->writer,
				    json_string_value(json_object_get(about, "kernel")),
				    json_string_value(json_object_get(about, "architecture")));
	add_threads(trace);
	array_for_each(slice, &schedule->slices) {
		add_switches(trace, latest[slice->cpu], slice);
		latest[slice->cpu] = slice;
	}
	for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		add_switches(trace, latest[cpu], NULL);
	array_for_each(wakeup, &schedule->wakeups)
		perfetto_add_wakeup(&trace->writer, wakeup->cpu, wakeup->time,
				    (struct perfetto_task){ &schedule->threads.items[wakeup->utid],
							    wakeup->priority });
	trace->end = schedule->end;
}

static uint64_t add_job_track(struct trace_export *trace, const struct thread *thread)
{
	char title[64];

	snprintf(title, sizeof(title), "Jobs of %s %u", thread->name[0] ? thread->name : "task",
		 thread->pid);
	return perfetto_add_track(&trace->writer, title, false);
}

static int add_jobs(struct trace_export *trace)
{
	const struct schedule *schedule = &trace->schedule;
	uint64_t *tracks = calloc(schedule->threads.count, sizeof(*tracks));

	if (!tracks)
		return fail(ENOMEM, "out of memory");
	array_for_each(job, &schedule->jobs) {
		struct perfetto_event mark = { .type = PERFETTO_INSTANT,
					       .time = job->release,
					       .name = "release",
					       .value_name = "job",
					       .value = job->number };

		if (!tracks[job->utid])
			tracks[job->utid] =
				add_job_track(trace, &schedule->threads.items[job->utid]);
		mark.track = tracks[job->utid];
		perfetto_add_event(&trace->writer, &mark);
		mark.time = job->deadline;
		mark.name = "deadline miss";
		if (job_completed(job) && job_missed(job))
			perfetto_add_event(&trace->writer, &mark);
	}
	free(tracks);
	return 0;
}

static int add_span(void *context, const struct span *span, const struct span_kind *kind)
{
	struct trace_export *trace = context;
	int64_t duration = span_whole_ns(span, kind), end = span->time + duration;
	struct perfetto_event event = { .type = PERFETTO_COUNTER,
					.time = span->time,
					.value = duration };

	if (kind->sample.is_value)
		return add_point(trace, kind->sample.name, span->cpu, event);
	event = (struct perfetto_event){
		.type = PERFETTO_BEGIN,
		.track = track_for(trace, kind->sample.name, span->cpu, span->time, end, false),
		.time = span->time,
		.name = kind->sample.name,
		.value_name = kind->source->stream ? "pid" : NULL,
		.value = span->pid,
	};
	if (!event.track)
		return -ENOMEM;
	perfetto_add_event(&trace->writer, &event);
	event = (struct perfetto_event){ .type = PERFETTO_END, .track = event.track, .time = end };
	perfetto_add_event(&trace->writer, &event);
	trace->end = MAX(trace->end, end);
	return 0;
}

static int add_spans(struct trace_export *trace, struct spans *spans)
{
	int err = spans_scan(spans, add_span, trace);

	if (!err)
		sample_sources_warn(&spans->sources);
	return err;
}

static int add_flow(struct trace_export *trace, const struct message *message, uint64_t flow)
{
	/* Between machines, a message can seem to arrive before it was sent. */
	bool flows = message->sent != NO_TIME && message->received >= message->sent;
	struct perfetto_event send = { .type = PERFETTO_INSTANT,
				       .time = message->sent,
				       .name = "send",
				       .starts_flow = flows ? flow : 0 };
	struct perfetto_event receive = { .type = PERFETTO_INSTANT,
					  .time = message->received,
					  .name = "receive",
					  .ends_flow = send.starts_flow };
	const char *track = message->ipi ? "IPIs" : "messages";
	int err = 0;

	if (message->sender == NO_SENDER)
		err = add_point(trace, "IPIs from an unknown CPU", ANY_CPU, send);
	else if (message->sent != NO_TIME)
		err = add_point(trace, track, message->sender, send);
	if (!err && message->received != NO_TIME)
		err = add_point(trace, track, message->receiver, receive);
	return err;
}

static int add_messages(struct trace_export *trace, struct spans *spans)
{
	struct messages messages = { 0 };
	int err = messages_read(&messages, spans);

	if (!err)
		messages_find_senders(&messages, &trace->schedule);
	for (size_t i = 0; i < messages.all.count && !err; i++)
		err = add_flow(trace, &messages.all.items[i], i + 1);
	messages_free(&messages);
	return err;
}

static void add_loss(struct trace_export *trace, const struct stream_info *stream, const char *when,
		     int64_t time, uint64_t records)
{
	char name[STREAM_NAME_SIZE + 64];

	snprintf(name, sizeof(name), "lost in %s%s", stream->name, when);
	perfetto_add_event(&trace->writer, &(struct perfetto_event){ .type = PERFETTO_INSTANT,
								     .track = trace->loss_track,
								     .time = time,
								     .name = name,
								     .value_name = "records",
								     .value = (int64_t)records });
}

struct gap_search {
	struct trace_export *trace;
	const struct stream_info *stream;
	struct timeline timeline;
	bool started;
	uint32_t next_seq;
};

/* Marks the first record behind each gap. */
static int mark_gaps(void *context, const void *block, size_t count)
{
	const struct ft_record *records = block;
	struct gap_search *search = context;

	for (size_t i = 0; i < count; i++) {
		int64_t time = timeline_next(&search->timeline, records, i, count);
		int32_t missing = (int32_t)(records[i].seq - search->next_seq);

		if (missing > 0 && search->started)
			add_loss(search->trace, search->stream, "", time, missing);
		search->started = true;
		search->next_seq = records[i].seq + 1;
	}
	return 0;
}

static int add_gaps(struct trace_export *trace, const struct input *input,
		    struct stream_info *stream)
{
	struct gap_search search = { .trace = trace, .stream = stream };

	progress_extend(stream->counters.records * sizeof(struct ft_record));
	timeline_start(&search.timeline, input, stream);
	return stream_scan(input, stream, VIEW_CLEAN,
			   &(struct stream_visitor){ .visit = mark_gaps }, &search);
}

static int add_losses(struct trace_export *trace, const struct input *input)
{
	for (size_t i = 0; i < input->manifest.stream_count; i++) {
		struct stream_info *stream = &input->manifest.streams[i];
		int err = stream->counters.holes ? add_gaps(trace, input, stream) : 0;

		if (err)
			return err;
		if (stream_loss(stream) > stream->counters.lost)
			add_loss(trace, stream, ", at an unknown time", trace->end,
				 stream_loss(stream) - stream->counters.lost);
	}
	return 0;
}

static int add_everything(struct trace_export *trace, struct spans *spans, struct input *inputs,
			  size_t count)
{
	int err = schedule_read(&trace->schedule, inputs, count,
				SCHEDULE_SLICES | SCHEDULE_JOBS | SCHEDULE_WAKEUPS);

	if (err)
		return err;
	trace->loss_track = perfetto_add_track(&trace->writer, PERFETTO_SIGNATURE, false);
	add_schedule(trace, inputs[0].manifest.about);
	err = add_jobs(trace);
	if (!err)
		err = add_spans(trace, spans);
	if (!err)
		err = add_messages(trace, spans);
	for (size_t i = 0; i < count && !err; i++)
		err = add_losses(trace, &inputs[i]);
	perfetto_flush(&trace->writer);
	return err;
}

static int check_times(const struct input *input)
{
	if (input->kind == INPUT_SAMPLES)
		return fail(EINVAL, "%s: a sample file has no times to put on a timeline",
			    input->path);
	if (input->kind == INPUT_ALOG && input->alog.first_ns < 0)
		note("%s: Perfetto has no times before 0, so the states there are cut short",
		     input->path);
	return 0;
}

int perfetto_export(FILE *out, struct input *inputs, size_t count,
		    const struct sample_options *options)
{
	struct trace_export *trace;
	struct spans spans;
	int err;

	for (size_t i = 0; i < count; i++)
		if (check_times(&inputs[i]))
			return -EINVAL;
	trace = calloc(1, sizeof(*trace));
	if (!trace)
		return fail(ENOMEM, "out of memory");
	trace->writer.stream = out;
	err = spans_open(&spans, inputs, count, options);
	if (!err)
		err = add_everything(trace, &spans, inputs, count);
	lanes_free(&trace->lanes);
	spans_close(&spans);
	schedule_free(&trace->schedule);
	free(trace);
	return err;
}
