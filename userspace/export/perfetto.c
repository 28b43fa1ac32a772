// SPDX-License-Identifier: GPL-2.0-only
/* Runs as one trace for Perfetto's viewer: the schedule, jobs, samples, messages and loss. */
#include <stdlib.h>

#include "analyze/timeline.h"
#include "base/message.h"
#include "base/progress.h"
#include "export/export.h"
#include "export/lanes.h"
#include "export/perfetto_jobs.h"
#include "input/ticks.h"

/* The name of the first track of every export. */
#define SIGNATURE "Lost records (preen)"
#define ANY_CPU UINT32_MAX
/* A later recording in a joined file has tracks of its own. Its number goes above the CPU's. */
#define RECORDING_UNIT (1U << 20)

/* What starts afresh with each run. */
struct run_tracks {
	const struct run *run;
	const char *label; /* sets its tracks apart from those of other runs; NULL if it is alone */
	struct lanes lanes;
	struct job_tracks jobs;
	bool has_kernel;
	bool has_arrived[FT_MAX_CPUS]; /* the switch to the CPU's next slice has been written */
	int64_t start, end; /* of the samples and messages */
};

struct trace_export {
	struct perfetto_writer writer;
	struct timeline timeline;
	uint64_t loss_track;
	uint64_t flows;
	struct run_tracks now;
};

static void add_event(struct trace_export *trace, const struct perfetto_event *event)
{
	perfetto_add_event(&trace->writer, event);
	trace->now.start = MIN(trace->now.start, event->time);
	trace->now.end = MAX(trace->now.end, event->time);
}

/* The track of the lane that is free from @start; 0, reported, if memory is short. */
static uint64_t track_for(struct trace_export *trace, const char *name, uint32_t cpu, int64_t start,
			  int64_t end, bool is_counter)
{
	struct lane *lane = lanes_take(&trace->now.lanes, name, cpu, start, end);
	char title[256];

	if (!lane || lane->id)
		return lane ? lane->id : 0;
	if (cpu == ANY_CPU)
		snprintf(title, sizeof(title), "%s", name);
	else if (cpu >= RECORDING_UNIT)
		snprintf(title, sizeof(title), "Recording %u: CPU %u %s", cpu / RECORDING_UNIT + 1,
			 cpu % RECORDING_UNIT, name);
	else
		snprintf(title, sizeof(title), "CPU %u %s", cpu, name);
	lane->id = perfetto_add_track(&trace->writer, trace->now.label, title, is_counter);
	return lane->id;
}

/* An instant or a counter, which needs only one lane. */
static int add_point(struct trace_export *trace, const char *track, uint32_t cpu,
		     struct perfetto_event event)
{
	event.track = track_for(trace, track, cpu, INT64_MAX, 0, event.type == PERFETTO_COUNTER);
	if (!event.track)
		return -ENOMEM;
	add_event(trace, &event);
	return 0;
}

static struct perfetto_task task_of(const struct trace_export *trace, const struct slice *slice)
{
	const struct thread *threads = trace->timeline.schedule.threads;

	return slice ? (struct perfetto_task){ &threads[slice->utid], slice->priority } :
		       (struct perfetto_task){ &threads[0], 0 };
}

/* Perfetto wants a CPU's switches in an unbroken chain, so the idle task fills the gaps. */
static int add_slice(void *context, const struct slice *slice, const struct slice *next)
{
	struct trace_export *trace = context;
	const json_t *about = trace->now.run->inputs.items[0]->manifest.about;
	int64_t end = slice->start + slice->duration;
	bool *has_arrived = &trace->now.has_arrived[slice->cpu];

	if (trace->timeline.schedule.stock && !trace->now.has_kernel)
		perfetto_add_kernel(&trace->writer,
				    json_string_value(json_object_get(about, "kernel")),
				    json_string_value(json_object_get(about, "architecture")));
	trace->now.has_kernel = true;
	if (!*has_arrived)
		perfetto_add_switch(&trace->writer, slice->cpu, slice->start, task_of(trace, NULL),
				    ST_STATE_RUNNABLE, task_of(trace, slice));
	*has_arrived = next && next->start == end;
	if (slice->duration >= 0)
		perfetto_add_switch(&trace->writer, slice->cpu, end, task_of(trace, slice),
				    slice->end_state, task_of(trace, *has_arrived ? next : NULL));
	return 0;
}

static int add_wakeup(void *context, const struct wakeup *wakeup)
{
	struct trace_export *trace = context;

	perfetto_add_wakeup(&trace->writer, wakeup->cpu, wakeup->time,
			    (struct perfetto_task){ &trace->timeline.schedule.threads[wakeup->utid],
						    wakeup->priority });
	return 0;
}

static void add_threads(struct trace_export *trace)
{
	const struct thread *threads = trace->timeline.schedule.threads;

	for (size_t utid = 1; utid < trace->timeline.schedule.thread_count; utid++) {
		uint32_t earlier = threads[utid].namesake;

		while (earlier && threads[earlier].pid != threads[utid].pid)
			earlier = threads[earlier].namesake;
		if (earlier)
			perfetto_end_thread(&trace->writer, &threads[earlier]);
		perfetto_add_thread(&trace->writer, &threads[utid]);
	}
}

static int add_job(void *context, const struct job *job)
{
	return job_tracks_add(&((struct trace_export *)context)->now.jobs, job);
}

static int pass_job(void *context, const struct job *job)
{
	return survey_job(&((struct trace_export *)context)->now.jobs.survey, job,
			  &(struct turn){ 0 });
}

static int pass_record(void *context, uint32_t utid, const struct st_record *record)
{
	return survey_record(&((struct trace_export *)context)->now.jobs.survey, utid, record);
}

static uint32_t track_cpu(const struct span *span, const struct stream_info *stream)
{
	if (!stream || !stream->parts.count)
		return span->cpu;
	return span->cpu +
	       RECORDING_UNIT *
		       stream->parts.items[part_at(&stream->parts, span->record)].recording;
}

static int add_span(void *context, const struct span *span, const struct span_kind *kind)
{
	struct trace_export *trace = context;
	int64_t duration = span_whole_ns(span, kind), end = span->time + duration;
	struct perfetto_event event = { .type = PERFETTO_COUNTER,
					.time = span->time,
					.value = duration };
	uint32_t cpu = track_cpu(span, kind->source->stream);

	if (kind->sample.is_value)
		return add_point(trace, kind->sample.name, cpu, event);
	event = (struct perfetto_event){
		.type = PERFETTO_BEGIN,
		.track = track_for(trace, kind->sample.name, cpu, span->time, end, false),
		.time = span->time,
		.name = kind->sample.name,
		.value_name = kind->sample.has_pid ? "pid" : NULL,
		.value = span->pid,
	};
	if (!event.track)
		return -ENOMEM;
	add_event(trace, &event);
	add_event(trace, &(struct perfetto_event){
				 .type = PERFETTO_END, .track = event.track, .time = end });
	return 0;
}

static int add_message(void *context, const struct message *message)
{
	struct trace_export *trace = context;
	/* Between machines, a message can seem to arrive before it was sent. */
	bool flows = message->sent != NO_TIME && message->received >= message->sent;
	struct perfetto_event send = { .type = PERFETTO_INSTANT,
				       .time = message->sent,
				       .name = "send",
				       .starts_flow = flows ? ++trace->flows : 0 };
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

static void add_loss(struct trace_export *trace, const struct stream_info *stream, const char *when,
		     int64_t time, uint64_t records)
{
	const char *label = trace->now.label;
	char name[PATH_MAX];

	snprintf(name, sizeof(name), "lost in %s%s%s%s", label ?: "", label ? "/" : "",
		 stream->name, when);
	perfetto_add_event(&trace->writer, &(struct perfetto_event){ .type = PERFETTO_INSTANT,
								     .track = trace->loss_track,
								     .time = time,
								     .name = name,
								     .value_name = "records",
								     .value = (int64_t)records });
}

struct gap_search {
	struct trace_export *trace;
	const struct stream *stream;
	uint32_t next_seq;
};

/* Marks the first record behind each gap. */
static int mark_gaps(void *context, const struct tick_block *block)
{
	struct gap_search *search = context;
	const struct trace_clock *clock = &search->stream->input->manifest.clock;
	const struct stream_parts *parts = &search->stream->info->parts;

	for (size_t i = 0; i < block->count; i++) {
		int32_t missing = (int32_t)(block->records[i].seq - search->next_seq);
		uint64_t index = block->first + i;

		if (missing > 0 && index != part_first(parts, part_at(parts, index)))
			add_loss(search->trace, search->stream->info, "",
				 clock_place(clock, block->ticks[i]), missing);
		search->next_seq = block->records[i].seq + 1;
	}
	return 0;
}

static int add_losses(struct trace_export *trace, const struct stream *stream)
{
	const struct stream_info *info = stream->info;

	if (stream_loss(info) > info->counters.lost)
		add_loss(trace, info, ", at an unknown time",
			 MAX(trace->now.end, trace->timeline.schedule.end),
			 stream_loss(info) - info->counters.lost);
	if (!info->counters.holes)
		return 0;
	progress_extend(info->counters.records * sizeof(struct ft_record));
	return tick_scan(&(struct sample_source){ .input = stream->input, .stream = stream->info },
			 &(struct tick_visitor){ .visit = mark_gaps },
			 &(struct gap_search){ .trace = trace, .stream = stream });
}

static int add_run(struct trace_export *trace, const struct run *run, bool is_alone)
{
	static const struct timeline_visitor visitor = { add_span,
							 add_message,
							 { .slice = add_slice,
							   .thread_record = pass_record,
							   .job = add_job,
							   .other_job = pass_job,
							   .wakeup = add_wakeup } };
	int err;

	trace->now = (struct run_tracks){ .run = run, .label = is_alone ? NULL : run->name };
	trace->now.jobs = (struct job_tracks){ &trace->writer, &trace->timeline.schedule,
					       trace->now.label, .turns = TURN_QUEUE };
	err = timeline_scan(&trace->timeline, run, &visitor, trace);
	err = job_tracks_finish(&trace->now.jobs, run, err);
	if (!err) {
		add_threads(trace);
		schedule_note_damage(&trace->timeline.schedule, run);
	}
	array_for_each(stream, &run->streams)
		err = err ?: add_losses(trace, stream);
	if (!err && trace->now.start < 0)
		note("%s: Perfetto has no times before 0, so what lies there is cut short",
		     run->name);
	trace->writer.machine += trace->timeline.schedule.thread_count > 1;
	lanes_free(&trace->now.lanes);
	return err;
}

static int write_trace(FILE *out, const struct export_request *request)
{
	const struct runs *runs = &request->runs;
	struct trace_export trace = { .writer.stream = out };
	int err;

	for (size_t i = 0; i < runs->input_count; i++)
		if (runs->inputs[i].format->is_timeless)
			return fail(EINVAL, "%s: a sample file has no times to put on a timeline",
				    runs->inputs[i].path);
	trace.loss_track = perfetto_add_track(&trace.writer, NULL, SIGNATURE, false);
	err = timeline_open(&trace.timeline, runs, &request->samples);
	array_for_each(run, runs)
		err = err ?: add_run(&trace, run, runs->count == 1);
	if (!err) {
		perfetto_flush(&trace.writer);
		spans_note_left_out(&trace.timeline.spans);
		sample_sources_warn(&trace.timeline.spans.sources);
	}
	timeline_close(&trace.timeline);
	return err;
}

EXPORTER(perfetto, .name = "perfetto", .summary = "One timeline for Perfetto's trace viewer",
	 .write = write_trace, .signature = SIGNATURE);
