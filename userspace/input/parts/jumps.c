// SPDX-License-Identifier: GPL-2.0-only
/*
 * The file is first cut into pieces at every jump. Whether a CPU comes again is only known after
 * that, so a second step puts those pieces together that have nothing but loss between them.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "core/sanitizer.h"
#include "core/sanitizer_runs.h"
#include "input/parts/jumps.h"

#define RECORD_SIZE sizeof(struct ft_record)
/* A side of a jump is judged by this many records, and by this many times of each CPU. */
#define SIDE_RECORDS 32
#define TIMES_PER_CPU 5
#define FEW_RECORDS 4
/* Lost records may have come this many times more slowly than the others. */
#define SLOWEST_PACE 8
/* Rule 2 gives up its search at this many records that are out of its range. */
#define OUT_OF_RANGE_RECORDS 6

struct cpu_set {
	uint64_t words[FT_MAX_CPUS / 64];
};

static void add_cpu(struct cpu_set *set, unsigned int cpu)
{
	set->words[cpu / 64] |= 1ULL << cpu % 64;
}

static void add_cpus(struct cpu_set *set, const struct cpu_set *others)
{
	for (size_t i = 0; i < FT_MAX_CPUS / 64; i++)
		set->words[i] |= others->words[i];
}

static bool share_a_cpu(const struct cpu_set *a, const struct cpu_set *b)
{
	for (size_t i = 0; i < FT_MAX_CPUS / 64; i++)
		if (a->words[i] & b->words[i])
			return true;
	return false;
}

static int64_t seq_step(uint32_t from, uint32_t to)
{
	return (int32_t)(to - from);
}

static bool has_own_time(const struct ft_record *record)
{
	return is_timed(record->event) && !ft_is_unstamped(record->event, ft_time(record));
}

/* The records on one side of a jump, nearest first. */
struct side {
	struct cpu_set cpus;
	size_t count, timed_count;
	struct ft_record timed[SIDE_RECORDS];
};

/* Reads up to @count records from @offset on, forwards or backwards, as far as the next jump. */
static struct side read_side(struct walk *walk, uint64_t offset, int direction, uint64_t count)
{
	uint8_t times[FT_MAX_CPUS] = { 0 };
	struct side side = { 0 };
	union any_record any;
	uint32_t seq = 0;

	for (size_t i = 0; i < MIN(count, SIDE_RECORDS) && walk_fetch(walk, offset, &any); i++) {
		const struct ft_record *record = &any.overhead;

		if (i && llabs(seq_step(seq, record->seq)) > SANITIZER_WINDOW)
			break;
		seq = record->seq;
		side.count++;
		offset += direction * (int64_t)RECORD_SIZE;
		add_cpu(&side.cpus, record->cpu);
		if (has_own_time(record) && times[record->cpu]++ < TIMES_PER_CPU)
			side.timed[side.timed_count++] = *record;
	}
	return side;
}

static bool has_wide_times(const struct side *side)
{
	size_t wide = 0;

	for (size_t i = 0; i < side->timed_count; i++)
		wide += ft_time(&side->timed[i]) > UINT32_MAX;
	return 2 * wide > side->timed_count;
}

void part_read_start(struct stream_parts *parts, struct stream_part *part, struct walk *walk,
		     uint64_t end)
{
	struct side side = read_side(walk, part->offset, 1, (end - part->offset) / RECORD_SIZE);

	part->start_time = side.timed_count ? (int64_t)ft_time(side.timed) : -1;
	parts->has_wide_times |= has_wide_times(&side);
}

/* A few wrong times must not turn loss into a joint, so most pairs of times must agree. */
static bool most_times_fall(const struct side *before, const struct side *after, bool by_cpu)
{
	size_t pairs = 0, falling = 0;

	for (const struct ft_record *a = before->timed; a < before->timed + before->timed_count;
	     a++) {
		for (const struct ft_record *b = after->timed;
		     b < after->timed + after->timed_count; b++) {
			uint64_t from = ft_time(a), to = ft_time(b);

			if (by_cpu && a->cpu != b->cpu)
				continue;
			pairs++;
			falling += to < from && !wraps_at(32, from, to) &&
				   !wraps_at(FT_TIME_BITS, from, to);
		}
	}
	return pairs >= FEW_RECORDS && 4 * falling > 3 * pairs;
}

/*
 * The clocks of CPUs can differ, so one that is on both sides must fall back itself. That alone
 * is too little, since it may have a single time on a side.
 */
static bool time_falls_back(const struct side *before, const struct side *after)
{
	return most_times_fall(before, after, false) &&
	       (!share_a_cpu(&before->cpus, &after->cpus) || most_times_fall(before, after, true));
}

struct jump {
	int64_t seq_step;
	bool time_falls_back;
	bool has_wide_times; /* before it */
	bool is_clear; /* it does not lie among a few records that are out of place */
	bool changes_cpus; /* its two sides share none */
};

/* For a jump to @offset, from the record that ends at @from. */
static struct jump read_jump(struct walk *walk, uint64_t from, uint64_t offset, int64_t step)
{
	struct side before = read_side(walk, from - RECORD_SIZE, -1, from / RECORD_SIZE);
	struct side after = read_side(walk, offset, 1, SIDE_RECORDS);

	return (struct jump){ step, time_falls_back(&before, &after), has_wide_times(&before),
			      MIN(before.count, after.count) >= FEW_RECORDS,
			      !share_a_cpu(&before.cpus, &after.cpus) };
}

/* Whether the next records stay away from the number that the trace had come to. */
static bool jump_lasts(struct walk *walk, int64_t step)
{
	uint32_t last = walk->before.last.overhead.seq;
	union any_record any;

	for (size_t i = 1;
	     i < OUT_OF_RANGE_RECORDS && walk_fetch(walk, walk->offset + i * RECORD_SIZE, &any);
	     i++) {
		int64_t ahead = seq_step(last, any.overhead.seq);

		if (ahead <= SANITIZER_WINDOW &&
		    ahead > (llabs(step) > SANITIZER_WINDOW ? -SANITIZER_WINDOW : 0))
			return false;
	}
	return true;
}

/* Whether the record fills a gap among those before it, and so has only come late. */
static bool fills_gap(struct walk *walk)
{
	uint32_t seq = walk->trail.last.overhead.seq;
	union any_record any;

	for (uint64_t back = 1; back <= MIN(walk->offset / RECORD_SIZE, SANITIZER_WINDOW + 1) &&
				walk_fetch(walk, walk->offset - back * RECORD_SIZE, &any);
	     back++) {
		int64_t step = seq_step(any.overhead.seq, seq);

		if (step >= 0)
			return step && step <= SANITIZER_WINDOW;
	}
	return false;
}

static bool may_be_joint(const struct jump *jump)
{
	return jump->seq_step < -SANITIZER_WINDOW || jump->time_falls_back || jump->changes_cpus;
}

/* Whether the walk has come to a jump that rule 2 could not mend. */
static bool find_jump(struct walk *walk, struct jump *jump)
{
	int64_t step = seq_step(walk->before.last.overhead.seq, walk->trail.last.overhead.seq);

	if (!walk->before.started || (step > 0 && step <= SANITIZER_WINDOW) ||
	    !jump_lasts(walk, step))
		return false;
	*jump = read_jump(walk, walk->before_end, walk->offset, step);
	if (!jump->is_clear)
		return false;
	return llabs(step) > SANITIZER_WINDOW || (may_be_joint(jump) && !fills_gap(walk));
}

bool break_may_be_joint(struct walk *walk)
{
	struct jump jump;

	return find_jump(walk, &jump) && may_be_joint(&jump);
}

struct piece {
	struct stream_part part;
	struct jump jump; /* that leads to it */
	uint64_t records;
	uint32_t ticks_before; /* from the last time of the piece before, on a clock of 32 bits */
	int64_t lowest, highest; /* of its sequence numbers, unwrapped */
	bool has_times;
	bool has_local_events; /* and not only IPIs */
	struct cpu_set cpus;
	struct cpu_set later_cpus; /* its own, and those up to the next joint that is certain */
};

struct pieces {
	struct piece *items;
	size_t count, capacity;
	bool wraps_often; /* the clock has been seen to wrap at 32 bits */
	double ticks; /* that pass within the pieces */
	/* While they are measured: */
	struct piece *current;
	uint64_t index, time;
	int64_t seq;
};

/* Adds the pieces from the first record of @part up to the offset @end. */
static int cut_part(struct pieces *pieces, struct walk *walk, const struct stream_part *part,
		    uint64_t end)
{
	struct piece piece = { .part = *part };
	union any_record last, first;
	enum step step;
	int err;

	walk->next = walk->sound_end = part->first * RECORD_SIZE;
	walk->trail = (struct trail){ 0 };
	if (part->first && walk_fetch(walk, walk->next - RECORD_SIZE, &last) &&
	    walk_fetch(walk, walk->next, &first))
		piece.jump = read_jump(walk, walk->next, walk->next,
				       seq_step(last.overhead.seq, first.overhead.seq));
	err = array_add(pieces, piece);
	while (!err && (step = walk_on(walk, end)) != STEP_END && step != STEP_FOLLOWS) {
		if (step != STEP_BREAK || !find_jump(walk, &piece.jump))
			continue;
		piece.part = (struct stream_part){ .first = walk->offset / RECORD_SIZE };
		piece.part.offset = part->offset + (piece.part.first - part->first) * RECORD_SIZE;
		err = array_add(pieces, piece);
	}
	return err ?: walk->err;
}

static int measure_pieces(void *context, const void *records, size_t count)
{
	struct pieces *pieces = context;

	for (const struct ft_record *record = records; count--; record++, pieces->index++) {
		struct piece *piece = pieces->current;

		if (piece + 1 < pieces->items + pieces->count &&
		    piece[1].part.first == pieces->index)
			piece = ++pieces->current;
		pieces->seq += seq_step((uint32_t)pieces->seq, record->seq);
		if (!piece->records++)
			piece->lowest = piece->highest = pieces->seq;
		piece->lowest = MIN(piece->lowest, pieces->seq);
		piece->highest = MAX(piece->highest, pieces->seq);
		add_cpu(&piece->cpus, record->cpu);
		piece->has_local_events |= record->event < FT_SEND_RESCHED;
		if (!has_own_time(record))
			continue;
		if (piece->has_times) {
			pieces->wraps_often |= wraps_at(32, pieces->time, ft_time(record));
			pieces->ticks += (double)ft_time(record) - (double)pieces->time;
		} else {
			piece->ticks_before = (uint32_t)(ft_time(record) - pieces->time);
		}
		piece->has_times = true;
		pieces->time = ft_time(record);
	}
	return 0;
}

/* Whether the records that are missing before @piece can have taken until the clock came round. */
static bool may_hide_wrap(const struct pieces *pieces, const struct piece *piece)
{
	double usual_ticks = (double)piece->jump.seq_step * pieces->ticks / (double)pieces->index;

	return !piece->jump.has_wide_times &&
	       (pieces->wraps_often || SLOWEST_PACE * usual_ticks >= piece->ticks_before);
}

/* No loss makes numbers or times fall, but a clock of 32 bits can wrap during one. */
static bool is_set_back(const struct pieces *pieces, const struct piece *piece)
{
	const struct jump *jump = &piece->jump;

	return jump->seq_step <= -OUT_OF_RANGE_RECORDS ||
	       (jump->time_falls_back && !may_hide_wrap(pieces, piece));
}

static void gather_later_cpus(struct pieces *pieces)
{
	struct cpu_set cpus = { 0 };

	for (size_t i = pieces->count; i--;) {
		struct piece *piece = &pieces->items[i];

		add_cpus(&cpus, &piece->cpus);
		piece->later_cpus = cpus;
		if (piece->part.stray_bytes || is_set_back(pieces, piece))
			cpus = (struct cpu_set){ 0 };
	}
}

/*
 * Makes @whole take in the pieces that only loss parts from it. Returns the first that it leaves.
 */
static struct piece *join_pieces(const struct pieces *pieces, struct piece *whole)
{
	struct piece *next = whole + 1;
	uint64_t numbers;

	for (; next < pieces->items + pieces->count && !next->part.stray_bytes &&
	       !is_set_back(pieces, next) && share_a_cpu(&whole->cpus, &next->later_cpus);
	     next++) {
		whole->records += next->records;
		whole->lowest = MIN(whole->lowest, next->lowest);
		whole->highest = MAX(whole->highest, next->highest);
		add_cpus(&whole->cpus, &next->cpus);
	}
	numbers = (uint64_t)(whole->highest - whole->lowest) + 1;
	whole->part.lost = numbers - MIN(numbers, whole->records);
	return next;
}

static int make_parts(struct stream_parts *parts, struct pieces *pieces)
{
	/* One recording has two streams for each CPU, of which one holds its IPIs. */
	struct cpu_set previous = { 0 }, recorded[2] = { 0 };
	unsigned int recording = 0;
	int err = 0;

	gather_later_cpus(pieces);
	parts->count = 0;
	for (struct piece *piece = pieces->items, *next;
	     piece < pieces->items + pieces->count && !err; piece = next) {
		bool only_ipis = !piece->has_local_events;

		next = join_pieces(pieces, piece);
		piece->part.continues =
			!is_set_back(pieces, piece) && share_a_cpu(&previous, &piece->cpus);
		if (!piece->part.continues && share_a_cpu(&recorded[only_ipis], &piece->cpus)) {
			memset(recorded, 0, sizeof(recorded));
			recording++;
		}
		piece->part.recording = recording;
		previous = piece->cpus;
		add_cpus(&recorded[only_ipis], &piece->cpus);
		err = array_add(parts, piece->part);
	}
	return err;
}

int parts_split_at_jumps(struct stream_parts *parts, const struct record_file *file)
{
	static const struct stream_visitor measurer = { .visit = measure_pieces };
	struct walk walk = { file->kind, file->foreign, file->size, .file = file };
	struct pieces pieces = { 0 };
	int err = 0;

	for (size_t i = 0; i < parts->count && !err; i++)
		err = cut_part(&pieces, &walk, &parts->items[i],
			       MIN(part_end(parts, i), record_file_count(file)) * RECORD_SIZE);
	pieces.current = pieces.items;
	if (!err)
		err = record_file_scan(file, &measurer, &pieces) ?: make_parts(parts, &pieces);
	free(walk.buffer);
	free(pieces.items);
	return err;
}
