// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analyze/schedule/clash.h"
#include "analyze/schedule/strays.h"
#include "base/common.h"
#include "base/message.h"
#include "base/parallel.h"
#include "clean/relay.h"

#define HELD_STRAYS ((size_t)1 << 17)

/* The lanes are searched at once, and their results are taken over in order. */
struct search {
	struct lane *lane;
	ARRAY_OF(struct held_record) found;
	size_t enough; /* with so many, it pauses until they have been taken over */
	bool is_over;
	struct clash_search clashes;
	uint64_t invalid_records;
	bool stock;
};

static int note_switch(struct search *search, const struct lane *lane, size_t index)
{
	const struct st_record *record = &lane->records[index];

	if (record->type != ST_SWITCH_TO || lane->keys[index] == INVALID)
		return 0;
	search->stock |= st_is_stock(record);
	return clash_add_switch(&search->clashes, record, lane->file.path);
}

/* Where no switch of a block is a stray, its first and its last switch stand for all. */
static int note_switches(struct search *search, const struct lane *lane, bool has_strays)
{
	size_t first = 0, last = lane->count - 1;
	int err = 0;

	while (first < last && lane->records[first].type != ST_SWITCH_TO)
		first++;
	while (first < last && lane->records[last].type != ST_SWITCH_TO)
		last--;
	for (size_t i = first; i < last && !err; i = has_strays ? i + 1 : last)
		err = note_switch(search, lane, i);
	return err ?: note_switch(search, lane, last);
}

static int add_stray(struct search *search, const struct lane *lane, const struct st_record *record)
{
	int64_t time = sched_record_time(record, lane->records + lane->held);
	struct held_record stray = { sched_record_key(record, time), sched_record_pid(record, time),
				     *record };

	return array_add(&search->found, stray);
}

static int survey_block(struct search *search, const struct lane *lane)
{
	bool has_stray_switch = false;
	int err = 0;

	for (size_t i = 0; lane->has_strays && i < lane->count && !err; i++) {
		if (lane->keys[i] >= EARLY)
			continue;
		has_stray_switch |= lane->records[i].type == ST_SWITCH_TO;
		if (lane->keys[i] == INVALID)
			search->invalid_records++;
		else
			err = add_stray(search, lane, &lane->records[i]);
	}
	return err ?: note_switches(search, lane, has_stray_switch);
}

static int search_on(void *searches, size_t index)
{
	struct search *search = (struct search *)searches + index;
	int err = 0;

	while (!err && !search->is_over && search->found.count < search->enough) {
		search->is_over = !lane_read(search->lane);
		err = search->is_over ? search->lane->err : survey_block(search, search->lane);
	}
	return err;
}

static int take_over(struct strays *strays, struct clash_search *clashes, struct search *search)
{
	int err = 0;

	do {
		err = search_on(search, 0);
		array_for_each(stray, &search->found)
			err = err ?: time_queue_add(&strays->queue, stray);
		search->found.count = 0;
	} while (!err && !search->is_over);
	strays->invalid_records += search->invalid_records;
	strays->stock |= search->stock;
	return err ?: clash_take_file(clashes, &search->clashes);
}

int strays_find(struct strays *strays, struct lane *lanes, size_t count)
{
	struct search *searches = calloc(count + 1, sizeof(*searches));
	struct clash_search clashes = { 0 };
	uint64_t records = 0;
	int err = 0;

	*strays = (struct strays){ .queue = { .row_size = sizeof(struct held_record),
					      .held_rows = HELD_STRAYS } };
	if (!searches)
		return fail(ENOMEM, "out of memory");
	for (size_t i = 0; i < count; i++) {
		searches[i].lane = &lanes[i];
		searches[i].enough = HELD_STRAYS / 4 / count + 1;
		records += record_file_count(&lanes[i].file);
	}
	if (records >= RELAY_WORTH_RECORDS)
		err = parallel_run(count, search_on, searches);
	for (size_t i = 0; i < count; i++) {
		err = err ?: take_over(strays, &clashes, &searches[i]);
		free(searches[i].found.items);
		free(searches[i].clashes.closed.items);
	}
	err = err ?: clash_refuse(&clashes) ?: time_queue_sort(&strays->queue);
	free(clashes.closed.items);
	free(searches);
	return err;
}
