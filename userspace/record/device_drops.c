// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/file.h>

#include "base/common.h"
#include "base/message.h"
#include "capture/loss.h"
#include "record/device.h"
#include "record/device_drops.h"

/*
 * Keeps out a second recording, since two readers would split the records. Then empties a
 * sched_trace buffer, which outlives a close. One that is full may have dropped records that no
 * earlier count includes.
 */
static int claim(struct source *source, struct devices *devices, size_t stream)
{
	const struct stream_info *info = &source->manifest->streams[stream];
	struct st_record stale[LITMUS_SCHED_RECORDS];
	ssize_t got;
	size_t bytes = 0;

	if (flock(devices->fds[stream], LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail(EBUSY, "%s: another recording is reading it", info->origin);
	if (info->kind != STREAM_SCHED)
		return 0;
	do {
		got = device_read_guarded(devices->fds[stream], stale, sizeof(stale));
		bytes += MAX(got, 0);
	} while (got == sizeof(stale));
	if (bytes)
		note("%s: left out %zu records from before this recording", info->origin,
		     bytes / sizeof(*stale));
	if (source_stream_was_full(&source->streams[stream], bytes))
		devices->dropped_before[stream] = -1;
	return 0;
}

/* A sched_trace device tells its count only when it is closed, so this takes a second. */
static int ask_for_earlier_drops(struct source *source, struct devices *devices)
{
	const struct stream_info *infos = source->manifest->streams;
	struct closing closings[MAX_STREAMS];
	size_t streams[MAX_STREAMS], count = 0;
	int err = 0;

	for (size_t i = 0; i < devices->open_count; i++) {
		if (infos[i].kind == STREAM_SCHED && devices->dropped_before[i] < 0) {
			closings[count].fd = devices->fds[i];
			streams[count++] = i;
			devices->fds[i] = -1;
		}
	}
	devices_close(closings, count, &devices->log, count);
	for (size_t i = 0; i < count && !err; i++) {
		size_t stream = streams[i];

		devices->dropped_before[stream] = closings[i].logged;
		devices->fds[stream] = device_open(infos[stream].origin);
		err = devices->fds[stream] < 0 ? fail_errno(errno, "%s", infos[stream].origin) :
						 claim(source, devices, stream);
	}
	return err;
}

int devices_claim(struct source *source)
{
	struct devices *devices = source->state;
	const struct stream_info *infos = source->manifest->streams;
	size_t overheads = 0;
	int err = 0;

	for (size_t i = 0; i < devices->open_count; i++)
		overheads += infos[i].kind != STREAM_SCHED;
	for (size_t i = 0; i < devices->open_count && !err; i++) {
		/* An overhead buffer is new, unless another program had its device open. */
		if (infos[i].kind != STREAM_SCHED)
			devices->dropped_before[i] =
				devices->log.overhead_buffers >= overheads ? 0 : -1;
		else
			devices->dropped_before[i] = devices->log.sched_drops[infos[i].cpu];
		err = claim(source, devices, i);
	}
	return err || devices->log.fd < 0 ? err : ask_for_earlier_drops(source, devices);
}

void devices_close_all(struct devices *devices, struct closing *closings, bool wants_counts)
{
	for (size_t i = 0; i < devices->open_count; i++)
		closings[i].fd = devices->fds[i];
	devices_close(closings, devices->open_count, &devices->log, wants_counts);
	devices->open_count = 0;
}

/* Probes are global: if another program keeps them on, drops go on after this recording's end. */
static bool is_still_traced(const struct devices *devices)
{
	struct st_record record;

	for (size_t i = 0; i < devices->open_count; i++)
		if (device_read_guarded(devices->fds[i], &record, sizeof(record)) > 0)
			return true;
	return false;
}

static int64_t count_drops(const struct stream_info *info, int64_t before, int64_t after)
{
	uint32_t dropped = (uint32_t)(after - before);

	/* A buffer that was never full has dropped nothing, whatever it had dropped before. */
	if (!info->loss_possible)
		return info->kind == STREAM_SCHED || before == 0 ? 0 : -1;
	return before < 0 || after < 0 || dropped < info->counters.lost ? -1 : (int64_t)dropped;
}

void devices_finish(struct source *source)
{
	struct devices *devices = source->state;
	struct manifest *manifest = source->manifest;
	bool is_named = devices->request->path_count, has_schedule = false;
	struct closing closings[MAX_STREAMS];
	uint64_t as_of;

	if (!devices->is_litmus)
		return;
	kernel_log_catch_up(&devices->log);
	as_of = devices->log.next_message;
	/*
	 * Scripts run an ftcat for each device, and those would have to count one after the other.
	 */
	devices_close_all(devices, closings,
			  !is_named && loss_of(manifest).possible && !is_still_traced(devices));
	for (size_t i = 0; i < manifest->stream_count; i++) {
		struct stream_info *info = &manifest->streams[i];
		int64_t before = devices->dropped_before[i];

		if (!closings[i].was_last) {
			note("%s: another program has it open, and may have taken records",
			     info->origin);
			info->loss_possible = true;
		} else if (!is_named) {
			devices->dropped[i] = count_drops(info, before, closings[i].logged);
		}
		if (info->kind == STREAM_SCHED && !is_named) {
			devices->log.sched_drops[info->cpu] =
				info->loss_possible ? closings[i].logged : before;
			has_schedule = true;
		}
	}
	if (has_schedule)
		kernel_log_leave_counts(&devices->log, as_of);
}
