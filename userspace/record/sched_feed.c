// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/time_sort.h"
#include "core/sched_order.h"
#include "record/sched_feed.h"

#define SHORT_PIDS 65536
#define USUAL_WAITING 16384
/* A pipe that falls silent holds the others back only until this many wait. */
#define MAX_WAITING ((size_t)1 << 20)

int sched_feed_begin(struct sched_feed *feed, const struct schedule_visitor *visitor, void *context)
{
	*feed = (struct sched_feed){ .names = calloc(SHORT_PIDS, sizeof(*feed->names)),
				     .followed =
					     calloc((1 << ST_PID_BITS) / 64, sizeof(uint64_t)) };
	if (!feed->names || !feed->followed)
		return -ENOMEM;
	return array_reserve(&feed->waiting, USUAL_WAITING) ?:
		       schedule_begin(&feed->schedule, visitor, context);
}

void sched_feed_free(struct sched_feed *feed)
{
	schedule_free(&feed->schedule);
	free(feed->waiting.items);
	free(feed->names);
	free(feed->followed);
}

static int hold(struct sched_feed *feed, const struct st_record *record, uint32_t pid, int64_t key)
{
	return array_add(&feed->waiting, (struct waiting_record){ key, pid, *record });
}

static bool is_exit(const struct st_record *record)
{
	return record->type == ST_SWITCH_AWAY && st_state_is_dead(st_state(record));
}

static inline bool is_followed(const struct sched_feed *feed, const struct st_record *record)
{
	uint32_t pid = st_pid(record);

	return feed->followed[pid / 64] >> pid % 64 & 1 ||
	       st_policy_is_real_time(st_policy(record));
}

/* Every exit matters, since a stream that is read later may show that the thread was real-time. */
static inline bool is_bystander(const struct sched_feed *feed, const struct st_record *record)
{
	return st_is_stock(record) && !is_followed(feed, record) && !is_exit(record);
}

/* A thread is named when it is first followed, since its NAME may have come long before. */
static int add_stock(struct sched_feed *feed, const struct st_record *record, int64_t time,
		     bool is_renamed)
{
	uint32_t pid = st_pid(record);
	uint64_t *word = &feed->followed[pid / 64], bit = UINT64_C(1) << pid % 64;
	struct st_record name = { .type = ST_NAME, .cpu = record->cpu, .pid = record->pid };

	if (is_followed(feed, record)) {
		memcpy(name.name, feed->names[record->pid], ST_NAME_SIZE);
		if ((is_renamed || !(*word & bit)) &&
		    hold(feed, &name, pid, sched_record_key(record, time)))
			return -ENOMEM;
		*word = is_exit(record) ? *word & ~bit : *word | bit;
	} else if (!is_exit(record)) {
		return 0;
	}
	return hold(feed, record, pid, sched_record_key(record, time));
}

static int add_record(struct sched_feed *feed, struct sched_lane *lane,
		      const struct st_record *record)
{
	int64_t time = sched_record_time(record, record + 1);
	bool is_renamed = st_names(&lane->name, record);

	if (lane->name.type && !is_renamed && hold(feed, &lane->name, lane->name.pid, 0))
		return -ENOMEM;
	lane->name.type = 0;
	if (record->type == ST_NAME) {
		lane->name = *record;
		memcpy(feed->names[record->pid], record->name, ST_NAME_SIZE);
		return 0;
	}
	if (time < 0 || record->type == ST_INTERRUPT || record->type == ST_IRQ_NAME)
		return 0;
	/* A release is often logged long before it is due. */
	if (record->type != ST_RELEASE && record->type != ST_SYS_RELEASE)
		lane->latest = MAX(lane->latest, time);
	if (st_is_stock(record))
		return add_stock(feed, record, time, is_renamed);
	return hold(feed, record, st_pid(record), sched_record_key(record, time));
}

static int sort_waiting(struct sched_feed *feed)
{
	return time_sort(feed->waiting.items, feed->waiting.count, sizeof(struct waiting_record));
}

static int feed_sorted(struct sched_feed *feed, int64_t time)
{
	struct waiting_record *next = feed->waiting.items, *end = next + feed->waiting.count;
	int err = 0;

	for (; !err && next < end && next->key / SCHED_RANKS <= time; next++)
		err = schedule_feed(&feed->schedule, &next->record, next->pid,
				    next->key / SCHED_RANKS);
	feed->waiting.count = end - next;
	memmove(feed->waiting.items, next, feed->waiting.count * sizeof(*next));
	return err;
}

int sched_feed_add(struct sched_feed *feed, struct sched_lane *lane,
		   const struct st_record *records, size_t count)
{
	int err = 0;

	for (const struct st_record *next = records; next < records + count && !err; next++) {
		/* Nearly all records of a busy machine need nothing done. */
		if (!lane->name.type && is_bystander(feed, next))
			lane->latest = MAX(lane->latest, sched_record_time(next, next + 1));
		else
			err = add_record(feed, lane, next);
	}
	if (err || feed->waiting.count < MAX_WAITING)
		return err;
	return sort_waiting(feed) ?:
		       feed_sorted(feed, feed->waiting.items[MAX_WAITING / 2].key / SCHED_RANKS);
}

int sched_feed_until(struct sched_feed *feed, int64_t time)
{
	return sort_waiting(feed) ?: feed_sorted(feed, time);
}
