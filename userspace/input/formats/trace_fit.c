// SPDX-License-Identifier: GPL-2.0-only
/* How well some bytes read as overhead or sched_trace records, and in which byte order. */
#include <string.h>

#include "input/formats/trace.h"
#include "core/byte_order.h"
#include "core/events.h"

/* Neighbours differ by numbers of at most this many bits. */
#define NEAR_SEQ_BITS 12
#define NEAR_TICK_BITS 32
#define NEAR_NS_BITS 40

/* No schedule has a time that is 36 years from boot, but a pointer or text reads as one. */
#define MAX_NS_BITS 60

/* Less than one record can change a share by, so it only settles a tie. */
#define TIE_BREAK 1e-9

/* One reading of the bytes, in one byte order. */
struct reading {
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

#define KNOWN_ID(name, id, kind, ...) \
	|| event == (id) || (event == FT_END(id) && EVENT_##kind <= EVENT_LOCK_PAIR)

static bool is_known(unsigned int event)
{
	return event == FT_MARKED FT_EVENTS(KNOWN_ID);
}

static bool is_usual(const struct ft_record *record)
{
	return is_known(record->event) && !record->padding;
}

/* Damage and forks each spoil some clues, so any two will do. */
static unsigned int count_clues(const struct ft_record *record, const struct ft_record *previous,
				bool is_first)
{
	unsigned int seq_bits = bits_between(record->seq, previous->seq);
	unsigned int tick_bits = bits_between(ft_time(record), ft_time(previous));

	return is_usual(record) + (is_usual(record) && is_first) +
	       (record->seq == previous->seq + 1) + (seq_bits && seq_bits <= NEAR_SEQ_BITS) +
	       (tick_bits && tick_bits <= NEAR_TICK_BITS && is_usual(record));
}

static struct reading read_overheads(const unsigned char *data, size_t size, bool foreign)
{
	struct ft_record record, previous = { 0 }, last_usual = { 0 };
	struct reading reading = { 0 };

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
			    is_usual(&record) ? count_clues(&record, &last_usual, false) : 0);
		reading.sensible += record.event && valid_type && clues >= 2;
		reading.bits += bits_between(record.seq, previous.seq) +
				bits_between(ft_time(&record), ft_time(&previous)) +
				bits_in(ft_irq_count(&record)) + (valid_type ? 0 : 16);
		previous = record;
		if (is_usual(&record))
			last_usual = record;
	}
	return reading;
}

static bool is_task_name(const char *name)
{
	for (size_t i = 0; i < ST_NAME_SIZE && name[i]; i++)
		if ((unsigned char)name[i] < ' ')
			return false;
	return name[0];
}

static bool is_sensible(const struct st_record *record, uint64_t previous_time)
{
	if (record->type == ST_NAME)
		return is_task_name(record->name);
	if (record->type == ST_PARAM)
		return !record->job && record->param.period;
	if (record->type == ST_RELEASE && record->word < record->time)
		return false;
	return bits_in(record->time) <= MAX_NS_BITS &&
	       (!previous_time || bits_between(record->time, previous_time) <= NEAR_NS_BITS);
}

static struct reading read_schedule(const unsigned char *data, size_t size, bool foreign)
{
	struct reading reading = { 0 };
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
		reading.sensible += is_sensible(&record, time);
		reading.bits += bits_in(record.job);
		if (record.type == ST_PARAM) {
			reading.bits += bits_in(record.param.cost) + bits_in(record.param.period);
		} else if (record.type != ST_NAME) {
			reading.bits += bits_between(record.time, time);
			time = record.time;
		}
	}
	return reading;
}

static struct fit fit_as(struct reading (*read)(const unsigned char *, size_t, bool),
			 size_t record_size, const struct look *look)
{
	struct reading native = read(look->data, look->size, false);
	struct reading foreign = read(look->data, look->size, true);
	/* Chance alone moves a record or two by a few bits. */
	bool is_foreign = foreign.bits + 8 + foreign.records < native.bits;
	const struct reading *best = is_foreign ? &foreign : &native;
	double share = best->records ? (double)best->sensible / (double)best->records : 0;

	/* A record or two can read well as either kind. Then the size decides, and then the name.
	 */
	return (struct fit){ share + TIE_BREAK * (2 * !(look->size % record_size) + look->is_named),
			     is_foreign != FT_BIG_ENDIAN };
}

struct fit trace_fit_overheads(const struct look *look)
{
	struct fit fit = fit_as(read_overheads, sizeof(struct ft_record), look);

	/* A quiet msg device gives a few records, and LITMUS^RT leaves garbage in their padding. */
	if (look->is_named && !look->is_text && !(look->size % sizeof(struct ft_record)) &&
	    look->size <= 4 * sizeof(struct ft_record))
		fit.strength = MAX(fit.strength, FIT_NAME);
	return fit;
}

struct fit trace_fit_schedule(const struct look *look)
{
	return fit_as(read_schedule, sizeof(struct st_record), look);
}
