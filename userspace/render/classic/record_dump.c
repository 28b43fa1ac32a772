// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "input/reader.h"
#include "render/classic/lines.h"
#include "render/classic/record_dump.h"

#define NAME_WIDTH 20

/* What a line has before its sequence number. */
struct line_start {
	char text[EVENT_RECORD_NAME_SIZE + sizeof(" seq:")];
	uint8_t length;
	bool is_named;
};

struct dump {
	struct line_start starts[FT_EVENT_IDS];
	uint32_t last_seq;
	struct lines lines;
};

struct kind_list {
	const struct event_table *events;
	bool seen[FT_EVENT_IDS];
};

/* NULL for the ids that these layouts give as numbers, among which are the NP sections'. */
static const char *name_of(const struct event_table *events, unsigned int id,
			   char name[EVENT_RECORD_NAME_SIZE])
{
	const struct event *event = event_by_id(events, id);

	if (!event || event->id == FT_ENTER_NP || event->id == FT_EXIT_NP)
		return NULL;
	return event_record_name(events, id, name);
}

static void prepare_start(struct line_start *start, const struct event_table *events,
			  unsigned int id)
{
	char room[EVENT_RECORD_NAME_SIZE];
	const char *name = name_of(events, id, room);

	start->is_named = name;
	if (name)
		snprintf(start->text, sizeof(start->text), "%-*s seq:", NAME_WIDTH, name);
	else
		snprintf(start->text, sizeof(start->text), "%*s%3u seq:", NAME_WIDTH - 3,
			 "event:", id);
	start->length = strlen(start->text);
}

static char *put_record(char *at, const struct line_start *start, const struct ft_record *record)
{
	static const char types[4][8] = { "BE      ", "RT      ", "UNKNOWN ", "UNKNOWN " };

	memcpy(at, start->text, sizeof(start->text));
	at = decimal_put(at + start->length, record->seq);
	*at = ' ';
	at = decimal_put(put_text(at + start->is_named, " pid:"), ft_pid(record));
	at = decimal_put(put_text(at, "  timestamp:"), ft_time(record));
	at = decimal_put(put_text(at, "  cpu:"), record->cpu);
	at = mempcpy(put_text(at, "  type:"), types[ft_task_type(record)], sizeof(*types));
	at = put_text(at, " irq:");
	*at++ = (char)('0' + ft_irq_flag(record));
	at = decimal_put_pair(put_text(at, " irqc:"), ft_irq_count(record));
	*at = ' ';
	return at + start->is_named;
}

static int dump_block(void *context, const void *records, size_t count)
{
	const struct ft_record *record = records;
	struct dump *dump = context;
	int err = 0;

	for (; count-- && !err; record++) {
		char *at = line_begin(&dump->lines);

		if (dump->last_seq && record->seq != dump->last_seq + 1)
			at = put_text(at, "==== non-consecutive sequence number ====\n");
		dump->last_seq = record->seq;
		err = line_end(&dump->lines, put_record(at, &dump->starts[record->event], record));
	}
	return err;
}

int print_records(const struct input *input)
{
	struct dump dump = { 0 };

	for (unsigned int id = 0; id < FT_EVENT_IDS; id++)
		prepare_start(&dump.starts[id], &input->manifest.events, id);
	printf("struct timestamp:\n"
	       "\t size              = %3zu\n"
	       "\t offset(seq_no)    = %3zu\n"
	       "\t offset(cpu)       = %3zu\n"
	       "\t offset(event)     = %3zu\n",
	       sizeof(struct ft_record), offsetof(struct ft_record, seq),
	       offsetof(struct ft_record, cpu), offsetof(struct ft_record, event));
	return stream_scan(input, input->manifest.streams, VIEW_RAW, &(struct stream_visitor){ .visit = dump_block }, &dump) ?:
		       lines_flush(&dump.lines);
}

static int list_block(void *context, const void *records, size_t count)
{
	struct kind_list *list = context;

	for (const struct ft_record *record = records; count--; record++) {
		char room[EVENT_RECORD_NAME_SIZE];
		const char *name;

		if (list->seen[record->event])
			continue;
		list->seen[record->event] = true;
		name = name_of(list->events, record->event, room);
		if (name)
			puts(name);
		else
			printf("%u\n", record->event);
	}
	return 0;
}

int print_record_kinds(const struct input *input)
{
	return stream_scan(input, input->manifest.streams, VIEW_RAW,
			   &(struct stream_visitor){ .visit = list_block },
			   &(struct kind_list){ .events = &input->manifest.events });
}
