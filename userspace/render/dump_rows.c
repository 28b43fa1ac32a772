// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <string.h>

#include "base/common.h"
#include "base/decimal.h"
#include "base/message.h"
#include "core/facts.h"
#include "render/dump_rows.h"

/* A table has the columns of each kind of row in it. */
enum dump_kind {
	DUMP_OVERHEADS = 1,
	DUMP_SCHED = 2,
	DUMP_ENTRIES = 4,
	DUMP_NAMED = 8, /* the first column names the stream */
	/* The fields that only some sched_trace records have get a column each, or share one. */
	DUMP_FIELDS = 16,
	DUMP_DETAIL = 32,
	ANY_ROW = DUMP_OVERHEADS | DUMP_SCHED | DUMP_ENTRIES,
};

/* clang-format off */
#define SCHED_FIELDS(X) \
	X(name) X(cost) X(period) X(phase) X(partition) X(class) X(deadline) X(target) \
	X(exec_time) X(forced) X(action) X(release) X(tgid) X(priority) X(state) \
	X(policy) X(source) X(number) X(due) X(duration) X(waker) X(lost)
#define FIELD_ID(name) FIELD_##name,
#define FIELD_NAME(name) #name,
#define FIELD_COLUMN(name) { #name, DUMP_FIELDS },

enum field { SCHED_FIELDS(FIELD_ID) FIELD_COUNT };

static const char *const field_names[] = { SCHED_FIELDS(FIELD_NAME) };

static const struct {
	const char *name;
	unsigned int kinds;
} columns[] = {
	{ "stream", DUMP_NAMED },
	{ "seq", DUMP_OVERHEADS },
	{ "time", ANY_ROW },
	{ "cpu", ANY_ROW },
	{ "event", ANY_ROW },
	{ "pid", DUMP_OVERHEADS | DUMP_SCHED },
	{ "type", DUMP_OVERHEADS },
	{ "irq", DUMP_OVERHEADS },
	{ "irqs", DUMP_OVERHEADS },
	{ "gap", DUMP_OVERHEADS },
	{ "job", DUMP_SCHED },
	{ "detail", DUMP_DETAIL },
	SCHED_FIELDS(FIELD_COLUMN)
	{ "id", DUMP_ENTRIES },
	{ "task", DUMP_ENTRIES },
	{ "data", DUMP_ENTRIES },
	{ "comment", DUMP_ENTRIES },
};
/* clang-format on */

#define OVERHEAD_COLUMNS 4 /* after the pid */

#define MEMOS 1024

struct dump {
	struct table *table;
	unsigned int kinds;
	bool for_people;
	size_t after_overheads, after_sched; /* columns of the other kinds */
	const char *name;
	const struct event_table *events;
	bool has_previous;
	uint32_t previous_seq;
	struct {
		struct table_memo name;
		struct table_memo events[MEMOS]; /* each with its CPU */
		struct table_memo tasks[MEMOS]; /* a pid and flags */
		struct table_memo types[256];
	} memos;
};

/* Counts the columns of these kinds that come after the one called @after. */
static size_t count_columns(unsigned int kinds, const char *after)
{
	size_t count = 0;

	for (size_t i = ARRAY_SIZE(columns) - 1; strcmp(columns[i].name, after) != 0; i--)
		count += !!(columns[i].kinds & kinds);
	return count;
}

/* Readies a zeroed @dump for rows of the given kinds. table_end() of its table ends it. */
static int dump_begin(struct dump *dump, FILE *out, enum table_format format, unsigned int kinds)
{
	struct table_column chosen[ARRAY_SIZE(columns)] = { 0 };
	size_t count = 0;

	dump->for_people = format == TABLE_ALIGNED;
	if (kinds & DUMP_SCHED)
		kinds |= dump->for_people ? DUMP_DETAIL : DUMP_FIELDS;
	dump->kinds = kinds;
	dump->after_overheads = count_columns(kinds, "gap");
	dump->after_sched = count_columns(kinds, field_names[FIELD_COUNT - 1]);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		if (columns[i].kinds & kinds)
			chosen[count++].name = columns[i].name;
	dump->table = table_begin(out, format, chosen, count);
	return dump->table ? 0 : -ENOMEM;
}

/* Says whose rows follow. The name and the events must last until those are printed. */
static void dump_stream(struct dump *dump, const char *name, const struct event_table *events)
{
	dump->name = name;
	dump->events = events;
	dump->has_previous = false;
	memset(&dump->memos, 0, sizeof(dump->memos));
}

static void skip(struct dump *dump, size_t count)
{
	if (count)
		table_nulls(dump->table, count);
}

static inline void put_name(struct dump *dump)
{
	if (dump->kinds & DUMP_NAMED && !table_recall(dump->table, &dump->memos.name)) {
		table_text(dump->table, dump->name);
		table_remember(dump->table, &dump->memos.name);
	}
}

/* The odd factor keeps the values of one kind away from those of the next. */
static inline struct table_memo *memo_for(struct table_memo *memos, uint32_t value, uint32_t kind)
{
	return table_memo_for(&memos[(value + kind * 139) % MEMOS], value, kind);
}

/* Most records have no gap, and then that cell is among these. */
static void put_task(struct dump *dump, const struct ft_record *record, bool has_gap)
{
	static const char *const types[] = { "BE", "RT", "unknown", NULL };

	table_uint(dump->table, ft_pid(record));
	table_text(dump->table, types[ft_task_type(record)]);
	table_uint(dump->table, ft_irq_flag(record));
	table_uint(dump->table, ft_irq_count(record));
	if (!has_gap && dump->for_people)
		table_blank(dump->table);
	else if (!has_gap)
		table_uint(dump->table, 0);
}

static void put_overhead(struct dump *dump, const struct ft_record *record, int32_t gap)
{
	struct table_memo *event = memo_for(dump->memos.events, record->event, record->cpu);
	struct table_memo *task =
		memo_for(dump->memos.tasks, ft_pid(record), 2 * record->flags + !!gap);
	struct table *table = dump->table;
	char name[EVENT_RECORD_NAME_SIZE];

	put_name(dump);
	table_uint(table, record->seq);
	table_uint(table, ft_time(record));
	if (!table_recall(table, event)) {
		table_uint(table, record->cpu);
		table_text(table, event_record_name(dump->events, record->event, name));
		table_remember(table, event);
	}
	if (!table_recall(table, task)) {
		put_task(dump, record, gap);
		table_remember(table, task);
	}
	if (gap)
		table_int(table, gap);
	skip(dump, dump->after_overheads);
}

static int dump_overheads(void *context, const void *block, size_t count)
{
	const struct ft_record *records = block;
	struct dump *dump = context;

	for (const struct ft_record *record = records; record != records + count; record++) {
		put_overhead(dump, record,
			     dump->has_previous ? (int32_t)(record->seq - dump->previous_seq - 1) :
						  0);
		dump->has_previous = true;
		dump->previous_seq = record->seq;
	}
	return table_error(dump->table);
}

/* Puts a record's fields, which must come in order, into their columns or into one text. */
struct fields {
	struct dump *dump;
	enum field next;
	char *end;
	char detail[192];
};

static void start_field(struct fields *fields, enum field field)
{
	if (fields->dump->for_people) {
		fields->end = stpcpy(fields->end, field_names[field]);
		*fields->end++ = '=';
	} else {
		skip(fields->dump, field - fields->next);
		fields->next = field + 1;
	}
}

static void put_number(struct fields *fields, enum field field, uint64_t value)
{
	start_field(fields, field);
	if (fields->dump->for_people) {
		fields->end = decimal_put(fields->end, value);
		*fields->end++ = ' ';
	} else {
		table_uint(fields->dump->table, value);
	}
}

static void put_word(struct fields *fields, enum field field, const char *text, size_t length)
{
	start_field(fields, field);
	if (fields->dump->for_people) {
		fields->end = mempcpy(fields->end, text, length);
		*fields->end++ = ' ';
	} else {
		table_bytes(fields->dump->table, text, length);
	}
}

static void put_text(struct fields *fields, enum field field, const char *text)
{
	if (text)
		put_word(fields, field, text, strlen(text));
}

static void put_stock_fields(struct fields *fields, const struct st_record *record)
{
	static const char *const policies[] = { NULL, "FIFO", "RR", "DEADLINE" };
	enum st_state state = st_state(record);
	char letters[] = { ST_STATE_LETTERS[state], '+' };

	put_number(fields, FIELD_tgid, st_tgid(record));
	if (st_priority(record) >= 0) {
		put_number(fields, FIELD_priority, st_priority(record));
	} else if (fields->dump->for_people) {
		put_word(fields, FIELD_priority, "-1", 2);
	} else {
		start_field(fields, FIELD_priority);
		table_int(fields->dump->table, -1);
	}
	if (record->type == ST_SWITCH_AWAY || record->type == ST_BLOCK)
		put_word(fields, FIELD_state, letters, 1 + (state == ST_STATE_PREEMPTED));
	if (st_policy_is_real_time(st_policy(record)))
		put_text(fields, FIELD_policy, policies[st_policy(record)]);
}

/* A device's irq, like a timer's number, tells it from the others of its kind. */
static void put_handler(struct fields *fields, uint32_t handler)
{
	bool is_device = st_detail_kind(handler) == ST_HANDLER_DEVICE;

	put_text(fields, FIELD_source, is_device ? "irq" : fact_handler_name(handler));
	if (is_device)
		put_number(fields, FIELD_number, st_detail_number(handler));
}

static void put_fact_fields(struct fields *fields, const struct st_record *record)
{
	static const enum field parameters[] = { FIELD_cost, FIELD_deadline, FIELD_period };
	uint32_t detail = st_detail(record);
	uint64_t text = htole64(record->word);

	switch (record->type) {
	case ST_WAKING:
	case ST_INTERRUPT:
		put_handler(fields, detail);
		put_number(fields, record->type == ST_WAKING ? FIELD_waker : FIELD_duration,
			   record->word);
		break;
	case ST_TIMER_SET:
	case ST_TIMER_FIRED:
		put_text(fields, FIELD_source, fact_timer_name(detail));
		put_number(fields, FIELD_number, st_detail_number(detail));
		put_number(fields, FIELD_due, record->word);
		break;
	case ST_TIMER_INTERVAL:
		put_number(fields, FIELD_period, record->word);
		break;
	case ST_DL_PARAM:
		if (detail < ST_DL_PARAMS)
			put_number(fields, parameters[detail], record->word);
		break;
	case ST_THROTTLE:
	case ST_REPLENISH:
		put_text(fields, FIELD_source, fact_throttle_name(detail));
		if (record->word)
			put_number(fields, FIELD_due, record->word);
		break;
	case ST_IRQ_NAME:
		put_word(fields, FIELD_name, (char *)&text, strnlen((char *)&text, sizeof(text)));
		put_number(fields, FIELD_number, st_detail_number(detail));
		break;
	case ST_LOSS_END:
		put_number(fields, FIELD_lost, record->word);
		break;
	default:
		break;
	}
}

static void put_litmus_fields(struct fields *fields, const struct st_record *record)
{
	switch (record->type) {
	case ST_NAME:
		put_word(fields, FIELD_name, record->name, strnlen(record->name, ST_NAME_SIZE));
		break;
	case ST_PARAM:
		put_number(fields, FIELD_cost, record->param.cost);
		put_number(fields, FIELD_period, record->param.period);
		put_number(fields, FIELD_phase, record->param.phase);
		put_number(fields, FIELD_partition, record->param.partition);
		put_number(fields, FIELD_class, record->param.task_class);
		break;
	case ST_RELEASE:
	case ST_SYS_RELEASE:
		put_number(fields, record->type == ST_RELEASE ? FIELD_deadline : FIELD_release,
			   record->word);
		break;
	case ST_ASSIGNED:
	case ST_ACTION:
		put_number(fields, record->type == ST_ACTION ? FIELD_action : FIELD_target,
			   record->byte[0]);
		break;
	case ST_SWITCH_TO:
	case ST_SWITCH_AWAY:
		put_number(fields, FIELD_exec_time,
			   record->type == ST_SWITCH_TO ? record->half[0] : record->word);
		break;
	case ST_COMPLETION:
		put_number(fields, FIELD_exec_time, st_exec_time(record));
		put_number(fields, FIELD_forced, st_forced(record));
		break;
	default:
		break;
	}
}

static void put_fields(struct dump *dump, const struct st_record *record)
{
	struct fields fields;

	fields.dump = dump;
	fields.next = 0;
	fields.end = fields.detail;
	if (st_is_stock(record))
		put_stock_fields(&fields, record);
	else if (st_is_fact(record))
		put_fact_fields(&fields, record);
	else
		put_litmus_fields(&fields, record);
	if (!dump->for_people)
		skip(dump, FIELD_COUNT - fields.next);
	else if (fields.end == fields.detail)
		table_blank(dump->table);
	else
		table_bytes(dump->table, fields.detail, fields.end - fields.detail - 1);
}

static void put_type(struct dump *dump, unsigned int type)
{
	char name[sizeof("TYPE_255")];

	if (table_recall(dump->table, &dump->memos.types[type]))
		return;
	snprintf(name, sizeof(name), "TYPE_%u", type & 255);
	table_text(dump->table, st_type_name(type) ? st_type_name(type) : name);
	table_remember(dump->table, &dump->memos.types[type]);
}

static int dump_sched(void *context, const void *block, size_t count)
{
	const struct st_record *records = block;
	struct dump *dump = context;
	bool has_overheads = dump->kinds & DUMP_OVERHEADS;

	for (const struct st_record *record = records; record != records + count; record++) {
		put_name(dump);
		skip(dump, has_overheads);
		if (record->type == ST_NAME || record->type == ST_PARAM)
			table_null(dump->table);
		else
			table_uint(dump->table, record->time);
		table_uint(dump->table, record->cpu);
		put_type(dump, record->type);
		table_uint(dump->table, st_pid(record));
		skip(dump, has_overheads ? OVERHEAD_COLUMNS : 0);
		table_uint(dump->table, st_is_fact(record) ? 0 : record->job);
		put_fields(dump, record);
		skip(dump, dump->after_sched);
	}
	return table_error(dump->table);
}

static int dump_log_entry(void *context, const struct log_entry *entry)
{
	struct dump *dump = context;
	struct table *table = dump->table;

	put_name(dump);
	skip(dump, !!(dump->kinds & DUMP_OVERHEADS));
	table_int(table, entry->time_ns);
	table_uint(table, entry->cpu);
	table_text(table, entry->name);
	skip(dump, count_columns(dump->kinds & ~DUMP_ENTRIES, "event"));
	table_int(table, entry->type);
	table_int(table, entry->task);
	table_int(table, entry->data);
	if (entry->comment_length)
		table_bytes(table, entry->comment, entry->comment_length);
	else
		table_blank(table);
	return table_error(table);
}

int dump_excerpt(FILE *out, const struct event_table *events, const struct ft_record *records,
		 size_t count)
{
	struct dump dump = { .events = events };

	if (dump_begin(&dump, out, TABLE_ALIGNED, DUMP_OVERHEADS))
		return -ENOMEM;
	dump_overheads(&dump, records, count);
	return table_end(dump.table);
}

static unsigned int kind_of(const struct stream_info *stream)
{
	return stream->kind == STREAM_SCHED ? DUMP_SCHED : DUMP_OVERHEADS;
}

static int print_stream(struct dump *dump, const struct input *input, struct stream_info *stream,
			enum stream_view view, bool is_only_input)
{
	const struct stream_visitor visitor = {
		.visit = stream->kind == STREAM_SCHED ? dump_sched : dump_overheads,
	};
	const char *name = is_only_input ? stream->name : input->path;
	char path[PATH_MAX + STREAM_NAME_SIZE];

	/* Streams of different inputs can have one name. */
	snprintf(path, sizeof(path), "%s/%s", input->path, stream->name);
	dump_stream(dump, !is_only_input && input->is_directory ? path : name,
		    &input->manifest.events);
	return stream_scan(input, stream, view, &visitor, dump);
}

static int print_table(FILE *out, const struct runs *runs, enum table_format format,
		       enum stream_view view, unsigned int kinds)
{
	struct dump dump = { 0 };
	int err = dump_begin(&dump, out, format, kinds), end_err;

	if (err)
		return err;
	for (size_t i = 0; i < runs->input_count && !err; i++) {
		const struct input *input = &runs->inputs[i];
		struct stream_info *streams = input->manifest.streams;

		if (input->format->scan_entries && kinds & DUMP_ENTRIES) {
			dump_stream(&dump, input->path, NULL);
			err = input->format->scan_entries(input, dump_log_entry, &dump);
		}
		for (size_t s = 0; s < input->manifest.stream_count && !err; s++)
			if (kinds & kind_of(&streams[s]))
				err = print_stream(&dump, input, &streams[s], view,
						   runs->input_count == 1);
	}
	end_err = table_end(dump.table);
	return err ?: end_err;
}

int dump_inputs(FILE *out, const struct runs *runs, enum table_format format, enum stream_view view)
{
	bool is_one_file = runs->input_count == 1 && !runs->inputs->is_directory;
	unsigned int kinds = 0;
	int err = 0;

	for (size_t i = 0; i < runs->input_count; i++) {
		const struct input *input = &runs->inputs[i];

		if (!input->format->open_stream && !input->format->scan_entries)
			return fail(EINVAL,
				    "%s: is %s, which has no records; `preen stats' reads it",
				    input->path, input->format->description);
		if (input->format->scan_entries)
			kinds |= DUMP_ENTRIES;
		for (size_t s = 0; s < input->manifest.stream_count; s++)
			kinds |= kind_of(&input->manifest.streams[s]);
	}
	if (!kinds)
		kinds = DUMP_OVERHEADS;
	if (format != TABLE_ALIGNED)
		return print_table(out, runs, format, view, kinds | DUMP_NAMED);
	for (unsigned int kind = DUMP_OVERHEADS; kind <= DUMP_ENTRIES && !err; kind <<= 1) {
		if (!(kinds & kind))
			continue;
		/* A lower bit means that a table stands above this one. */
		if (kinds & (kind - 1))
			fputc('\n', out);
		err = print_table(out, runs, format, view, is_one_file ? kind : kind | DUMP_NAMED);
	}
	return err;
}
