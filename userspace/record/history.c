// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/common.h"
#include "base/message.h"
#include "record/history.h"

#define CHUNK_SIZE (256 * KIB)
/* Half of them hold the read that an outlier is found in, and the lag of the pairing behind it. */
#define FEWEST_CHUNKS 16
#define ANCHOR_STREAM UINT32_MAX
#define PIDS 65536

struct entry {
	int64_t read_at;
	uint32_t stream;
	uint32_t size; /* a multiple of 8, which keeps the next entry aligned */
	char data[];
};

struct history_chunk {
	struct history_chunk *next;
	int64_t newest_at;
	uint64_t used;
	char entries[];
};

/* LITMUS^RT describes a task once, when it becomes real-time, so that must outlive the window. */
struct task_records {
	struct st_record name, param;
};

int history_init(struct history *history, const struct manifest *manifest, size_t size)
{
	*history = (struct history){ .manifest = manifest,
				     .arena_size = MAX(size, FEWEST_CHUNKS * CHUNK_SIZE) };
	history->arena = mmap(NULL, history->arena_size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (history->arena == MAP_FAILED)
		history->arena = NULL;
	history->tasks = calloc(PIDS, sizeof(*history->tasks));
	if (!history->arena || !history->tasks ||
	    lead_in_init(&history->lead_in, manifest->stream_count))
		return fail_errno(ENOMEM, "--keep-last");
	return 0;
}

void history_free(struct history *history)
{
	if (history->arena)
		munmap(history->arena, history->arena_size);
	free(history->tasks);
	lead_in_free(&history->lead_in);
}

static const struct entry *first_entry(const struct history_chunk *chunk)
{
	return chunk->used ? (const struct entry *)chunk->entries : NULL;
}

static const struct entry *next_entry(const struct history_chunk *chunk, const struct entry *entry)
{
	const char *next = entry->data + entry->size;

	return next < chunk->entries + chunk->used ? (const struct entry *)next : NULL;
}

static size_t count_sched_records(const struct history *history, const struct entry *entry)
{
	bool is_sched = entry->stream != ANCHOR_STREAM &&
			history->manifest->streams[entry->stream].kind == STREAM_SCHED;

	return is_sched ? entry->size / sizeof(struct st_record) : 0;
}

static void forget(struct history *history, const struct entry *entry)
{
	const struct st_record *records = (const struct st_record *)entry->data;

	if (entry->stream == ANCHOR_STREAM) {
		memcpy(&history->anchor, entry->data, sizeof(history->anchor));
		history->has_anchor = true;
	}
	for (size_t i = 0, count = count_sched_records(history, entry); i < count; i++) {
		if (records[i].type == ST_NAME)
			history->tasks[records[i].pid].name = records[i];
		else if (records[i].type == ST_PARAM)
			history->tasks[records[i].pid].param = records[i];
	}
	lead_in_forget(&history->lead_in, entry->stream, records,
		       count_sched_records(history, entry));
}

static void forget_oldest_chunk(struct history *history)
{
	struct history_chunk *chunk = history->oldest;

	for (const struct entry *entry = first_entry(chunk); entry;
	     entry = next_entry(chunk, entry))
		forget(history, entry);
	history->forgotten_until = chunk->newest_at;
	history->oldest = chunk->next;
	chunk->next = history->spare;
	history->spare = chunk;
}

void history_trim(struct history *history, int64_t time)
{
	while (history->oldest != history->newest && history->oldest->newest_at < time)
		forget_oldest_chunk(history);
}

void history_protect(struct history *history, bool on)
{
	if (!history->protected)
		history->chunks_since_protected = 0;
	history->protected = on;
}

static bool add_chunk(struct history *history)
{
	struct history_chunk *chunk;

	if (!history->spare && history->arena_size - history->arena_used < CHUNK_SIZE) {
		history->closed |=
			history->protected &&
			history->chunks_since_protected >= history->arena_size / CHUNK_SIZE / 2;
		if (history->closed)
			return false;
		history->overflowed = true;
		forget_oldest_chunk(history);
	}
	history->chunks_since_protected++;
	if (history->spare) {
		chunk = history->spare;
		history->spare = chunk->next;
	} else {
		chunk = (struct history_chunk *)(history->arena + history->arena_used);
		history->arena_used += CHUNK_SIZE;
	}
	*chunk = (struct history_chunk){ 0 };
	*(history->newest ? &history->newest->next : &history->oldest) = chunk;
	history->newest = chunk;
	return true;
}

/* How many bytes of @unit-sized records fit into one more entry. */
static size_t room_in(const struct history_chunk *chunk, size_t unit)
{
	size_t taken = chunk ? sizeof(*chunk) + chunk->used + sizeof(struct entry) : CHUNK_SIZE;

	return taken < CHUNK_SIZE ? (CHUNK_SIZE - taken) / unit * unit : 0;
}

static void add(struct history *history, int64_t now, uint32_t stream, const char *data,
		size_t size, size_t unit)
{
	while (size && !history->closed) {
		struct history_chunk *chunk;
		struct entry *entry;

		if (!room_in(history->newest, unit) && !add_chunk(history))
			return;
		chunk = history->newest;
		entry = (struct entry *)(chunk->entries + chunk->used);
		*entry = (struct entry){ now, stream, MIN(size, room_in(chunk, unit)) };
		memcpy(entry->data, data, entry->size);
		chunk->used += sizeof(*entry) + entry->size;
		chunk->newest_at = now;
		data += entry->size;
		size -= entry->size;
	}
}

void history_add(struct history *history, int64_t now, size_t stream, const void *data, size_t size)
{
	add(history, now, stream, data, size,
	    stream_record_size(history->manifest->streams[stream].kind));
}

void history_add_anchor(struct history *history, int64_t now, const struct clock_anchor *anchor)
{
	add(history, now, ANCHOR_STREAM, (const char *)anchor, sizeof(*anchor), sizeof(*anchor));
}

struct replay {
	int64_t since;
	struct lead_in_output to;
};

static int introduce_tasks(struct history *history, const struct entry *entry,
			   const struct replay *replay)
{
	const struct st_record *records = (const struct st_record *)entry->data;
	int err = 0;

	if (entry->read_at < replay->since) {
		forget(history, entry);
		return 0;
	}
	for (size_t i = 0, count = count_sched_records(history, entry); i < count && !err; i++) {
		struct task_records *task = &history->tasks[records[i].pid];

		/* Stock kernels have no PARAM. */
		if (!task->param.type)
			continue;
		if (task->name.type)
			err = replay->to.take(replay->to.context, entry->stream, &task->name,
					      sizeof(task->name));
		if (!err)
			err = replay->to.take(replay->to.context, entry->stream, &task->param,
					      sizeof(task->param));
		*task = (struct task_records){ 0 };
	}
	return err   ?:
		       lead_in_preview(&history->lead_in, entry->stream, records,
				       count_sched_records(history, entry), &replay->to);
}

static int pass_on(struct history *history, const struct entry *entry, const struct replay *replay)
{
	if (entry->read_at < replay->since || entry->stream == ANCHOR_STREAM)
		return 0;
	if (count_sched_records(history, entry))
		return lead_in_pass_on(&history->lead_in, entry->stream,
				       (const struct st_record *)entry->data,
				       count_sched_records(history, entry), &replay->to);
	return replay->to.take(replay->to.context, entry->stream, entry->data, entry->size);
}

static int visit_entries(struct history *history, const struct replay *replay,
			 int (*visit)(struct history *, const struct entry *,
				      const struct replay *))
{
	int err = 0;

	for (const struct history_chunk *chunk = history->oldest; chunk; chunk = chunk->next)
		for (const struct entry *entry = first_entry(chunk); entry && !err;
		     entry = next_entry(chunk, entry))
			err = visit(history, entry, replay);
	return err;
}

int history_replay(struct history *history, int64_t since,
		   int (*take)(void *context, size_t stream, const void *data, size_t size),
		   void *context)
{
	const struct replay replay = { since, { take, context } };
	int err = visit_entries(history, &replay, introduce_tasks) ?:
			  visit_entries(history, &replay, pass_on);

	for (size_t stream = 0; stream < history->manifest->stream_count && !err; stream++)
		err = lead_in_begin(&history->lead_in, stream, &replay.to);
	return err;
}
