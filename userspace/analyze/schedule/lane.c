// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "analyze/schedule/lane.h"
#include "base/common.h"
#include "base/message.h"
#include "base/progress.h"
#include "core/byte_order.h"
#include "input/reader.h"

/* A RELEASE looks at the next record's time, and if that is a NAME, at the one behind it. */
#define LOOKAHEAD 2
/* A RELEASE that is earlier than this is a stray too, so that garbage cannot fill the memory. */
#define MAX_EARLY_NS NS_PER_S
#define BLOCKS_PER_PLACE 16

int lane_open(struct lane *lane, const struct stream *stream, size_t block_records)
{
	int err;

	*lane = (struct lane){ .block_records = block_records };
	err = stream_open_raw(&lane->file, stream->input, stream->info);
	if (err) {
		lane->file.fd = -1;
		return err;
	}
	lane->keys = malloc((block_records + 1) * sizeof(*lane->keys));
	lane->records = malloc((block_records + LOOKAHEAD) * sizeof(*lane->records));
	return lane->keys && lane->records ? 0 : fail_errno(ENOMEM, "%s", lane->file.path);
}

void lane_close(struct lane *lane)
{
	if (lane->file.fd >= 0)
		close(lane->file.fd);
	free(lane->keys);
	free(lane->records);
	free(lane->places.items);
}

/* How much later a RELEASE is than the record behind it. */
static inline int64_t lead_of(const struct st_record *record, const struct st_record *end,
			      int64_t time)
{
	return record->type == ST_RELEASE && record + 1 < end ?
		       time - sched_record_time(record + 1, end) :
		       0;
}

static void find_keys(struct lane *lane)
{
	const struct st_record *record = lane->records, *end = record + lane->held;
	int64_t latest = MAX(lane->end.time, 1), reach = lane->end.reach;
	int64_t *key = lane->keys, *last = key + lane->count;

	lane->has_strays = false;
	for (; key < last; key++, record++) {
		int64_t time = sched_record_time(record, end), lead = lead_of(record, end, time);

		if (__builtin_expect(time < latest || lead > MAX_EARLY_NS, 0)) {
			*key = time < 0 ? INVALID : STRAY;
			lane->has_strays = true;
		} else if (lead > 0) {
			*key = EARLY;
			reach = MAX(reach, time);
		} else {
			*key = sched_record_key(record, latest = time);
		}
	}
	*key = BLOCK_END;
	lane->end =
		(struct lane_place){ lane->end.index + lane->count, latest, MAX(reach, latest) };
}

static int note_place(struct lane *lane)
{
	size_t count = lane->places.count;

	if (lane->end.index != count * BLOCKS_PER_PLACE * (uint64_t)lane->block_records)
		return 0;
	return array_add(&lane->places, lane->end);
}

bool lane_read(struct lane *lane)
{
	const size_t size = sizeof(struct st_record);
	uint64_t left = record_file_count(&lane->file) - lane->end.index;

	lane->count = MIN(left, lane->block_records);
	lane->held = MIN(left, lane->count + LOOKAHEAD);
	if (left && !lane->err)
		lane->err = note_place(lane) ?:
				    record_file_read_bytes(&lane->file, lane->end.index * size,
							   lane->records, lane->held * size);
	if (lane->err)
		lane->count = 0;
	if (lane->file.foreign)
		st_records_from_foreign(lane->records, lane->records, lane->held);
	find_keys(lane);
	progress_advance(lane->count * size / 2); /* a merge takes two passes */
	return lane->count;
}

void lane_seek(struct lane *lane, int64_t time)
{
	lane->end = (struct lane_place){ 0 };
	array_for_each(place, &lane->places)
		if (place->reach < time)
			lane->end = *place;
}
