// SPDX-License-Identifier: GPL-2.0-only
/* The header of a log, whose lines may stand anywhere in it. */
#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/message.h"
#include "input/formats/alog_line.h"

struct opening {
	struct alog *log;
	bool late_rollover; /* some times were worked out with another */
};

static int compare_labels(const void *a, const void *b)
{
	int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;

	return (first > second) - (first < second);
}

static struct alog_label *find_label(const struct alog *log, int64_t key)
{
	struct alog_label **found = tfind(&key, &log->labels, compare_labels);

	return found ? *found : NULL;
}

static struct alog_label *make_label(struct alog *log, int64_t key)
{
	struct alog_label *label = find_label(log, key);

	if (label)
		return label;
	label = calloc(1, sizeof(*label));
	if (!label)
		return NULL;
	label->key = key;
	if (tsearch(label, &log->labels, compare_labels))
		return label;
	free(label);
	return NULL;
}

static void free_label(void *label)
{
	free(((struct alog_label *)label)->name);
	free(((struct alog_label *)label)->role);
	free(label);
}

const struct alog_label *alog_event_label(const struct alog *log, int32_t event)
{
	return find_label(log, event);
}

const char *alog_record_name(const struct alog *log, int32_t type)
{
	const struct alog_label *label = alog_event_label(log, type);

	if (type < 0)
		return type == ALOG_SEND ? "send" : "receive";
	if (!label)
		return NULL;
	return label->name ? label->name : label->role;
}

static int no_memory(const struct alog *log)
{
	return fail_errno(ENOMEM, "%s", log->path);
}

/* The first name stays. */
static int set_name(const struct alog *log, char **name, const struct log_entry *record)
{
	if (*name || !record->comment_length || !record->comment[0])
		return 0;
	*name = strndup(record->comment, record->comment_length);
	return *name ? 0 : no_memory(log);
}

static int name_event(struct alog *log, const struct log_entry *record)
{
	struct alog_label *label = make_label(log, record->data);

	return label ? set_name(log, &label->name, record) : no_memory(log);
}

static bool is_event(int64_t number)
{
	return number >= 0 && number <= INT32_MAX;
}

/* A single word with no colon can only be the name. */
static int describe_state(struct alog_state *state, const struct log_entry *record)
{
	char *text = strndup(record->comment, record->comment_length), *name;
	size_t color_length;

	if (!text)
		return -ENOMEM;
	color_length = strcspn(text, " \t");
	if (!text[color_length] && !strchr(text, ':'))
		color_length = 0;
	name = text + color_length + strspn(text + color_length, " \t");
	if (*name)
		state->name = strdup(name);
	else if (asprintf(&state->name, "state_%d", state->start_event) < 0)
		state->name = NULL;
	text[color_length] = '\0';
	state->color = text;
	return state->name ? 0 : -ENOMEM;
}

static int give_role(struct alog_label *label, const struct alog_state *state, const char *ending)
{
	if (label->role || asprintf(&label->role, "%s%s", state->name, ending) >= 0)
		return 0;
	label->role = NULL;
	return -ENOMEM;
}

static int define_state(struct alog *log, const struct log_entry *record)
{
	struct alog_label *start, *end;
	struct alog_state *state;

	if (!is_event(record->task) || !is_event(record->data))
		return alog_reject(
			log, record->line,
			"expected a state as \"-13 0 start-event end-event 0 0 color name\"");
	start = make_label(log, record->task);
	end = make_label(log, record->data);
	if (!start || !end)
		return no_memory(log);
	for (unsigned int i = 0; i < start->state_count; i++) {
		state = &log->states.items[start->states[i]];
		if (state->start_event == record->task && state->end_event == record->data)
			return 0;
	}
	if (log->states.count == ALOG_MAX_STATES ||
	    MAX(start->state_count, end->state_count) == ALOG_MAX_SHARING)
		return alog_reject(log, record->line,
				   "more than 65536 states, or more than 16 that share an event");
	start->states[start->state_count++] = log->states.count;
	if (end != start)
		end->states[end->state_count++] = log->states.count;
	if (array_add(&log->states, (struct alog_state){ (int32_t)record->task,
							 (int32_t)record->data, NULL, NULL }))
		return -ENOMEM;
	state = &log->states.items[log->states.count - 1];
	if (describe_state(state, record) || give_role(start, state, "_START") ||
	    give_role(end, state, "_END"))
		return no_memory(log);
	return 0;
}

static int count_record(void *context, struct alog_line *line)
{
	const struct log_entry *record = &line->record;
	struct alog *log = context;

	if (!alog_is_record(record->type))
		return 0;
	if (alog_add_cycles(log, line))
		return -EINVAL;
	log->first_ns = log->record_count ? MIN(log->first_ns, record->time_ns) : record->time_ns;
	log->last_ns = log->record_count ? MAX(log->last_ns, record->time_ns) : record->time_ns;
	log->process_count = MAX(log->process_count, record->cpu + 1);
	log->record_count++;
	return 0;
}

static int read_line(void *context, struct alog_line *line)
{
	const struct log_entry *record = &line->record;
	struct opening *opening = context;
	struct alog *log = opening->log;

	switch (record->type) {
	case ALOG_CREATOR:
		return set_name(log, &log->creator, record);
	case ALOG_ROLLOVER:
		opening->late_rollover |= log->record_count && log->rollover_ns != record->time_ns;
		log->rollover_ns = record->time_ns;
		return 0;
	case ALOG_EVENT_NAME:
		return is_event(record->data) ? name_event(log, record) : 0;
	case ALOG_STATE:
		return define_state(log, record);
	default:
		return count_record(log, line);
	}
}

int alog_open(struct alog *log, int fd, const char *path)
{
	struct opening opening = { .log = log };
	int err;

	*log = (struct alog){ .path = path, .fd = fd };
	err = alog_read_lines(log, read_line, &opening);
	if (!err && opening.late_rollover) {
		log->record_count = 0;
		err = alog_read_lines(log, count_record, log);
	}
	if (err)
		alog_close(log);
	return err;
}

void alog_close(struct alog *log)
{
	for (size_t i = 0; i < log->states.count; i++) {
		free(log->states.items[i].name);
		free(log->states.items[i].color);
	}
	free(log->states.items);
	free(log->creator);
	tdestroy(log->labels, free_label);
	*log = (struct alog){ .fd = -1 };
}
