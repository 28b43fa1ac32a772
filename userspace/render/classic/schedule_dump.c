// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "analyze/schedule/merge.h"
#include "analyze/schedule/scan.h"
#include "base/text.h"
#include "base/time_sort.h"
#include "render/classic/lines.h"
#include "render/classic/schedule_dump.h"

#define TYPE_WIDTH 15
#define MS_WIDTH 6

struct timeless_record {
	int64_t pid; /* first, for time_sort() */
	struct st_record record;
};

struct dump {
	char types[ST_TYPE_END][TYPE_WIDTH + 1];
	ARRAY_OF(struct timeless_record) timeless;
	struct lines lines;
};

static char *put_time(char *at, const char *before, uint64_t ns)
{
	return put_text(put_milliseconds(put_text(at, before), MS_WIDTH, ns, (double)ns / 1e6),
			"ms");
}

static char *put_details(char *at, const struct st_record *record)
{
	switch (record->type) {
	case ST_NAME:
		return at +
		       text_printable(at, record->name, strnlen(record->name, ST_NAME_SIZE - 1));
	case ST_PARAM:
		at = put_time(at, "T=(cost:", record->param.cost);
		at = put_time(at, ", period:", record->param.period);
		at = put_time(at, ", phase:", record->param.phase);
		return decimal_put(put_text(at, "), part="), record->param.partition);
	case ST_RELEASE:
	case ST_SYS_RELEASE:
		return put_time(at, "", record->word);
	case ST_ACTION:
		return decimal_put(put_text(at, " action="), record->byte[0]);
	default:
		return at;
	}
}

static int print_record(struct dump *dump, const struct st_record *record, uint32_t pid,
			int64_t time)
{
	char *at =
		put_right(put_text(line_begin(&dump->lines), "["), 10, (uint64_t)time / NS_PER_MS);

	at = mempcpy(put_text(at, "] "), dump->types[record->type], TYPE_WIDTH);
	at = put_left(put_text(put_right(at, 5, pid), "/"), 5, record->job);
	at = put_right(put_text(at, " on CPU"), 3, record->cpu);
	return line_end(&dump->lines, put_details(put_text(at, " "), record));
}

static int print_timeless(struct dump *dump)
{
	int err = time_sort(dump->timeless.items, dump->timeless.count,
			    sizeof(struct timeless_record));

	array_for_each(held, &dump->timeless)
		err = err ?: print_record(dump, &held->record, held->pid, 0);
	dump->timeless.count = 0;
	return err;
}

static int take_record(void *context, const struct st_record *record, uint32_t pid, int64_t time)
{
	struct dump *dump = context;
	int err;

	if (!time)
		return array_add(&dump->timeless, (struct timeless_record){ pid, *record });
	err = dump->timeless.count ? print_timeless(dump) : 0;
	return err ?: print_record(dump, record, pid, time);
}

int print_schedule_records(const struct run *run)
{
	struct schedule damage = { 0 };
	struct dump dump = { 0 };
	int err;

	for (unsigned int type = ST_NAME; type < ST_TYPE_END; type++)
		snprintf(dump.types[type], sizeof(*dump.types), "%-*s", TYPE_WIDTH,
			 type == ST_SWITCH_AWAY ? "SWITCH_FROM" : st_type_name(type));
	err = schedule_merge(run, take_record, &dump, &damage.invalid_records);
	if (!err)
		err = print_timeless(&dump) ?: lines_flush(&dump.lines);
	if (!err)
		schedule_note_damage(&damage, run);
	free(dump.timeless.items);
	return err;
}
