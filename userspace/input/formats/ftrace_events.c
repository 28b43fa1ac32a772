// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/common.h"
#include "input/formats/ftrace_events.h"
#include "input/formats/ftrace_library.h"

#define MOST_FIELDS 7
#define EVENT_IDS 65536
#define KNOWN_STATES 32
#define LOWEST_PRIORITY 140
/* The bits of common_flags. */
#define FLAG_HARDIRQ 0x08
#define FLAG_SOFTIRQ 0x10

/* How to tell that an event was not recorded. A file may describe more events than were on. */
enum absence {
	NEVER_MISSED,
	MISSED_IF_UNSEEN,
	MISSED_IF_UNDESCRIBED, /* it is rare */
	MISSED_UNDER_DEADLINE, /* the same, but only SCHED_DEADLINE needs it */
};

#define TASK_FIELDS "comm", "pid", "prio"
#define HANDLER(stem, absence, kind, number, ...)                                            \
	{ stem "_entry", FTRACE_HANDLER_ENTRY, absence, { __VA_ARGS__ }, kind, number },     \
	{                                                                                    \
		stem "_exit", FTRACE_HANDLER_EXIT, absence, { FIRST(__VA_ARGS__, 0) }, kind, \
			number                                                               \
	}
#define FIRST(first, ...) first
#define VECTOR(stem, absence, vector) HANDLER(stem, absence, ST_HANDLER_VECTOR, vector, NULL)

static const struct kind {
	const char *name;
	enum ftrace_type type;
	enum absence absence;
	const char *fields[MOST_FIELDS];
	enum st_handler_kind handler_kind;
	enum st_vector vector;
} kinds[] = {
	{ "sched_switch", FTRACE_SWITCH, MISSED_IF_UNSEEN,
	  .fields = { "prev_comm", "prev_pid", "prev_prio", "next_comm", "next_pid", "next_prio",
		      "prev_state" } },
	{ "sched_waking", FTRACE_WAKING, MISSED_IF_UNSEEN,
	  .fields = { TASK_FIELDS, "target_cpu" } },
	{ "sched_wakeup", FTRACE_WAKEUP, MISSED_IF_UNSEEN,
	  .fields = { TASK_FIELDS, "target_cpu" } },
	{ "sched_wakeup_new", FTRACE_WAKEUP_NEW, MISSED_IF_UNDESCRIBED,
	  .fields = { TASK_FIELDS, "target_cpu" } },
	{ "sched_pi_setprio", FTRACE_INHERIT, MISSED_IF_UNDESCRIBED,
	  .fields = { "comm", "pid", "oldprio", "newprio" } },
	{ "sys_enter_sched_yield", FTRACE_YIELD, .absence = MISSED_UNDER_DEADLINE },
	{ "sys_exit_sched_yield", FTRACE_YIELD_RETURN, .absence = MISSED_UNDER_DEADLINE },
	{ "hrtimer_start", FTRACE_TIMER_START, MISSED_IF_UNSEEN,
	  .fields = { "hrtimer", "function", "softexpires" } },
	{ "hrtimer_start_expired", FTRACE_TIMER_OVERDUE, NEVER_MISSED, .fields = { "hrtimer" } },
	{ "hrtimer_expire_entry", FTRACE_TIMER_ENTRY, MISSED_IF_UNSEEN,
	  .fields = { "hrtimer", "function", "now" } },
	{ "hrtimer_expire_exit", FTRACE_TIMER_EXIT, MISSED_IF_UNSEEN, .fields = { "hrtimer" } },
	HANDLER("irq_handler", MISSED_IF_UNDESCRIBED, ST_HANDLER_DEVICE, 0, "irq", "name"),
	HANDLER("softirq", MISSED_IF_UNDESCRIBED, ST_HANDLER_SOFTIRQ, 0, "vec"),
	VECTOR("local_timer", NEVER_MISSED, ST_VECTOR_LOCAL_TIMER),
	VECTOR("reschedule", NEVER_MISSED, ST_VECTOR_RESCHEDULE),
	VECTOR("call_function", NEVER_MISSED, ST_VECTOR_CALL_FUNCTION),
	VECTOR("call_function_single", NEVER_MISSED, ST_VECTOR_CALL_FUNCTION_SINGLE),
	VECTOR("irq_work", NEVER_MISSED, ST_VECTOR_IRQ_WORK),
	VECTOR("x86_platform_ipi", NEVER_MISSED, ST_VECTOR_X86_PLATFORM_IPI),
	VECTOR("spurious_apic", NEVER_MISSED, ST_VECTOR_SPURIOUS_APIC),
	VECTOR("error_apic", NEVER_MISSED, ST_VECTOR_ERROR_APIC),
	VECTOR("thermal_apic", NEVER_MISSED, ST_VECTOR_THERMAL_APIC),
	VECTOR("threshold_apic", NEVER_MISSED, ST_VECTOR_THRESHOLD_APIC),
	VECTOR("deferred_error_apic", NEVER_MISSED, ST_VECTOR_DEFERRED_ERROR_APIC),
};

/* Where this file has the fields of a kind. */
struct layout {
	const struct kind *kind; /* NULL if the file does not describe it */
	struct tep_format_field *pid, *flags, *fields[MOST_FIELDS];
	bool has_come;
};

struct ftrace_decoder {
	struct tep_handle *tep;
	struct ftrace_findings *findings;
	struct layout layouts[ARRAY_SIZE(kinds)];
	struct layout *by_id[EVENT_IDS];
	struct {
		int64_t bits;
		enum st_state state;
	} states[KNOWN_STATES];
	size_t state_count;
	bool has_deadline_task;
};

/* One record, while it is taken apart. */
struct reading {
	struct ftrace_decoder *decoder;
	const struct tep_record *record;
	struct tep_format_field *const *fields;
	bool is_sound;
};

static void find_layout(struct ftrace_decoder *decoder, const struct kind *kind,
			struct layout *layout)
{
	struct tep_event *format = libtrace.tep_find_event_by_name(decoder->tep, NULL, kind->name);

	if (!format || format->id < 0 || format->id >= EVENT_IDS)
		return;
	layout->pid = libtrace.tep_find_common_field(format, "common_pid");
	layout->flags = libtrace.tep_find_common_field(format, "common_flags");
	if (!layout->pid || !layout->flags)
		return;
	for (int i = 0; i < MOST_FIELDS && kind->fields[i]; i++) {
		layout->fields[i] = libtrace.tep_find_field(format, kind->fields[i]);
		if (!layout->fields[i])
			return;
	}
	layout->kind = kind;
	decoder->by_id[format->id] = layout;
}

struct ftrace_decoder *ftrace_decoder_new(struct tep_handle *tep, struct ftrace_findings *findings)
{
	struct ftrace_decoder *decoder = ftrace_allocate(sizeof(*decoder));

	decoder->tep = tep;
	decoder->findings = findings;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		find_layout(decoder, &kinds[i], &decoder->layouts[i]);
	return decoder;
}

void ftrace_decoder_restart(struct ftrace_decoder *decoder)
{
	memset(decoder->findings->has, 0, sizeof(decoder->findings->has));
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		decoder->layouts[i].has_come = false;
}

static bool has_bytes(struct reading *reading, int64_t offset, int64_t size)
{
	reading->is_sound &= offset >= 0 && size >= 0 && offset + size <= reading->record->size;
	return reading->is_sound;
}

static int64_t number(struct reading *reading, struct tep_format_field *field)
{
	unsigned long long value = 0;

	if (has_bytes(reading, field->offset, field->size))
		reading->is_sound =
			!libtrace.tep_read_number_field(field, reading->record->data, &value);
	return field->size == 4 && field->flags & TEP_FIELD_IS_SIGNED ? (int32_t)value :
									(int64_t)value;
}

static int bounded(struct reading *reading, struct tep_format_field *field, int least, int most)
{
	int64_t value = number(reading, field);

	reading->is_sound &= value >= least && value <= most;
	return reading->is_sound ? (int)value : 0;
}

static uint32_t pid_in(struct reading *reading, struct tep_format_field *field)
{
	return bounded(reading, field, 0, (1 << ST_PID_BITS) - 1);
}

/* A field of varying length holds the text's size above its offset. @text is zeroed. */
static void read_text(struct reading *reading, struct tep_format_field *field, char *text,
		      size_t room)
{
	int64_t offset = field->offset, size = field->size;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		offset = (uint32_t)number(reading, field);
		size = offset >> 16;
		offset &= 0xffff;
	}
	if (has_bytes(reading, offset, size))
		strncpy(text, (const char *)reading->record->data + offset,
			MIN((size_t)size, room - 1));
}

static void read_task(struct reading *reading, int first_field, struct ftrace_task *task)
{
	read_text(reading, reading->fields[first_field], task->name, sizeof(task->name));
	task->pid = pid_in(reading, reading->fields[first_field + 1]);
	task->priority = bounded(reading, reading->fields[first_field + 2], -1, LOWEST_PRIORITY);
	reading->decoder->has_deadline_task |= task->priority < 0;
}

/* Kernels before 4.14 print such states as "x" for dead, "D|N" for idle and "S+" for preempted. */
static enum st_state state_of_letters(const char *letters)
{
	size_t length = strcspn(letters, " ");
	const char *known = length ? strchr(ST_STATE_LETTERS, *letters) : NULL;

	if (memchr(letters, '+', length))
		return ST_STATE_PREEMPTED;
	if (memchr(letters, 'N', length))
		return ST_STATE_IDLE;
	if (*letters == 'x')
		return ST_STATE_DEAD;
	return known ? (enum st_state)(known - ST_STATE_LETTERS) : ST_STATE_END;
}

/* The bits have changed between releases, so this has the file's own format print them. */
static enum st_state print_state(const struct reading *reading,
				 const struct tep_format_field *field)
{
	static const char label[] = "prev_state=";
	struct tep_record blank = *reading->record;
	struct trace_seq printed;
	enum st_state state;
	const char *letters;

	/* It keeps only the event's id and the state, since a task's name could hold the label. */
	blank.data = ftrace_allocate(blank.size);
	memcpy(blank.data, reading->record->data, sizeof(uint16_t));
	memcpy((char *)blank.data + field->offset,
	       (const char *)reading->record->data + field->offset, field->size);
	libtrace.trace_seq_init(&printed);
	libtrace.tep_print_event(reading->decoder->tep, &printed, &blank, "%s", TEP_PRINT_INFO);
	libtrace.trace_seq_terminate(&printed);
	letters = strstr(printed.buffer, label);
	state = letters ? state_of_letters(letters + strlen(label)) : ST_STATE_END;
	libtrace.trace_seq_destroy(&printed);
	free(blank.data);
	return state;
}

static enum st_state read_state(struct reading *reading, struct tep_format_field *field)
{
	struct ftrace_decoder *decoder = reading->decoder;
	int64_t bits = number(reading, field);
	enum st_state state;
	size_t place;

	if (!reading->is_sound)
		return ST_STATE_END;
	for (place = 0; place < MIN(decoder->state_count, KNOWN_STATES); place++)
		if (decoder->states[place].bits == bits)
			return decoder->states[place].state;
	state = print_state(reading, field);
	reading->is_sound = state != ST_STATE_END;
	if (reading->is_sound) {
		place = decoder->state_count++ % KNOWN_STATES;
		decoder->states[place].bits = bits;
		decoder->states[place].state = state;
	}
	return state;
}

static unsigned int read_timer_kind(struct reading *reading, struct tep_format_field *field)
{
	static const char *const functions[] = {
		[ST_TIMER_SLEEP] = "hrtimer_wakeup",	  [ST_TIMER_FD] = "timerfd_tmrproc",
		[ST_TIMER_POSIX] = "posix_timer_fn",	  [ST_TIMER_ITIMER] = "it_real_fn",
		[FTRACE_REPLENISHMENT] = "dl_task_timer",
	};
	const char *name =
		libtrace.tep_find_function(reading->decoder->tep, number(reading, field));
	/* The compiler may have added a suffix. */
	size_t length = name ? strcspn(name, ".") : 0;

	reading->decoder->findings->has_symbols |= length > 0;
	for (unsigned int kind = ST_TIMER_SLEEP; length && kind < ARRAY_SIZE(functions); kind++)
		if (!strncmp(name, functions[kind], length) && !functions[kind][length])
			return kind;
	return ST_TIMER_FOREIGN;
}

static void read_fields(struct reading *reading, const struct kind *kind,
			struct ftrace_event *event)
{
	struct tep_format_field *const *fields = reading->fields;

	switch (kind->type) {
	case FTRACE_SWITCH:
		read_task(reading, 0, &event->task);
		read_task(reading, 3, &event->next);
		event->state = read_state(reading, fields[6]);
		break;
	case FTRACE_WAKING:
	case FTRACE_WAKEUP:
	case FTRACE_WAKEUP_NEW:
		read_task(reading, 0, &event->task);
		event->target_cpu = bounded(reading, fields[3], 0, FT_MAX_CPUS - 1);
		break;
	case FTRACE_INHERIT:
		read_task(reading, 0, &event->task);
		event->inherited_priority = bounded(reading, fields[3], -1, LOWEST_PRIORITY);
		break;
	case FTRACE_TIMER_START:
	case FTRACE_TIMER_ENTRY:
		event->timer = number(reading, fields[0]);
		event->timer_kind = read_timer_kind(reading, fields[1]);
		event->timer_time = number(reading, fields[2]);
		break;
	case FTRACE_TIMER_OVERDUE:
	case FTRACE_TIMER_EXIT:
		event->timer = number(reading, fields[0]);
		break;
	case FTRACE_HANDLER_ENTRY:
	case FTRACE_HANDLER_EXIT:
		event->handler = st_make_detail(
			kind->handler_kind, fields[0] ? number(reading, fields[0]) : kind->vector);
		if (fields[1])
			read_text(reading, fields[1], event->handler_name,
				  sizeof(event->handler_name));
		break;
	default:
		break;
	}
}

bool ftrace_decode(struct ftrace_decoder *decoder, const struct tep_record *record,
		   struct ftrace_event *event)
{
	struct reading reading = { decoder, record, .is_sound = true };
	struct layout *layout;
	int64_t flags;

	*event = (struct ftrace_event){ .time = (int64_t)record->ts, .cpu = record->cpu };
	if (!has_bytes(&reading, 0, sizeof(uint16_t)))
		return false;
	layout = decoder->by_id[(uint16_t)libtrace.tep_read_number(decoder->tep, record->data,
								   sizeof(uint16_t))];
	if (!layout)
		return true;
	reading.fields = layout->fields;
	flags = number(&reading, layout->flags);
	event->type = layout->kind->type;
	event->pid = pid_in(&reading, layout->pid);
	event->in_hardirq = flags & FLAG_HARDIRQ;
	event->in_softirq = flags & FLAG_SOFTIRQ;
	read_fields(&reading, layout->kind, event);
	layout->has_come |= reading.is_sound;
	decoder->findings->has[event->type] |= reading.is_sound;
	return reading.is_sound;
}

static bool is_missing(const struct ftrace_decoder *decoder, size_t kind)
{
	const struct layout *layout = &decoder->layouts[kind];

	switch (kinds[kind].absence) {
	case MISSED_IF_UNSEEN:
		return !layout->has_come;
	case MISSED_IF_UNDESCRIBED:
		return !layout->kind;
	case MISSED_UNDER_DEADLINE:
		return !layout->kind && decoder->has_deadline_task;
	default:
		return false;
	}
}

void ftrace_list_missing(const struct ftrace_decoder *decoder)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (is_missing(decoder, i))
			ftrace_add_missing(decoder->findings, kinds[i].name);
}
