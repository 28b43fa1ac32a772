// SPDX-License-Identifier: GPL-2.0-only
#include <byteswap.h>
#include <stdbool.h>

#include "core/byte_order.h"

static __u64 move_field(__u64 word, __u64 mask, unsigned int from_shift, unsigned int to_shift)
{
	return (word >> from_shift & mask) << to_shift;
}

/* Bitfields lie at the other end of their word in the other byte order. */
static __u64 move_stamp(__u64 stamp, bool from_big)
{
	return move_field(stamp, FT_TIME_MASK, FT_TIME_SHIFT(from_big), FT_TIME_SHIFT(!from_big)) |
	       move_field(stamp, 0xffff, FT_PID_SHIFT(from_big), FT_PID_SHIFT(!from_big));
}

static __u8 move_flags(__u8 flags, bool from_big)
{
	return move_field(flags, 3, FT_TYPE_SHIFT(from_big), FT_TYPE_SHIFT(!from_big)) |
	       move_field(flags, 1, FT_IRQ_FLAG_SHIFT(from_big), FT_IRQ_FLAG_SHIFT(!from_big)) |
	       move_field(flags, 31, FT_IRQ_COUNT_SHIFT(from_big), FT_IRQ_COUNT_SHIFT(!from_big));
}

void ft_records_from_foreign(struct ft_record *to, const struct ft_record *from, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		to[i] = from[i];
		to[i].stamp = move_stamp(bswap_64(from[i].stamp), !FT_BIG_ENDIAN);
		to[i].seq = bswap_32(from[i].seq);
		to[i].flags = move_flags(from[i].flags, !FT_BIG_ENDIAN);
	}
}

void ft_records_to_foreign(struct ft_record *to, const struct ft_record *from, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		to[i] = from[i];
		to[i].stamp = bswap_64(move_stamp(from[i].stamp, FT_BIG_ENDIAN));
		to[i].seq = bswap_32(from[i].seq);
		to[i].flags = move_flags(from[i].flags, FT_BIG_ENDIAN);
	}
}

/* `forced` is the lowest bit on little-endian machines and the highest on big-endian ones. */
static __u64 move_completion(__u64 word)
{
	return FT_BIG_ENDIAN ? word >> 1 | word << 63 : word << 1 | word >> 63;
}

static void convert_timed(struct st_record *record)
{
	struct st_record swapped = *record;

	swapped.word = bswap_64(record->word);
	record->time = bswap_64(record->time);
	if (st_is_stock(&swapped) || st_is_fact(record) || record->type == ST_RELEASE ||
	    record->type == ST_SWITCH_AWAY || record->type == ST_SYS_RELEASE)
		record->word = swapped.word;
	else if (record->type == ST_COMPLETION)
		record->word = move_completion(swapped.word);
	else if (record->type == ST_SWITCH_TO)
		record->half[0] = bswap_32(record->half[0]);
}

void st_records_from_foreign(struct st_record *to, const struct st_record *from, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct st_record record = from[i];

		record.pid = bswap_16(record.pid);
		record.job = bswap_32(record.job);
		if (record.type == ST_PARAM) {
			record.param.cost = bswap_32(record.param.cost);
			record.param.period = bswap_32(record.param.period);
			record.param.phase = bswap_32(record.param.phase);
		} else if (record.type != ST_NAME) {
			convert_timed(&record);
		}
		to[i] = record;
	}
}
