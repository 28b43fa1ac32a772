// SPDX-License-Identifier: GPL-2.0-only
/* How well some bytes read as overhead or sched_trace records, and in which byte order. */
#include <string.h>

#include "input/formats/trace.h"
#include "input/parts/walk.h"
#include "core/byte_order.h"
#include "core/events.h"

/* Neighbours differ by numbers of at most this many bits. */
#define NEAR_SEQ_BITS 12
#define NEAR_TICK_BITS 32

/* Less than one record can change a share by, so it only settles a tie. */
#define TIE_BREAK 1e-9

/* One reading of the bytes, in one byte order. */
struct reading {
	size_t bytes; /* without stray ones */
	size_t records;
	size_t sensible;
	/* The bits that it takes to write the fields down: far more in the wrong byte order. */
	uint64_t bits;
};

static unsigned int bits_in(uint64_t value)
{
	return value ? 64 - __builtin_clzll(value) : 0;
}

static unsigned int bits_between(uint64_t a, uint64_t b)
{
	return bits_in(a > b ? a - b : b - a);
}

/* Damage and forks each spoil some clues, so any two will do. */
static unsigned int count_clues(const struct ft_record *record, const struct ft_record *previous,
				bool is_first)
{
	unsigned int seq_bits = bits_between(record->seq, previous->seq);
	unsigned int tick_bits = bits_between(ft_time(record), ft_time(previous));

	return is_usual_overhead(record) + (is_usual_overhead(record) && is_first) +
	       (record->seq == previous->seq + 1) + (seq_bits && seq_bits <= NEAR_SEQ_BITS) +
	       (tick_bits && tick_bits <= NEAR_TICK_BITS && is_usual_overhead(record));
}

static struct reading read_overheads(const unsigned char *data, size_t size, bool foreign)
{
	struct ft_record record, previous = { 0 }, last_usual = { 0 };
	struct reading reading = { .bytes = size };

	for (size_t at = 0; at + sizeof(record) <= size; at += sizeof(record)) {
		unsigned int clues;
		bool valid_type;

		if (is_all_zeros(data + at, sizeof(record)))
			continue;
		memcpy(&record, data + at, sizeof(record));
		if (foreign)
			ft_records_from_foreign(&record, &record, 1);
		valid_type = ft_task_type(&record) <= FT_TASK_UNKNOWN;
		reading.records++;
		/* The neighbour may be garbage. */
		clues = MAX(count_clues(&record, &previous, reading.records == 1),
			    is_usual_overhead(&record) ? count_clues(&record, &last_usual, false) :
							 0);
		reading.sensible += record.event && valid_type && clues >= 2;
		reading.bits += bits_between(record.seq, previous.seq) +
				bits_between(ft_time(&record), ft_time(&previous)) +
				bits_in(ft_irq_count(&record)) + (valid_type ? 0 : 16);
		previous = record;
		if (is_usual_overhead(&record))
			last_usual = record;
	}
	return reading;
}

static struct reading read_schedule(const unsigned char *data, size_t size, bool foreign)
{
	struct reading reading = { .bytes = size };
	struct st_record record;
	uint64_t time = 0;

	for (size_t at = 0; at + sizeof(record) <= size; at += sizeof(record)) {
		if (is_all_zeros(data + at, sizeof(record)))
			continue;
		memcpy(&record, data + at, sizeof(record));
		if (foreign)
			st_records_from_foreign(&record, &record, 1);
		reading.records++;
		if (record.type < ST_NAME || record.type >= ST_TYPE_END)
			continue;
		reading.sensible += is_sensible_sched(&record, time);
		reading.bits += st_is_fact(&record) ? 0 : bits_in(record.job);
		if (record.type == ST_PARAM) {
			reading.bits += bits_in(record.param.cost) + bits_in(record.param.period);
		} else if (record.type != ST_NAME) {
			reading.bits += bits_between(record.time, time);
			time = record.time;
		}
	}
	return reading;
}

static struct reading read_as(enum stream_kind kind, const struct look *look, bool foreign)
{
	struct walk walk = { kind, foreign, look->size, .bytes = look->data, .held = look->size };
	unsigned char records[DETECT_BYTES];
	const unsigned char *data = look->may_be_cut ? records : look->data;
	size_t size = look->may_be_cut ? walk_copy(&walk, records) : look->size;

	return kind == STREAM_SCHED ? read_schedule(data, size, foreign) :
				      read_overheads(data, size, foreign);
}

static bool reads_better(const struct reading *foreign, const struct reading *native,
			 const struct look *look)
{
	/* Stray bytes are only found in the right order, and bits mean nothing out of step. */
	if (look->may_be_cut && foreign->bytes != native->bytes)
		return foreign->sensible > native->sensible;
	/* Chance alone moves a record or two by a few bits. */
	return foreign->bits + 8 + foreign->records < native->bits;
}

static struct fit fit_as(enum stream_kind kind, const struct look *look)
{
	size_t record_size = stream_record_size(kind);
	struct reading native = read_as(kind, look, false), foreign = read_as(kind, look, true);
	bool is_foreign = reads_better(&foreign, &native, look);
	const struct reading *best = is_foreign ? &foreign : &native;
	double share = best->records ? (double)best->sensible / (double)best->records : 0;

	/*
	 * A record or two can read well as either kind. Then the size decides, and then the name.
	 */
	return (struct fit){ share + TIE_BREAK * (2 * !(look->size % record_size) + look->is_named),
			     is_foreign != FT_BIG_ENDIAN };
}

struct fit trace_fit_overheads(const struct look *look)
{
	struct fit fit = fit_as(STREAM_CPU, look);

	/* A quiet msg device gives a few records, and LITMUS^RT leaves garbage in their padding. */
	if (look->is_named && !look->is_text && !(look->size % sizeof(struct ft_record)) &&
	    look->size <= 4 * sizeof(struct ft_record))
		fit.strength = MAX(fit.strength, FIT_NAME);
	return fit;
}

struct fit trace_fit_schedule(const struct look *look)
{
	return fit_as(STREAM_SCHED, look);
}
