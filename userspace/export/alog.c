// SPDX-License-Identifier: GPL-2.0-only
/* Runs as one log in MPICH's text format. Logs among them are copied, line by line. */
#include <inttypes.h>
#include <stdlib.h>

#include "export/alog_writer.h"
#include "export/export.h"
#include "export/lanes.h"
#include "analyze/timeline.h"
#include "base/common.h"
#include "base/message.h"
#include "base/text.h"
#include "clean/relay.h"
#include "input/formats/alog_line.h"

struct log_export {
	const struct runs *runs;
	struct alog_writer writer;
	struct timeline timeline;
	unsigned int run_number; /* among those with a schedule */
	int64_t job_events; /* the first of their types; 0 until there is a job */
	ARRAY_OF(struct message) ipis; /* they wait until all processes are known */
	struct lanes lanes; /* on each CPU */
	struct lanes states; /* one for each name and number of a lane; its id is the start event */
	size_t state_count;
	int64_t type_offset; /* of the log that is being copied */
	int64_t laid_until; /* by samples that have no time */
	bool rounded;
};

static int take_types(struct log_export *log, int64_t end)
{
	log->writer.type_count = MAX(log->writer.type_count, end);
	return end - 1 > INT32_MAX ? fail(ERANGE, "the logs' event numbers are too large to join") :
				     0;
}

/* Each log's events get numbers above those of the logs before it. */
static int renumber(struct log_export *log, int64_t *type)
{
	if (*type < 0 || *type > INT32_MAX)
		return 0;
	*type += log->type_offset;
	return take_types(log, *type + 1);
}

static int copy_definition(void *context, struct alog_line *line)
{
	struct log_export *log = context;
	struct log_entry record = line->record;
	int err = 0;

	if (record.type == ALOG_STATE)
		err = renumber(log, &record.task);
	else if (record.type != ALOG_EVENT_NAME && record.type != ALOG_EVENT_FORMAT &&
		 record.type != ALOG_PROCESS_NAME)
		return 0;
	if (!err && record.type != ALOG_PROCESS_NAME)
		err = renumber(log, &record.data);
	record.time_ns = 0;
	return err ? err : alog_writer_add(&log->writer, &record);
}

static int copy_record(void *context, const struct log_entry *original)
{
	struct log_export *log = context;
	struct log_entry record = *original;
	int64_t type = record.type;
	int err = renumber(log, &type);

	record.type = (int32_t)type;
	log->writer.keeps_fractions |= record.time_ns % NS_PER_US != 0;
	return err ? err : alog_writer_add(&log->writer, &record);
}

static int copy_log(struct log_export *log, const struct alog *original)
{
	int err;

	log->type_offset = log->writer.type_count;
	log->state_count += original->states.count;
	err = alog_read_lines(original, copy_definition, log);
	return err ? err :
		     alog_scan(original, &(struct alog_visitor){ .record = copy_record }, log);
}

static int add_commented(struct log_export *log, struct log_entry record, const char *comment)
{
	record.comment = comment;
	record.comment_length = strlen(comment);
	return alog_writer_add(&log->writer, &record);
}

/* Returns the first of @count new event types, or a failure. */
static int64_t new_types(struct log_export *log, int count)
{
	int64_t first = MAX(log->writer.type_count, 1);
	int err = take_types(log, first + count);

	return err ? err : first;
}

/* Returns the start event, which the end event follows, or a failure. */
static int64_t state_for(struct log_export *log, const char *prefix, const char *name,
			 unsigned int lane_number)
{
	static const char *const colors[] = { "blue:gray",    "red:gray3",   "green:light_gray",
					      "cyan:vlines3", "magenta:2x2", "yellow:dimple3" };
	/* Never busy, these lanes serve as a table from a name and a number to a state. */
	struct lane *state =
		lanes_take(&log->states, name, lane_number << 1 | !!*prefix, INT64_MAX, 0);
	char comment[64 + sizeof(struct excerpt)];
	int64_t start;

	if (!state || state->id)
		return state ? (int64_t)state->id : -ENOMEM;
	if (++log->state_count > ALOG_MAX_STATES)
		return fail(ERANGE, "an alog log holds at most %d states", ALOG_MAX_STATES);
	start = new_types(log, 2);
	if (start < 0)
		return start;
	state->id = start;
	snprintf(comment, sizeof(comment), "%s %s%s", colors[log->state_count % ARRAY_SIZE(colors)],
		 prefix, text_excerpt(name).text);
	if (add_commented(log, (struct log_entry){ ALOG_STATE, .task = start, .data = start + 1 },
			  comment))
		return -ENOMEM;
	return start;
}

/* The data of the start is the pid, and that of the end the duration in ns. */
static int add_state(struct log_export *log, struct log_entry start, int64_t duration)
{
	struct log_entry end = { start.type + 1, start.cpu, .data = duration,
				 .time_ns = start.time_ns + duration };

	log->rounded |= duration % NS_PER_US != 0;
	return alog_writer_add(&log->writer, &start) ?: alog_writer_add(&log->writer, &end);
}

static int add_span(void *context, const struct span *span, const struct span_kind *kind)
{
	struct log_export *log = context;
	int64_t duration = span_whole_ns(span, kind), start = span->time, type;
	struct lane *lane;

	if (start == NO_TIME) {
		start = log->laid_until;
		log->laid_until = MIN(roundup(start + duration, NS_PER_US), INT64_C(1) << 61);
	} else if (kind->sample.is_value) {
		start -= duration;
	}
	start = MAX(start, 0);
	lane = lanes_take(&log->lanes, kind->sample.name, span->cpu, start, start + duration);
	if (!lane)
		return -ENOMEM;
	type = lane->id ? (int64_t)lane->id : state_for(log, "", kind->sample.name, lane->number);
	if (type < 0)
		return (int)type;
	lane->id = type;
	return add_state(
		log,
		(struct log_entry){ (int32_t)type, span->cpu, .data = span->pid, .time_ns = start },
		duration);
}

/* Runs can overlap in time, so each has states of its own for its tasks. */
static int add_slice(void *context, const struct slice *slice, const struct slice *next)
{
	struct log_export *log = context;
	const struct thread *thread = &log->timeline.schedule.threads[slice->utid];
	int64_t type =
		state_for(log, "task ", thread->name[0] ? thread->name : "?", log->run_number);
	struct log_entry start = { (int32_t)type, slice->cpu, .data = thread->pid,
				   .time_ns = slice->start };

	if (type < 0)
		return (int)type;
	return slice->duration < 0 ? alog_writer_add(&log->writer, &start) :
				     add_state(log, start, slice->duration);
}

static int name_job_events(struct log_export *log)
{
	static const char *const names[] = { "release", "completion", "deadline miss" };
	int err = 0;

	log->job_events = new_types(log, ARRAY_SIZE(names));
	if (log->job_events < 0)
		return (int)log->job_events;
	for (int i = 0; i < (int)ARRAY_SIZE(names) && !err; i++)
		err = add_commented(
			log, (struct log_entry){ ALOG_EVENT_NAME, .data = log->job_events + i },
			names[i]);
	return err;
}

/* Jobs belong to no CPU, and go on process 0 with the pid as data and the job as task. */
static int add_job(void *context, const struct job *job)
{
	struct log_export *log = context;
	const int64_t times[] = { job->release, job->completion, job->deadline };
	const bool happened[] = { true, job_completed(job), job_missed(job) };
	int err = log->job_events ? 0 : name_job_events(log);

	for (size_t i = 0; i < ARRAY_SIZE(times) && !err; i++)
		if (happened[i])
			err = alog_writer_add(
				&log->writer,
				&(struct log_entry){
					.type = (int32_t)(log->job_events + i),
					.task = job->number,
					.data = log->timeline.schedule.threads[job->utid].pid,
					.time_ns = times[i] });
	return err;
}

static int keep_ipi(void *context, const struct message *ipi)
{
	struct log_export *log = context;

	return array_add(&log->ipis, *ipi);
}

/* A message needs a sender. Where that is unknown, a process beyond the CPUs stands for it. */
static int add_ipis(struct log_export *log)
{
	const uint32_t unknown = log->writer.process_count;
	bool needs_unknown = false;

	array_for_each(ipi, &log->ipis) {
		uint32_t sender = ipi->sender == NO_SENDER ? unknown : (uint32_t)ipi->sender;
		const struct log_entry send = { ALOG_SEND, sender, .data = ipi->receiver,
						.time_ns = MAX(ipi->sent, 0) };
		const struct log_entry receive = { ALOG_RECEIVE, ipi->receiver, .data = sender,
						   .time_ns = MAX(ipi->received, 0) };
		char comment[32];
		int err;

		needs_unknown |= ipi->sender == NO_SENDER;
		snprintf(comment, sizeof(comment), "%" PRId64 " 0", ipi->tag);
		err = add_commented(log, send, comment) ?: add_commented(log, receive, comment);
		if (err)
			return err;
	}
	if (!needs_unknown)
		return 0;
	return add_commented(log, (struct log_entry){ .type = ALOG_PROCESS_NAME, .cpu = unknown },
			     "unknown CPU");
}

static int add_trace(struct log_export *log, const struct run *run)
{
	static const struct timeline_visitor visitor = { add_span,
							 keep_ipi,
							 { .slice = add_slice, .job = add_job } };
	int err = timeline_scan(&log->timeline, run, &visitor, log);

	if (!err)
		schedule_note_damage(&log->timeline.schedule, run);
	log->run_number += run_has_schedule(run);
	return err;
}

static int add_runs(void *context)
{
	struct log_export *log = context;
	const struct runs *runs = log->runs;
	int err = 0;

	/* Logs come first, so that a single one keeps its event numbers. */
	array_for_each(run, runs)
		if (!err && alog_of(run->inputs.items[0]))
			err = copy_log(log, alog_of(run->inputs.items[0]));
	array_for_each(run, runs)
		if (!err && !alog_of(run->inputs.items[0]))
			err = add_trace(log, run);
	return err ?: add_ipis(log);
}

static bool is_long(const struct runs *runs)
{
	uint64_t size = 0;

	for (size_t i = 0; i < runs->input_count; i++)
		size += runs->inputs[i].size;
	return size >= RELAY_WORTH_RECORDS * sizeof(struct ft_record);
}

static int write_log(FILE *out, const struct export_request *request)
{
	const struct runs *runs = &request->runs;
	struct log_export log = { .runs = runs };
	int err = timeline_open(&log.timeline, runs, &request->samples);

	alog_writer_init(&log.writer, runs->input_count == 1 && alog_of(runs->inputs));
	if (!err)
		err = alog_writer_gather(&log.writer, is_long(runs), add_runs, &log) ?:
			      alog_writer_print(&log.writer, out);
	if (!err) {
		spans_note_left_out(&log.timeline.spans);
		sample_sources_warn(&log.timeline.spans.sources);
	}
	if (!err && log.rounded && !log.writer.keeps_fractions)
		note("alog counts whole microseconds; each state's duration in ns is the data of its end event");
	alog_writer_free(&log.writer);
	timeline_close(&log.timeline);
	lanes_free(&log.lanes);
	lanes_free(&log.states);
	free(log.ipis.items);
	return err;
}

EXPORTER(alog, .name = "alog", .summary = "States and messages in MPICH's text log",
	 .write = write_log, .signature = ALOG_SIGNATURE);
