// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/common.h"
#include "base/message.h"
#include "core/byte_order.h"
#include "core/sanitizer.h"
#include "core/sanitizer_runs.h"
#include "input/parts/walk.h"

#define BUFFER_BYTES (8 * KIB)
/* The buffer begins this far before the byte that is wanted, since searches also look back. */
#define LOOK_BACK_BYTES KIB
#define PROBE_RECORDS 16
/* In records. Longer damage, such as the zeros that a crash leaves, is crossed in growing steps. */
#define LONG_DAMAGE 8192

/* A link between two records scores from 0 up, by how unlikely it is to be chance. */
#define NO_LINK (-1)
#define ENOUGH_SCORE 4
#define CLOSE_SEQ 128
#define NEAR_SEQ (1 << 24)
#define CLOSE_NS (1 << 24)
#define NEAR_NS (1ULL << 40)
/* No schedule has a time that is 36 years from boot, but a pointer or text reads as one. */
#define MAX_NS (1ULL << 60)

#define KNOWN_ID(name, id, kind, ...) \
	|| event == (id) || (event == FT_END(id) && EVENT_##kind <= EVENT_LOCK_PAIR)

bool is_usual_overhead(const struct ft_record *record)
{
	unsigned int event = record->event;

	return (event == FT_MARKED FT_EVENTS(KNOWN_ID)) && !record->padding;
}

static bool is_task_name(const char *name)
{
	for (size_t i = 0; i < ST_NAME_SIZE && name[i]; i++)
		if ((unsigned char)name[i] < ' ')
			return false;
	return name[0];
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

inline bool is_sensible_sched(const struct st_record *record, uint64_t previous_time)
{
	if (record->type < ST_NAME || record->type >= ST_TYPE_END)
		return false;
	if (record->type == ST_NAME)
		return is_task_name(record->name);
	if (record->type == ST_PARAM)
		return !record->job && record->param.period;
	if (record->type == ST_RELEASE && record->word < record->time)
		return false;
	return record->time < MAX_NS &&
	       (!previous_time || distance(record->time, previous_time) < NEAR_NS);
}

static void convert(const struct walk *walk, const unsigned char *bytes, union any_record *record)
{
	if (walk->kind == STREAM_SCHED) {
		memcpy(&record->sched, bytes, sizeof(record->sched));
		if (walk->foreign)
			st_records_from_foreign(&record->sched, &record->sched, 1);
	} else {
		memcpy(&record->overhead, bytes, sizeof(record->overhead));
		if (walk->foreign)
			ft_records_from_foreign(&record->overhead, &record->overhead, 1);
	}
}

static int refill(struct walk *walk, uint64_t offset)
{
	walk->bytes = walk->buffer = walk->buffer ?: malloc(BUFFER_BYTES);
	if (!walk->buffer)
		return fail_errno(ENOMEM, "%s", walk->file->path);
	walk->base = offset - MIN(offset, LOOK_BACK_BYTES);
	walk->held = MIN(walk->size - walk->base, BUFFER_BYTES);
	return record_file_read_bytes(walk->file, walk->base, walk->buffer, walk->held);
}

bool walk_fetch(struct walk *walk, uint64_t offset, union any_record *record)
{
	uint64_t end = offset + stream_record_size(walk->kind);

	if (end > walk->size || walk->err)
		return false;
	if (offset < walk->base || end > walk->base + walk->held)
		walk->err = refill(walk, offset);
	if (!walk->err)
		convert(walk, walk->bytes + (offset - walk->base), record);
	return !walk->err;
}

static int link_overheads(const struct trail *trail, const struct ft_record *record)
{
	int64_t step = (int32_t)(record->seq - trail->last.overhead.seq);

	if (!record->event || ft_task_type(record) > FT_TASK_UNKNOWN)
		return NO_LINK;
	if (!trail->started)
		return 0;
	if (!step || llabs(step) > SANITIZER_WINDOW)
		return NO_LINK;
	return 2 * (step == 1) + 2 * (llabs(step) < CLOSE_SEQ && is_usual_overhead(record));
}

/* One byte out of step, the records of CPU 1 all read as NAMEs, and times are 256 times off. */
static inline int link_sched(const struct trail *trail, const struct st_record *record)
{
	const struct st_record *last = &trail->last.sched;

	if (!is_sensible_sched(record, trail->time))
		return NO_LINK;
	if (record->type <= ST_PARAM && trail->started)
		return record->cpu != last->cpu ? NO_LINK : record->type != last->type;
	if (record->type <= ST_PARAM)
		return 0;
	if (!trail->time)
		return record->time ? 1 : NO_LINK;
	return distance(record->time, trail->time) <= MIN(record->time, trail->time) + CLOSE_NS ?
		       2 :
		       NO_LINK;
}

static int link_to(const struct walk *walk, const struct trail *trail,
		   const union any_record *record)
{
	return walk->kind == STREAM_SCHED ? link_sched(trail, &record->sched) :
					    link_overheads(trail, &record->overhead);
}

static void extend(const struct walk *walk, struct trail *trail, const union any_record *record)
{
	trail->started = true;
	trail->last = *record;
	if (walk->kind == STREAM_SCHED && record->sched.type > ST_PARAM)
		trail->time = record->sched.time;
	else if (walk->kind != STREAM_SCHED && is_timed(record->overhead.event))
		trail->time = ft_time(&record->overhead);
}

/* The records from some offset on, for as long as each is linked to the one before it. */
struct chain {
	uint64_t offset;
	unsigned int length;
	int score;
	bool goes_on; /* one of them is also well linked to the walk's trail */
};

static struct chain chain_at(struct walk *walk, uint64_t offset)
{
	struct chain chain = { .offset = offset };
	struct trail trail = { 0 };
	union any_record record;

	for (; chain.length < CHAIN_RECORDS && walk_fetch(walk, offset, &record); chain.length++) {
		int score = link_to(walk, &trail, &record);

		if (score == NO_LINK)
			break;
		if (!chain.length && walk->trail.started)
			score = MAX(score, link_to(walk, &walk->trail, &record));
		chain.score += score;
		chain.goes_on |= link_to(walk, &walk->trail, &record) >= 2;
		extend(walk, &trail, &record);
		offset += stream_record_size(walk->kind);
	}
	return chain;
}

/* Whether most of the next @count records belong to the trace as they stand. */
static bool stays_in_step(struct walk *walk, unsigned int count)
{
	size_t size = stream_record_size(walk->kind);
	union any_record record;
	unsigned int alike = 0;

	for (size_t i = 0; i < count && walk_fetch(walk, walk->next + i * size, &record); i++)
		alike += link_to(walk, &walk->trail, &record) >=
			 (walk->kind == STREAM_SCHED ? 2 : 0);
	return walk->trail.started && 2 * alike > count;
}

/* Whether the next records have the form of one CPU's schedule, however odd their contents are. */
static bool keeps_form(struct walk *walk)
{
	const union any_record *model = walk->trail.started ? &walk->trail.last : NULL;
	union any_record first = { 0 }, record = { 0 };
	unsigned int count = 0, alike = 0;

	if (!walk_fetch(walk, walk->next, &first))
		return false;
	for (; count < CHAIN_RECORDS &&
	       walk_fetch(walk, walk->next + count * sizeof(record.sched), &record);
	     count++)
		alike += record.sched.type >= ST_NAME && record.sched.type < ST_TYPE_END &&
			 record.sched.cpu == (model ?: &first)->sched.cpu;
	return 4 * alike >= 3 * count;
}

/*
 * Whether the next records are the trace's own, with gaps between them that are too wide to link.
 */
static bool is_only_lossy(struct walk *walk)
{
	union any_record any = { 0 };
	unsigned int alike = 0;

	for (size_t i = 0;
	     i < CHAIN_RECORDS && walk_fetch(walk, walk->next + i * sizeof(any.overhead), &any);
	     i++)
		alike += is_usual_overhead(&any.overhead) &&
			 any.overhead.seq - walk->trail.last.overhead.seq + NEAR_SEQ < 2 * NEAR_SEQ;
	return walk->trail.started && 4 * alike >= 3 * CHAIN_RECORDS;
}

static bool is_whole(const struct walk *walk, const struct chain *chain)
{
	return chain->length == CHAIN_RECORDS ||
	       chain->offset + (chain->length + 1) * stream_record_size(walk->kind) > walk->size;
}

/* The head of a cut record can pass for a whole one, so the search begins inside the last. */
static struct chain find_chain(struct walk *walk)
{
	size_t size = stream_record_size(walk->kind);
	struct chain here = chain_at(walk, walk->next), best = here;
	int in_step = MAX(here.score, chain_at(walk, walk->next + size).score);

	for (uint64_t at = MAX(walk->next, size - 1) - (size - 1); at < walk->next + size; at++) {
		struct chain chain = chain_at(walk, at);

		if (chain.score > MAX(best.score, in_step))
			best = chain;
	}
	if (best.score < ENOUGH_SCORE || stays_in_step(walk, best.length))
		return here;
	if (walk->kind != STREAM_SCHED && is_only_lossy(walk))
		return here;
	/* Other fields can count up for a few records, but not for long. */
	if (walk->kind != STREAM_SCHED)
		return best.goes_on || (best.score >= (int)best.length && is_whole(walk, &best)) ?
			       best :
			       here;
	/* A schedule has no sequence numbers, so it takes more records to be sure. */
	if (best.goes_on)
		return best.length >= CHAIN_RECORDS / 2 ? best : here;
	return best.length == CHAIN_RECORDS && !keeps_form(walk) ? best : here;
}

/* Whether @a is a NAME or a PARAM that belongs before @b. */
static bool is_header_of(const struct walk *walk, const union any_record *a,
			 const union any_record *b)
{
	return walk->kind == STREAM_SCHED && a->sched.pid && a->sched.cpu == b->sched.cpu &&
	       (a->sched.type == ST_PARAM ||
		(a->sched.type == ST_NAME && b->sched.pid == a->sched.pid));
}

/*
 * A record or two out of step can follow by chance, so the chain may have begun before the break.
 */
static uint64_t chain_start(struct walk *walk, uint64_t offset)
{
	size_t size = stream_record_size(walk->kind);
	union any_record earlier, later;

	while (offset >= walk->part_offset + size && walk_fetch(walk, offset, &later) &&
	       walk_fetch(walk, offset - size, &earlier)) {
		struct trail trail = { 0 };

		if (link_to(walk, &trail, &earlier) == NO_LINK)
			break;
		extend(walk, &trail, &earlier);
		if (link_to(walk, &trail, &later) < 2 && !is_header_of(walk, &earlier, &later))
			break;
		offset -= size;
	}
	return offset;
}

static void take(struct walk *walk, uint64_t offset, const union any_record *record)
{
	walk->offset = offset;
	walk->sound_end = walk->next = offset + stream_record_size(walk->kind);
	walk->seen_cpus |= 1ULL << record->overhead.cpu % 64;
	extend(walk, &walk->trail, record);
}

static enum step step_over_break(struct walk *walk)
{
	size_t size = stream_record_size(walk->kind);
	struct chain chain = find_chain(walk);
	bool is_stray = chain.offset != walk->next;
	union any_record record;

	if (is_stray)
		chain.offset = chain_start(walk, chain.offset);
	if (chain.score < ENOUGH_SCORE || !walk_fetch(walk, chain.offset, &record)) {
		uint64_t damaged = (walk->next - walk->sound_end) / size;

		walk->offset = walk->next;
		walk->next += size * (damaged < LONG_DAMAGE ? 1 : damaged / 1024);
		return STEP_DAMAGED;
	}
	if (is_stray) {
		walk->stray_bytes = chain.offset < walk->sound_end ?
					    (chain.offset - walk->part_offset) % size :
					    chain.offset - walk->sound_end;
		walk->part_offset = chain.offset;
	}
	walk->trail = (struct trail){ 0 };
	take(walk, chain.offset, &record);
	return is_stray ? STEP_STRAY : STEP_BREAK;
}

/* Nearly all records of a walk are in the buffer, and have the next number. */
static void take_plain_overheads(struct walk *walk, uint64_t end)
{
	uint32_t seq = walk->trail.last.overhead.seq;
	uint64_t at = walk->next;
	union any_record record;
	bool has_marks = walk->trail.last.overhead.event == FT_MARKED;

	if (walk->kind == STREAM_SCHED || walk->foreign || !walk->trail.started || at < walk->base)
		return;
	end = MIN(end, walk->base + walk->held);
	for (; at + sizeof(record.overhead) <= end; at += sizeof(record.overhead)) {
		memcpy(&record.overhead, walk->bytes + (at - walk->base), sizeof(record.overhead));
		if (record.overhead.seq != ++seq)
			break;
		/* What looks like a mark in the last record may lie behind a cut. */
		walk->has_marks |= has_marks;
		has_marks = record.overhead.event == FT_MARKED;
	}
	if (at != walk->next && walk_fetch(walk, at - sizeof(record.overhead), &record))
		take(walk, at - sizeof(record.overhead), &record);
}

/* The same for a schedule, in which nearly all records have a time near the one before. */
static void take_plain_schedule(struct walk *walk, uint64_t end)
{
	struct trail trail = walk->trail;
	uint64_t at = walk->next;
	union any_record record;

	if (walk->kind != STREAM_SCHED || walk->foreign || at < walk->base)
		return;
	end = MIN(end, walk->base + walk->held);
	for (; at + sizeof(record.sched) <= end; at += sizeof(record.sched)) {
		struct st_record next;

		memcpy(&next, walk->bytes + (at - walk->base), sizeof(next));
		if (next.type <= ST_PARAM || link_sched(&trail, &next) == NO_LINK)
			break;
		trail.time = next.time;
	}
	if (at != walk->next && walk_fetch(walk, at - sizeof(record.sched), &record))
		take(walk, at - sizeof(record.sched), &record);
}

enum step walk_on(struct walk *walk, uint64_t end)
{
	const struct ft_record *last = &walk->trail.last.overhead;
	union any_record record = { 0 };

	walk->stray_bytes = 0;
	while (walk->next < end) {
		bool is_overhead = walk->kind != STREAM_SCHED, falls_back;

		if (!walk_fetch(walk, walk->next, &record))
			return STEP_END;
		walk->before = walk->trail;
		walk->before_end = walk->sound_end;
		if (!walk->trail.started || link_to(walk, &walk->trail, &record) == NO_LINK)
			return step_over_break(walk);
		walk->has_marks |= is_overhead && last->event == FT_MARKED;
		falls_back = is_overhead && (int32_t)(record.overhead.seq - last->seq) < 0;
		take(walk, walk->next, &record);
		if (falls_back)
			return STEP_BREAK;
		take_plain_overheads(walk, end);
		take_plain_schedule(walk, end);
	}
	return STEP_FOLLOWS;
}

/* Whether only loss need lie between the walk and two neighbours @records further on. */
static bool is_after_loss(const struct walk *walk, uint64_t records, const struct ft_record *first,
			  const struct ft_record *second)
{
	int32_t lost =
		(int32_t)(second->seq - walk->trail.last.overhead.seq - 1 - (uint32_t)records);

	return second->seq == first->seq + 1 && lost > -SANITIZER_WINDOW &&
	       is_timed(second->event) && ft_time(second) > walk->trail.time &&
	       walk->seen_cpus >> second->cpu % 64 & 1;
}

bool walk_leap(struct walk *walk, uint64_t records, bool over_loss)
{
	size_t size = stream_record_size(walk->kind);
	unsigned char bytes[PROBE_RECORDS * sizeof(union any_record)];
	uint64_t offset = walk->next + records * size;
	uint32_t seq = walk->trail.last.overhead.seq + 1 + (uint32_t)records;
	union any_record record = { 0 };
	int score = 0;

	if (walk->sound_end != walk->next || offset + PROBE_RECORDS * size > walk->size)
		return false;
	walk->err = walk->err ?:
			    record_file_read_bytes(walk->file, offset, bytes, PROBE_RECORDS * size);
	for (size_t i = 0; i < PROBE_RECORDS && !walk->err; i++) {
		struct ft_record previous = record.overhead;
		bool fits;

		convert(walk, bytes + i * size, &record);
		if (walk->kind == STREAM_SCHED) {
			score += link_sched(&walk->trail, &record.sched);
			fits = score >= 2 * CHAIN_RECORDS;
		} else {
			fits = record.overhead.seq == seq + i ||
			       (over_loss && i &&
				is_after_loss(walk, records + i, &previous, &record.overhead));
		}
		if (fits) {
			take(walk, offset + i * size, &record);
			return true;
		}
	}
	return false;
}

size_t walk_copy(struct walk *walk, unsigned char *out)
{
	size_t copied = 0, from = 0;
	enum step step;

	while ((step = walk_on(walk, UINT64_MAX)) != STEP_END) {
		if (step != STEP_STRAY)
			continue;
		memcpy(out + copied, walk->bytes + from, walk->offset - walk->stray_bytes - from);
		copied += walk->offset - walk->stray_bytes - from;
		from = walk->offset;
	}
	memcpy(out + copied, walk->bytes + from, walk->size - from);
	return copied + walk->size - from;
}
