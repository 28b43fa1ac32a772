// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <preen/sched_record.h>

#include "base/common.h"
#include "base/files.h"
#include "record/kernel_log.h"

#define LOG_PATH "/dev/kmsg"
/* A reader needs room for a message with every byte escaped. A writer gets less than 1 KiB. */
#define READ_SIZE 8192
#define WRITE_SIZE 900
/* "CPU:COUNT" follows for each CPU. */
#define OUR_MESSAGE "preen: at message %" PRIu64 ", sched_trace buffers of %u had dropped"

/* NOLINTBEGIN(cert-err34-c): the kernel's numbers fit these types */

static void forget_drops(struct kernel_log *log, uint64_t idle_since)
{
	memset(log->sched_drops, -1, sizeof(log->sched_drops));
	log->idle_since = idle_since;
}

static void take_our_message(struct kernel_log *log, const char *text)
{
	unsigned int cpu, count;
	uint64_t as_of;
	int length = 0;

	if (sscanf(text, OUR_MESSAGE "%n", &as_of, &log->sched_records, &length) != 2 ||
	    as_of < log->idle_since)
		return;
	while (sscanf(text += length, " %u:%u%n", &cpu, &count, &length) == 2 && cpu < FT_MAX_CPUS)
		log->sched_drops[cpu] = count;
}

/* Whether @text begins like @format, which has one %u and ends in %n. */
static bool matches(const char *text, const char *format, unsigned int *number)
{
	int length = 0;

	return sscanf(text, format, number, &length) == 1 && length;
}

static void take_message(struct kernel_log *log, const char *text)
{
	unsigned int number;

	if (matches(text, "Allocated %u sched_trace_xxx()%n", &number)) {
		/* The driver has just started. */
		memset(log->sched_drops, 0, sizeof(log->sched_drops));
		log->sched_records = number;
		log->overhead_records = 0;
	} else if (matches(text, "time stamp buffer: trying to allocate %u time%n", &number)) {
		/* If memory is short, it tries again with half. */
		log->overhead_records = MIN(log->overhead_records ?: number, number);
		log->overhead_buffers++;
	} else if (matches(text, "Enabling feather-trace event %u.%n", &number)) {
		if (number >= ST_EVENT_NAME)
			forget_drops(log, log->next_message);
	} else {
		take_our_message(log, text);
	}
}

bool kernel_log_next_count(struct kernel_log *log, uint32_t *count)
{
	char line[READ_SIZE + 1];
	ssize_t size;

	/* EPIPE says that messages were overwritten, which the next one's number shows too. */
	while ((size = read(log->fd, line, READ_SIZE)) > 0 || (size < 0 && errno == EPIPE)) {
		uint64_t number;
		int text = 0;

		line[MAX(size, 0)] = '\0';
		if (sscanf(line, "%*u,%" SCNu64 "%*[^;];%n", &number, &text) != 1)
			continue;
		if (number != log->next_message)
			forget_drops(log, number);
		log->next_message = number + 1;
		if (matches(line + text, "Failed trace writes: %u%n", count))
			return true;
		take_message(log, line + text);
	}
	return false;
}

/* NOLINTEND(cert-err34-c) */

void kernel_log_catch_up(struct kernel_log *log)
{
	uint32_t count;

	while (kernel_log_next_count(log, &count))
		;
}

void kernel_log_open(struct kernel_log *log)
{
	*log = (struct kernel_log){ .fd = open(LOG_PATH, O_RDONLY | O_NONBLOCK | O_CLOEXEC) };
	forget_drops(log, 0);
	kernel_log_catch_up(log);
	log->overhead_buffers = 0;
}

void kernel_log_close(struct kernel_log *log)
{
	if (log->fd >= 0)
		close(log->fd);
	log->fd = -1;
}

void kernel_log_leave_counts(const struct kernel_log *log, uint64_t as_of)
{
	int fd = log->fd < 0 ? -1 : open(LOG_PATH, O_WRONLY | O_CLOEXEC);
	char text[WRITE_SIZE + sizeof(" 255:4294967295")];
	int length = sprintf(text, "<7>" OUR_MESSAGE, as_of, log->sched_records);

	if (fd < 0)
		return;
	for (int cpu = 0; cpu < FT_MAX_CPUS && length < WRITE_SIZE; cpu++)
		if (log->sched_drops[cpu] >= 0)
			length += sprintf(text + length, " %d:%" PRIu32, cpu,
					  (uint32_t)log->sched_drops[cpu]);
	text[length++] = '\n';
	write_fully(fd, text, length, FILE_POSITION);
	close(fd);
}
