// SPDX-License-Identifier: GPL-2.0-only
#include "export/perfetto_writer.h"
#include "export/protobuf.h"

/* Field numbers, a message to a line. */
/* clang-format off */
enum {
	TRACE_PACKET = 1,
	PACKET_FTRACE = 1, PACKET_PROCESS_TREE = 2, PACKET_TIME = 8, PACKET_SEQUENCE = 10,
		PACKET_EVENT = 11, PACKET_SYSTEM = 45, PACKET_TRACK = 60, PACKET_MACHINE = 98,
	TRACK_UUID = 1, TRACK_NAME = 2, TRACK_COUNTER = 8,
	COUNTER_UNIT = 3,
	EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_TRACK = 11, EVENT_NAME = 23, EVENT_COUNTER = 30,
		EVENT_FLOW = 47, EVENT_FLOW_END = 48,
	ANNOTATION_UINT = 3, ANNOTATION_NAME = 10,
	SYSTEM_UTSNAME = 1,
	UTSNAME_SYSTEM = 1, UTSNAME_RELEASE = 3, UTSNAME_MACHINE = 4,
	BUNDLE_CPU = 1, BUNDLE_EVENT = 2,
	FTRACE_TIME = 1, FTRACE_PID = 2, FTRACE_SWITCH = 4, FTRACE_WAKING = 20, FTRACE_FREE = 240,
	SWITCH_PREV = 1, SWITCH_PREV_STATE = 4, SWITCH_NEXT = 5,
	WAKING_TASK = 1, WAKING_CPU = 5,
	FREE_TASK = 1,
	TREE_PROCESS = 1, TREE_THREAD = 2,
	PROCESS_PID = 1, PROCESS_COMMAND = 3,
	THREAD_TID = 1, THREAD_NAME = 2, THREAD_TGID = 3,
};
/* clang-format on */

#define UNIT_NS 1
/* Since this release, the kernel reports task states with a bit for each enum st_state. */
#define STATE_BITS_RELEASE "4.14"

struct ftrace_packet {
	uint8_t *packet, *bundle, *event, *payload;
};

void perfetto_flush(struct perfetto_writer *writer)
{
	fwrite(writer->buffer, 1, writer->used, writer->stream);
	writer->used = 0;
}

static uint8_t *begin_packet(struct perfetto_writer *writer)
{
	return proto_begin(writer->buffer + writer->used, TRACE_PACKET);
}

/* Machine 0 is the default and needs no field. All tracks belong to it. */
static void end_packet(struct perfetto_writer *writer, uint8_t *at, uint8_t *packet,
		       uint32_t machine)
{
	if (machine)
		at = proto_integer(at, PACKET_MACHINE, machine);
	/* Perfetto silently drops a track event that belongs to no sequence. */
	at = proto_integer(at, PACKET_SEQUENCE, 1);
	writer->used = proto_end(at, packet) - writer->buffer;
	if (writer->used >= PERFETTO_FLUSH_BYTES)
		perfetto_flush(writer);
}

uint64_t perfetto_add_track(struct perfetto_writer *writer, const char *label, const char *name,
			    bool is_counter)
{
	uint8_t *packet = begin_packet(writer), *track = proto_begin(packet, PACKET_TRACK);
	uint8_t *at = proto_integer(track, TRACK_UUID, (int64_t)++writer->track_count);
	char text[PATH_MAX];

	snprintf(text, sizeof(text), "%s%s%s", label ?: "", label ? ": " : "", name);
	at = proto_text(at, TRACK_NAME, text);
	if (is_counter) {
		uint8_t *counter = proto_begin(at, TRACK_COUNTER);

		at = proto_end(proto_integer(counter, COUNTER_UNIT, UNIT_NS), counter);
	}
	end_packet(writer, proto_end(at, track), packet, 0);
	return writer->track_count;
}

void perfetto_add_event(struct perfetto_writer *writer, const struct perfetto_event *event)
{
	uint8_t *packet = begin_packet(writer);
	uint8_t *body =
		proto_begin(proto_integer(packet, PACKET_TIME, MAX(event->time, 0)), PACKET_EVENT);
	uint8_t *at = proto_integer(body, EVENT_TYPE, event->type);

	at = proto_integer(at, EVENT_TRACK, (int64_t)event->track);
	if (event->name)
		at = proto_text(at, EVENT_NAME, event->name);
	if (event->type == PERFETTO_COUNTER)
		at = proto_integer(at, EVENT_COUNTER, event->value);
	if (event->value_name) {
		uint8_t *annotation = proto_begin(at, EVENT_ANNOTATION);

		at = proto_text(annotation, ANNOTATION_NAME, event->value_name);
		at = proto_end(proto_integer(at, ANNOTATION_UINT, event->value), annotation);
	}
	if (event->starts_flow)
		at = proto_fixed64(at, EVENT_FLOW, event->starts_flow);
	if (event->ends_flow)
		at = proto_fixed64(at, EVENT_FLOW_END, event->ends_flow);
	end_packet(writer, proto_end(at, body), packet, 0);
}

void perfetto_add_kernel(struct perfetto_writer *writer, const char *release, const char *machine)
{
	uint8_t *packet = begin_packet(writer), *system = proto_begin(packet, PACKET_SYSTEM);
	uint8_t *utsname = proto_begin(system, SYSTEM_UTSNAME);
	uint8_t *at = proto_text(utsname, UTSNAME_SYSTEM, "Linux");

	if (!release || strverscmp(release, STATE_BITS_RELEASE) < 0)
		release = STATE_BITS_RELEASE;
	at = proto_text(at, UTSNAME_RELEASE, release);
	if (machine)
		at = proto_text(at, UTSNAME_MACHINE, machine);
	end_packet(writer, proto_end(proto_end(at, utsname), system), packet, writer->machine);
}

void perfetto_add_thread(struct perfetto_writer *writer, const struct thread *thread)
{
	uint32_t tgid = thread->tgid ? thread->tgid : thread->pid;
	uint8_t *packet = begin_packet(writer);
	uint8_t *tree = proto_begin(proto_integer(packet, PACKET_TIME, MAX(thread->first_seen, 0)),
				    PACKET_PROCESS_TREE);
	uint8_t *entry = proto_begin(tree, TREE_THREAD);
	uint8_t *at = proto_integer(entry, THREAD_TID, thread->pid);

	if (thread->name[0])
		at = proto_text(at, THREAD_NAME, thread->name);
	at = proto_end(proto_integer(at, THREAD_TGID, tgid), entry);
	if (tgid == thread->pid && thread->name[0]) {
		entry = proto_begin(at, TREE_PROCESS);
		at = proto_integer(entry, PROCESS_PID, tgid);
		at = proto_end(proto_text(at, PROCESS_COMMAND, thread->name), entry);
	}
	end_packet(writer, proto_end(at, tree), packet, writer->machine);
}

static struct ftrace_packet begin_ftrace(struct perfetto_writer *writer, unsigned int cpu,
					 int64_t time, uint32_t running_pid, unsigned int field)
{
	struct ftrace_packet open = { .packet = begin_packet(writer) };
	uint8_t *at;

	open.bundle = proto_begin(open.packet, PACKET_FTRACE);
	open.event = proto_begin(proto_integer(open.bundle, BUNDLE_CPU, cpu), BUNDLE_EVENT);
	at = proto_integer(open.event, FTRACE_TIME, time);
	open.payload = proto_begin(proto_integer(at, FTRACE_PID, running_pid), field);
	return open;
}

static void end_ftrace(struct perfetto_writer *writer, uint8_t *at,
		       const struct ftrace_packet *open)
{
	at = proto_end(proto_end(at, open->payload), open->event);
	end_packet(writer, proto_end(at, open->bundle), open->packet, writer->machine);
}

/* Every scheduler event gives a task as three fields in a row. */
static uint8_t *put_task(uint8_t *at, unsigned int first_field, struct perfetto_task task)
{
	at = proto_text(at, first_field, task.thread->pid ? task.thread->name : "swapper");
	at = proto_integer(at, first_field + 1, task.thread->pid);
	return proto_integer(at, first_field + 2, task.priority);
}

void perfetto_end_thread(struct perfetto_writer *writer, const struct thread *thread)
{
	struct ftrace_packet open = begin_ftrace(writer, 0, thread->last_seen + 1, 0, FTRACE_FREE);

	end_ftrace(writer, put_task(open.payload, FREE_TASK, (struct perfetto_task){ thread, 0 }),
		   &open);
}

void perfetto_add_switch(struct perfetto_writer *writer, unsigned int cpu, int64_t time,
			 struct perfetto_task from, enum st_state state, struct perfetto_task to)
{
	struct ftrace_packet open =
		begin_ftrace(writer, cpu, time, from.thread->pid, FTRACE_SWITCH);
	uint8_t *at = put_task(open.payload, SWITCH_PREV, from);

	if (state == ST_STATE_LOCK_WAIT)
		state = ST_STATE_UNINTERRUPTIBLE;
	at = proto_integer(at, SWITCH_PREV_STATE, 1U << state >> 1);
	end_ftrace(writer, put_task(at, SWITCH_NEXT, to), &open);
}

void perfetto_add_wakeup(struct perfetto_writer *writer, unsigned int cpu, int64_t time,
			 struct perfetto_task task)
{
	struct ftrace_packet open = begin_ftrace(writer, cpu, time, 0, FTRACE_WAKING);

	end_ftrace(writer,
		   proto_integer(put_task(open.payload, WAKING_TASK, task), WAKING_CPU, cpu),
		   &open);
}
