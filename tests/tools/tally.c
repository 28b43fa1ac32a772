// SPDX-License-Identifier: GPL-2.0-only
/*
 * tally PID|all FILE...: counts one task's records in raw files from a stock kernel, as JSON.
 * Files whose names begin with "sched" hold schedules. It shares no reader with preen.
 *
 *   SWITCH_TO, CXS_START, ...   the records of that kind; absent if none
 *   real_time                   the same for overhead records of type real-time
 *   names, states, priorities   for each value, the records that have it
 *   last_name, tgid             from the latest record
 *   interrupts                  the sum of their counts in overhead records
 *   broken                      schedule records, of any task, that contradict those before them
 */
#include <err.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "capture/manifest.h"

#define ANY_PID UINT64_MAX

struct tally {
	uint64_t pid;
	uint64_t records[FT_EVENT_IDS];
	uint64_t real_time[FT_EVENT_IDS];
	uint64_t interrupts;
	uint64_t broken;
	uint64_t named_at;
	json_t *json;
};

static void bump(json_t *object, const char *key)
{
	json_int_t count = json_integer_value(json_object_get(object, key));

	json_object_set_new(object, key, json_integer(count + 1));
}

static void read_overheads(struct tally *tally, FILE *file)
{
	struct ft_record record;

	while (fread_unlocked(&record, sizeof(record), 1, file)) {
		if (tally->pid != ANY_PID && ft_pid(&record) != (uint16_t)tally->pid)
			continue;
		tally->records[record.event]++;
		tally->interrupts += ft_irq_count(&record);
		tally->real_time[record.event] += ft_task_type(&record) == FT_TASK_REAL_TIME;
	}
}

static void count_name(struct tally *tally, const struct st_record *name, uint64_t time)
{
	char text[ST_NAME_SIZE + 1] = "";

	memcpy(text, name->name, ST_NAME_SIZE);
	bump(json_object_get(tally->json, "names"), text);
	if (time >= tally->named_at) {
		tally->named_at = time;
		json_object_set_new(tally->json, "last_name", json_text(text));
	}
}

static void count_schedule(struct tally *tally, const struct st_record *record)
{
	static const char *const types[ST_TYPE_END] = {
		[ST_SWITCH_TO] = "SWITCH_TO",
		[ST_SWITCH_AWAY] = "SWITCH_AWAY",
		[ST_BLOCK] = "BLOCK",
		[ST_RESUME] = "RESUME",
	};
	char text[16];

	bump(tally->json, types[record->type]);
	json_object_set_new(tally->json, "tgid", json_integer(st_tgid(record)));
	snprintf(text, sizeof(text), "%d", st_priority(record));
	bump(json_object_get(tally->json, "priorities"), text);
	snprintf(text, sizeof(text), "%c%s", ST_STATE_LETTERS[st_state(record)],
		 st_state(record) == ST_STATE_PREEMPTED ? "+" : "");
	if (record->type == ST_SWITCH_AWAY)
		bump(json_object_get(tally->json, "states"), text);
}

/* @running is the pid on the CPU, 0 for the idle task, and -1 until the first switch. */
static bool follows(const struct st_record *record, int64_t *running)
{
	int64_t before = *running, pid = st_pid(record);

	if (record->type == ST_RESUME)
		return pid != before;
	*running = record->type == ST_SWITCH_AWAY ? 0 : pid;
	return before < 0 || before == (record->type == ST_SWITCH_TO ? 0 : pid);
}

static void read_schedule(struct tally *tally, FILE *file)
{
	struct st_record record, previous = { 0 };
	int64_t running = -1;
	uint64_t time = 0;

	for (; fread_unlocked(&record, sizeof(record), 1, file); previous = record) {
		bool named = previous.type == ST_NAME;

		tally->broken += named && !st_names(&previous, &record);
		if (st_is_fact(&record)) {
			tally->broken += record.time < time;
			time = record.time;
			continue;
		}
		if (!st_is_stock(&record)) {
			tally->broken += record.type != ST_NAME;
			continue;
		}
		tally->broken += !follows(&record, &running) || record.time < time;
		time = record.time;
		if (tally->pid != ANY_PID && st_pid(&record) != tally->pid)
			continue;
		count_schedule(tally, &record);
		if (named)
			count_name(tally, &previous, record.time);
	}
}

static void add_overheads(json_t *object, const uint64_t counts[FT_EVENT_IDS])
{
	static struct event_table table;

	event_table_init(&table);
	for (unsigned int id = 0; id < FT_EVENT_IDS; id++) {
		const struct event *event = event_by_id(&table, id);
		char name[EVENT_NAME_SIZE + 8] = "MARKED";

		if (event && event_is_pair(event))
			snprintf(name, sizeof(name), "%s_%s", event->name,
				 id == event->id ? "START" : "END");
		else if (event)
			snprintf(name, sizeof(name), "%s", event->name);
		if (counts[id])
			json_object_set_new(object, name, json_integer((json_int_t)counts[id]));
	}
}

int main(int argc, char **argv)
{
	static struct tally tally = { .pid = ANY_PID };

	if (argc < 3 || (strcmp(argv[1], "all") && parse_count(argv[1], INT_MAX, &tally.pid)))
		errx(2, "usage: tally PID|all FILE...");
	tally.json = json_pack("{s{}s{}s{}s{}}", "real_time", "names", "states", "priorities");
	for (int i = 2; i < argc; i++) {
		FILE *file = fopen(argv[i], "r");

		if (!file)
			err(1, "%s", argv[i]);
		if (strncmp(basename(argv[i]), "sched", strlen("sched")))
			read_overheads(&tally, file);
		else
			read_schedule(&tally, file);
		fclose(file);
	}
	add_overheads(tally.json, tally.records);
	add_overheads(json_object_get(tally.json, "real_time"), tally.real_time);
	json_object_set_new(tally.json, "interrupts", json_integer((json_int_t)tally.interrupts));
	json_object_set_new(tally.json, "broken", json_integer((json_int_t)tally.broken));
	json_dumpf(tally.json, stdout, JSON_SORT_KEYS);
	putchar('\n');
	return 0;
}
