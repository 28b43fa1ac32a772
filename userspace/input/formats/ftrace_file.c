// SPDX-License-Identifier: GPL-2.0-only
/* The buffers of a trace.dat, through libtracecmd: what can be read of them, and what they lost. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/common.h"
#include "base/merge.h"
#include "input/formats/ftrace_events.h"
#include "input/formats/ftrace_library.h"

#define MOST_KERNEL_CPUS 8192
#define RECORDS_PER_PROGRESS 4096
#define LATEST_TIME (1ULL << 61)
/* Older kernels can begin a page a little before the end of the last one. */
#define MOST_NS_BACKWARDS NS_PER_MS

/* One CPU's events. */
struct lane {
	int index; /* the library's, which skips the CPUs without events in version 7 */
	unsigned int cpu;
	uint64_t sound_records; /* those that come before any damage */
	uint64_t marked_losses; /* the sum of the counts that its pages give */
	bool has_uncounted_loss;
	bool is_damaged;
	bool has_lost_end;

	uint64_t records_read;
	struct ftrace_event next;
	int64_t lost_before_next; /* -1 for an unknown number */
};

struct ftrace_file {
	struct tracecmd_input *buffer;
	struct ftrace_decoder *decoder;
	struct ftrace_findings *findings;
	ARRAY_OF(struct lane) lanes;
	uint64_t page_size;
	int64_t start; /* the time of the first event */
};

static void *refuse(struct ftrace_findings *findings, const char *problem)
{
	snprintf(findings->problem, sizeof(findings->problem), "%s", problem);
	return NULL;
}

static struct tep_record *read_record(struct ftrace_file *file, struct lane *lane)
{
	if (lane->records_read % RECORDS_PER_PROGRESS == 0)
		ftrace_show_progress();
	return lane->records_read++ ? libtrace.tracecmd_read_data(file->buffer, lane->index) :
				      libtrace.tracecmd_read_cpu_first(file->buffer, lane->index);
}

/* A wrong time shows only on the page after it, so damage costs the page before it too. */
static void check_lane(struct ftrace_file *file, struct lane *lane)
{
	uint64_t page = UINT64_MAX, before_page = 0, before_last_page = 0, time = 0;
	int64_t unseen_bytes = libtrace.tracecmd_get_cpu_file_size(file->buffer, lane->index);
	struct tep_record *record;
	struct ftrace_event event;

	while (!lane->is_damaged && (record = read_record(file, lane))) {
		/* A page without events has been wiped. */
		if (record->offset / file->page_size != page) {
			lane->is_damaged = time && record->offset / file->page_size != page + 1;
			page = record->offset / file->page_size;
			unseen_bytes -= (int64_t)file->page_size;
			before_last_page = before_page;
			before_page = lane->sound_records;
		}
		lane->is_damaged |= !record->ts || record->ts >= LATEST_TIME ||
				    record->ts + MOST_NS_BACKWARDS < time ||
				    !ftrace_decode(file->decoder, record, &event);
		lane->cpu = record->cpu;
		lane->sound_records++;
		lane->marked_losses += MAX(record->missed_events, 0);
		lane->has_uncounted_loss |= record->missed_events < 0;
		time = MAX(time, record->ts);
		libtrace.tracecmd_free_record(record);
	}
	if (lane->is_damaged)
		lane->sound_records = before_last_page;
	/* The library ends a CPU at a page that it cannot read, as it does at the last one. */
	lane->is_damaged |= unseen_bytes > 0;
}

/* Returns whether the buffer has a switch. */
static bool check_buffer(struct ftrace_file *file, struct tracecmd_input *buffer)
{
	file->buffer = buffer;
	file->page_size = buffer ? MAX(libtrace.tracecmd_page_size(buffer), 1) : 1;
	file->lanes.count = 0;
	ftrace_decoder_restart(file->decoder);
	for (int index = 0; buffer && index < MOST_KERNEL_CPUS; index++) {
		struct lane lane = { .index = index, .cpu = index };

		check_lane(file, &lane);
		if ((lane.sound_records || lane.is_damaged) && array_add(&file->lanes, lane))
			abort();
	}
	return file->findings->has[FTRACE_SWITCH];
}

/* The main buffer if it has a schedule, or else the first instance that has. */
static bool choose_buffer(struct ftrace_file *file, struct tracecmd_input *main_buffer)
{
	int instances = libtrace.tracecmd_buffer_instances(main_buffer), chosen = 0;
	struct tracecmd_input *first = NULL;

	for (int i = -1; i < instances; i++) {
		struct tracecmd_input *buffer =
			i < 0 ? main_buffer :
				libtrace.tracecmd_buffer_instance_handle(main_buffer, i);

		if (!check_buffer(file, buffer))
			continue;
		file->findings->other_schedules += first != NULL;
		chosen = first ? chosen : i;
		first = first ?: buffer;
	}
	if (first && chosen >= 0)
		snprintf(file->findings->buffer, sizeof(file->findings->buffer), "%s",
			 libtrace.tracecmd_buffer_instance_name(main_buffer, chosen));
	return first && (first == file->buffer || check_buffer(file, first));
}

/* The kernel's count @name for a CPU, from the text that trace-cmd saves; 0 if it is not there. */
static uint64_t statistic(const char *all, const char *buffer, unsigned int cpu, const char *name)
{
	const char *end, *at = all;
	char heading[96];

	snprintf(heading, sizeof(heading), "\nBuffer: %s\n", buffer);
	if (at && *buffer)
		at = strstr(at, heading);
	if (!at)
		return 0;
	end = strstr(*buffer ? at + 1 : at, "\nBuffer: ") ?: at + strlen(at);
	snprintf(heading, sizeof(heading), "CPU: %u\n", cpu);
	at = strstr(at, heading);
	at = at ? strstr(at, name) : NULL;
	return at && at < end ? strtoull(at + strlen(name), NULL, 10) : 0;
}

/* A buffer that overwrites marks the place. One that refuses new events only counts them. */
static void count_loss(struct ftrace_file *file, struct lane *lane, const char *statistics)
{
	struct ftrace_cpu_findings *found = &file->findings->cpus[lane->cpu];
	const char *buffer = file->findings->buffer;
	uint64_t overwritten = statistic(statistics, buffer, lane->cpu, "\noverrun: ");
	uint64_t refused = statistic(statistics, buffer, lane->cpu, "\ndropped events: ") +
			   statistic(statistics, buffer, lane->cpu, "\ncommit overrun: ");

	found->dropped += MAX(overwritten, lane->marked_losses) + refused;
	found->is_damaged |= lane->is_damaged;
	found->loss_possible |= lane->is_damaged ||
				(lane->has_uncounted_loss && overwritten <= lane->marked_losses);
	lane->has_lost_end = lane->is_damaged || refused;
}

/* Damage can make a CPU look as if it had no events, though the kernel counted some. */
static void add_vanished_cpus(struct ftrace_file *file, const char *statistics)
{
	bool is_there[FT_MAX_CPUS] = { false };

	array_for_each(lane, &file->lanes)
		is_there[lane->cpu % FT_MAX_CPUS] = true;
	for (unsigned int cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		if (!is_there[cpu] &&
		    (statistic(statistics, file->findings->buffer, cpu, "\nentries: ") ||
		     statistic(statistics, file->findings->buffer, cpu, "\nread events: ")) &&
		    array_add(&file->lanes, (struct lane){ .cpu = cpu, .is_damaged = true }))
			abort();
}

static bool counts_nanoseconds(const char *clock)
{
	static const char *const others[] = { "counter", "uptime", "x86-tsc", "ppc-tb" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strcmp(clock, others[i]))
			return false;
	return true;
}

struct ftrace_file *ftrace_open(int fd, struct ftrace_findings *findings)
{
	struct ftrace_file *file = ftrace_allocate(sizeof(*file));
	struct tracecmd_input *main_buffer;

	if (!libtrace_load())
		return refuse(findings, dlerror());
	main_buffer = libtrace.tracecmd_open_fd(fd, TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!main_buffer)
		return refuse(
			findings,
			"libtracecmd cannot read it: it is cut short, damaged, or of a later version");
	file->findings = findings;
	file->decoder = ftrace_decoder_new(libtrace.tracecmd_get_tep(main_buffer), findings);
	findings->lacks_events = true;
	if (!choose_buffer(file, main_buffer))
		return refuse(findings, "no sched_switch event can be read from it");
	snprintf(findings->clock, sizeof(findings->clock), "%s",
		 libtrace.tracecmd_get_trace_clock(file->buffer) ?: "local");
	if (!counts_nanoseconds(findings->clock))
		return refuse(findings, "its clock does not count nanoseconds");
	findings->lacks_events = false;
	add_vanished_cpus(file, libtrace.tracecmd_get_cpustats(main_buffer));
	array_for_each(lane, &file->lanes) {
		if (lane->cpu >= FT_MAX_CPUS)
			return refuse(findings,
				      "it has CPUs beyond the 256 that preen has room for");
		count_loss(file, lane, libtrace.tracecmd_get_cpustats(main_buffer));
	}
	ftrace_list_missing(file->decoder);
	return file;
}

static struct merge_key advance(void *context, size_t number)
{
	struct ftrace_file *file = context;
	struct lane *lane = &file->lanes.items[number];
	int64_t time = lane->records_read ? lane->next.time : 0;
	struct tep_record *record;

	lane->lost_before_next = lane->has_lost_end ? -1 : 0;
	if (lane->records_read == lane->sound_records)
		return MERGE_END;
	record = read_record(file, lane);
	/* The file has changed since it was checked. */
	if (!record || !ftrace_decode(file->decoder, record, &lane->next))
		abort();
	lane->next.cpu = lane->cpu;
	lane->next.time = MAX(lane->next.time, time);
	lane->lost_before_next = record->missed_events;
	libtrace.tracecmd_free_record(record);
	file->start = MIN(file->start, lane->next.time);
	return (struct merge_key){ .high = lane->next.time };
}

void ftrace_scan(struct ftrace_file *file, void (*sink)(void *context, const struct ftrace_event *),
		 void *context)
{
	struct ftrace_event mark = { 0 };
	struct merge merge;

	file->start = INT64_MAX;
	array_for_each(lane, &file->lanes)
		lane->records_read = 0;
	if (merge_start(&merge, file->lanes.count, advance, file))
		abort();
	array_for_each(lane, &file->lanes)
		if (lane->lost_before_next && !merge_is_over(&merge))
			sink(context, &(struct ftrace_event){ FTRACE_LOSS_BEGIN, file->start,
							      .cpu = lane->cpu });
	while (!merge_is_over(&merge)) {
		struct lane *lane = &file->lanes.items[merge_winner(&merge)];

		mark.type = FTRACE_LOSS_END;
		mark.time = lane->next.time;
		mark.cpu = lane->cpu;
		mark.lost = MAX(lane->lost_before_next, 0);
		if (lane->lost_before_next)
			sink(context, &mark);
		if (lane->next.type != FTRACE_OTHER)
			sink(context, &lane->next);
		merge_advance(&merge, advance(file, merge_winner(&merge)));
		mark.type = FTRACE_LOSS_BEGIN;
		if (lane->lost_before_next)
			sink(context, &mark);
	}
}
