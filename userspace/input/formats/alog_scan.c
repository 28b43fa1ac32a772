// SPDX-License-Identifier: GPL-2.0-only
/* Matching the starts of a log with its ends, and its sends with its receives. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/message.h"
#include "input/formats/alog_line.h"

/* What two records must share to belong together. */
struct channel_key {
	int64_t number; /* a state's index, or a message's tag */
	uint32_t process; /* a message's sender */
	uint32_t receiver; /* NO_RECEIVER for a state */
};

#define NO_RECEIVER UINT32_MAX

/* A record that waits for its partner. */
struct half {
	struct channel_key key;
	struct alog_point point;
	int32_t type;
	int64_t size;
	TAILQ_ENTRY(half) in_channel, in_file;
};

TAILQ_HEAD(halves, half);

struct channel {
	struct channel_key key;
	struct halves waiting; /* starts, sends or receives, but never a mix */
};

struct scan {
	const struct alog *log;
	const struct alog_visitor *visitor;
	void *context;
	void *channels;
	struct halves waiting;
};

static int compare_channels(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct channel_key));
}

static struct channel *channel_for(struct scan *scan, const struct channel_key *key)
{
	struct channel **found = tfind(key, &scan->channels, compare_channels), *channel;

	if (found)
		return *found;
	channel = malloc(sizeof(*channel));
	if (!channel)
		return NULL;
	channel->key = *key;
	TAILQ_INIT(&channel->waiting);
	if (tsearch(channel, &scan->channels, compare_channels))
		return channel;
	free(channel);
	return NULL;
}

static struct half half_of(const struct log_entry *record, struct channel_key key)
{
	return (struct half){ .key = key,
			      .point = { record->time_ns, record->line },
			      .type = record->type };
}

static int add_waiting(struct scan *scan, struct channel *channel, const struct half *model)
{
	struct half *half = channel ? malloc(sizeof(*half)) : NULL;

	if (!half)
		return fail_errno(ENOMEM, "%s", scan->log->path);
	*half = *model;
	TAILQ_INSERT_TAIL(&channel->waiting, half, in_channel);
	TAILQ_INSERT_TAIL(&scan->waiting, half, in_file);
	return 0;
}

static struct half take_waiting(struct scan *scan, struct channel *channel, struct half *half)
{
	struct half taken = *half;

	TAILQ_REMOVE(&channel->waiting, half, in_channel);
	TAILQ_REMOVE(&scan->waiting, half, in_file);
	free(half);
	/* Tags can be as many as messages. */
	if (TAILQ_EMPTY(&channel->waiting)) {
		tdelete(channel, &scan->channels, compare_channels);
		free(channel);
	}
	return taken;
}

static int visit_span(const struct scan *scan, struct channel_key key, struct alog_point start,
		      struct alog_point end)
{
	struct alog_span span = { key.number, key.process, start, end };

	return scan->visitor->span(scan->context, &span);
}

/* @other is the time of the message's other end. */
static int visit_message(const struct scan *scan, const struct half *half, int64_t other)
{
	bool is_send = half->type == ALOG_SEND;
	const struct message message = {
		.sent = is_send ? half->point.time_ns : other,
		.received = is_send ? other : half->point.time_ns,
		.tag = half->key.number,
		.size = half->size,
		.sender = (int32_t)half->key.process,
		.receiver = (int32_t)half->key.receiver,
	};

	return scan->visitor->message(scan->context, &message);
}

static int match_state(struct scan *scan, const struct log_entry *record, size_t index)
{
	struct half half = half_of(record, (struct channel_key){ index, record->cpu, NO_RECEIVER });
	const struct alog_state *state = &scan->log->states.items[index];
	struct channel *channel = channel_for(scan, &half.key);
	struct half *open = channel ? TAILQ_LAST(&channel->waiting, halves) : NULL;

	if (open && record->type == state->end_event)
		return visit_span(scan, half.key, take_waiting(scan, channel, open).point,
				  half.point);
	if (record->type == state->start_event)
		return add_waiting(scan, channel, &half);
	return visit_span(scan, half.key, (struct alog_point){ 0 }, half.point);
}

/* Clocks differ and logs are not always merged, so a receive can come first. */
static int match_message(struct scan *scan, const struct alog_line *line)
{
	const struct log_entry *record = &line->record;
	bool is_send = record->type == ALOG_SEND;
	struct channel_key key = { line->tag, is_send ? record->cpu : record->data,
				   is_send ? record->data : record->cpu };
	struct channel *channel = channel_for(scan, &key);
	struct half *oldest = channel ? TAILQ_FIRST(&channel->waiting) : NULL;
	struct half half = half_of(record, key), other;

	half.size = line->size;
	if (!oldest || oldest->type == record->type)
		return add_waiting(scan, channel, &half);
	other = take_waiting(scan, channel, oldest);
	return is_send ? visit_message(scan, &half, other.point.time_ns) :
			 visit_message(scan, &other, half.point.time_ns);
}

static int visit_line(void *context, struct alog_line *line)
{
	const struct log_entry *record = &line->record;
	const struct alog_label *label;
	struct scan *scan = context;
	int err;

	if (!alog_is_record(record->type))
		return 0;
	err = alog_add_cycles(scan->log, line);
	if (!err && scan->visitor->record) {
		line->record.name = alog_record_name(scan->log, record->type);
		err = scan->visitor->record(scan->context, record);
	}
	if (!err && record->type < 0 && scan->visitor->message)
		return match_message(scan, line);
	label = scan->visitor->span ? alog_event_label(scan->log, record->type) : NULL;
	for (unsigned int i = 0; !err && label && i < label->state_count; i++)
		err = match_state(scan, record, label->states[i]);
	return err;
}

static int visit_unmatched(const struct scan *scan, const struct half *half)
{
	struct alog_point none = { 0 };

	return half->key.receiver == NO_RECEIVER ? visit_span(scan, half->key, half->point, none) :
						   visit_message(scan, half, NO_TIME);
}

int alog_scan(const struct alog *log, const struct alog_visitor *visitor, void *context)
{
	struct scan scan = { .log = log, .visitor = visitor, .context = context };
	int err;

	TAILQ_INIT(&scan.waiting);
	err = alog_read_lines(log, visit_line, &scan);
	for (struct half *half = TAILQ_FIRST(&scan.waiting), *next; half; half = next) {
		next = TAILQ_NEXT(half, in_file);
		if (!err)
			err = visit_unmatched(&scan, half);
		free(half);
	}
	tdestroy(scan.channels, free);
	return err;
}
