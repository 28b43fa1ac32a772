// SPDX-License-Identifier: GPL-2.0-only
/* MPICH's text log as an input: a process is a CPU, and a state is a pair. */
#include <errno.h>
#include <stdlib.h>

#include "base/message.h"
#include "base/units.h"
#include "input/formats/alog.h"
#include "input/input.h"

extern const struct input_format alog_format;

struct pass {
	sample_sink *sample;
	void *context;
};

const struct alog *alog_of(const struct input *input)
{
	return input->format == &alog_format ? input->state : NULL;
}

static struct fit recognise(const struct look *look)
{
	if (alog_is_likely((const char *)look->data, look->size))
		return (struct fit){ .strength = FIT_HEADER };
	return (struct fit){ .strength = look->is_named && look->is_text ? FIT_NAMED_TEXT : 0 };
}

static int open_log(struct input *input, bool big_endian)
{
	input->state = malloc(sizeof(struct alog));
	return input->state ? alog_open(input->state, input->fd, input->path) :
			      fail_errno(ENOMEM, "%s", input->path);
}

static void close_log(struct input *input)
{
	alog_close(input->state);
	free(input->state);
}

static json_t *facts(const struct input *input, bool for_people)
{
	const struct alog *log = input->state;
	json_t *states = json_array();
	json_t *json = json_pack("{so sI sI}", "creator",
				 log->creator ? json_text(log->creator) : json_null(), "records",
				 (json_int_t)log->record_count, "processes",
				 (json_int_t)log->process_count);

	array_for_each(state, &log->states)
		json_array_append_new(
			states, for_people ? json_text(state->name) :
					     json_pack("{so si si}", "name", json_text(state->name),
						       "start_event", state->start_event,
						       "end_event", state->end_event));
	json_object_update_new(
		json,
		for_people ? json_pack("{ss so}", "duration",
				       format_duration((double)(log->last_ns - log->first_ns)).text,
				       "states", states) :
			     json_pack("{sI sI so}", "first_ns", (json_int_t)log->first_ns,
				       "last_ns", (json_int_t)log->last_ns, "states", states));
	return json;
}

static size_t count_states(const struct input *input)
{
	return alog_of(input)->states.count;
}

static struct sample_kind kind_of_state(const struct input *input, unsigned int state)
{
	const char *name = alog_of(input)->states.items[state].name;
	const struct event *event = event_by_name(&input->manifest.events, name);

	return (struct sample_kind){ .name = name,
				     .hz = 1e9,
				     .order = event ? event->id : FT_EVENT_IDS };
}

static int take_span(void *context, const struct alog_span *span)
{
	const struct pass *pass = context;
	struct sample sample = { .time = span->start.time_ns,
				 .first = span->start.line,
				 .last = span->start.line,
				 .event = span->state,
				 .cpu = span->process,
				 .verdict = VERDICT_INCOMPLETE };

	if (!span->start.line)
		return 0;
	if (span->end.line && span->end.time_ns < span->start.time_ns) {
		sample.verdict = VERDICT_BACKWARDS;
	} else if (span->end.line) {
		sample.verdict = VERDICT_KEPT;
		sample.end = span->end.time_ns;
		sample.last = span->end.line;
		sample.duration = sample.end - sample.time;
	}
	return pass->sample(pass->context, &sample, 1);
}

static int scan_samples(const struct sample_source *source, const struct sample_visitor *visitor,
			void *context)
{
	return alog_scan(source->input->state, &(struct alog_visitor){ .span = take_span },
			 &(struct pass){ .sample = visitor->visit, .context = context });
}

static int scan_messages(const struct input *input, message_sink *sink, void *context)
{
	return alog_scan(input->state, &(struct alog_visitor){ .message = sink }, context);
}

static int scan_entries(const struct input *input, entry_sink *sink, void *context)
{
	return alog_scan(input->state, &(struct alog_visitor){ .record = sink }, context);
}

const struct input_format alog_format = {
	.name = "alog",
	.description = "an alog log",
	.file_names = "*.alog",
	.is_whole_run = true,
	.recognise = recognise,
	.open = open_log,
	.close = close_log,
	.facts = facts,
	.kind_count = count_states,
	.kind = kind_of_state,
	.scan_samples = scan_samples,
	.scan_messages = scan_messages,
	.scan_entries = scan_entries,
};
