// SPDX-License-Identifier: GPL-2.0-only
/* The Feather-Trace devices of LITMUS^RT, or of preen's module. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/common.h"
#include "base/message.h"
#include "capture/loss.h"
#include "record/cycle_clock.h"
#include "record/device.h"
#include "record/device_close.h"
#include "record/device_files.h"

/* The smallest buffers that LITMUS^RT can be built with, for when its log does not tell. */
#define LITMUS_OVERHEAD_RECORDS 65536
#define LITMUS_SCHED_RECORDS 256

/* What a read of an empty device does under O_NONBLOCK. */
enum when_empty {
	EMPTY_UNTRIED,
	EMPTY_RETURNS,
	EMPTY_SLEEPS,
};

struct devices {
	const struct source_request *request;
	int fds[MAX_STREAMS];
	size_t enabled[MAX_STREAMS]; /* how many of the device's ids are on */
	size_t open_count;
	bool is_module;
	bool is_litmus; /* not so for just any device that ftcat is given */
	struct kernel_log log;
	int64_t dropped_before[MAX_STREAMS]; /* LITMUS^RT's count at the start; -1 if unknown */
	int64_t dropped[MAX_STREAMS]; /* since then; -1 if unknown, as it is until the close */
	enum when_empty when_empty;
	bool stopped;
};

struct id_list {
	const unsigned int *ids;
	size_t count;
	unsigned int room[FT_EVENT_IDS];
};

static bool carries(const struct stream_info *info, const struct event *event)
{
	return info->kind == event->stream || (info->kind == STREAM_CPU && info->cpu < 0);
}

/* In the order of enabling: downwards, so that an END comes before its START. */
static void list_ids(struct id_list *list, const struct source *source, size_t stream)
{
	const struct source_request *request = ((struct devices *)source->state)->request;
	const struct manifest *manifest = source->manifest;
	const struct stream_info *info = &manifest->streams[stream];

	list->ids = request->path_count ? request->ids : list->room;
	list->count = request->id_count;
	if (request->path_count)
		return;
	if (info->kind == STREAM_SCHED)
		for (unsigned int id = ST_EVENT_NAME; id < ST_EVENT_END; id++)
			list->room[list->count++] = id;
	for (unsigned int id = FT_EVENT_IDS; id--;) {
		const struct event *event = event_by_id(&manifest->events, id);

		if (event && manifest->recorded.has[event->id] && carries(info, event))
			list->room[list->count++] = id;
	}
}

static bool wants(const struct source *source, const struct source_request *request,
		  enum stream_kind kind)
{
	bool has_events = kind == STREAM_SCHED;

	for (int id = 0; id < FT_EVENT_IDS; id++)
		has_events |= request->events.has[id] &&
			      source->manifest->events.events[id].stream == kind;
	return request->kinds[kind] && has_events;
}

static int add_named(struct source *source, const struct source_request *request)
{
	const char *path = request->paths[0];
	bool is_sched = strstr(path, FT_SCHED_DEVICE) ||
			(request->id_count && request->ids[0] >= ST_EVENT_NAME);
	int index = source_add_stream(source, is_sched ? STREAM_SCHED : STREAM_CPU, -1);

	if (index >= 0)
		snprintf(source->manifest->streams->origin,
			 sizeof(source->manifest->streams->origin), "%s", path);
	return index;
}

static int add_found(struct source *source, const struct source_request *request)
{
	const struct manifest *manifest = source->manifest;

	for (enum stream_kind kind = 0; kind < STREAM_KINDS; kind++) {
		int err =
			wants(source, request, kind) ? device_files_add(source, request, kind) : 0;

		if (err)
			return err;
	}
	if (!manifest->stream_count)
		return fail(
			ENOENT,
			device_files_exist() ?
				"/dev/" FT_DEVICE_DIR " has no device for these events and CPUs" :
				"there are no Feather-Trace devices in /dev/" FT_DEVICE_DIR
				": they come with a LITMUS^RT kernel, or with `modprobe preen`");
	return 0;
}

static int open_device(const char *path)
{
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
}

static int open_all(struct source *source, struct devices *devices)
{
	const struct source_request *request = devices->request;
	struct manifest *manifest = source->manifest;

	for (size_t i = 0; i < manifest->stream_count; i++) {
		const struct stream_info *info = &manifest->streams[i];
		const char *path = request->path_count ? request->paths[0] : info->origin;
		int fd = open_device(path);

		if (fd < 0 && errno == ENODEV && info->kind == STREAM_SCHED && info->cpu >= 0) {
			note("%s: left out, as its CPU is offline", path);
			continue;
		}
		if (fd < 0)
			return fail_errno(errno, "%s%s", path,
					  errno == EACCES ? " (recording usually takes root)" : "");
		manifest->streams[devices->open_count] = *info;
		devices->fds[devices->open_count++] = fd;
	}
	manifest->stream_count = devices->open_count;
	return devices->open_count ? 0 : fail(ENODEV, "no device could be opened");
}

static void describe_stream(struct source *source, struct devices *devices, size_t index)
{
	struct source_stream *stream = &source->streams[index];
	enum stream_kind kind = source->manifest->streams[index].kind;
	uint64_t records = kind == STREAM_SCHED ?
				   devices->log.sched_records ?: LITMUS_SCHED_RECORDS :
			   devices->log.overhead_records ?:
							   LITMUS_OVERHEAD_RECORDS;
	struct ft_device_status status;

	devices->dropped[index] = -1;
	stream->longest_wait_ns = INT64_MAX;
	if (devices->is_module && device_status(devices->fds[index], &status)) {
		records = status.capacity;
		stream->fd = devices->fds[index];
		stream->nowait = true;
		stream->longest_wait_ns = (int64_t)records * NS_PER_S / FT_MODULE_BURST;
	}
	stream->needs_forecast = !devices->is_module && kind == STREAM_SCHED;
	stream->capacity = MIN(records * stream_record_size(kind), SIZE_MAX);
}

static bool any_carries(const struct manifest *manifest, const struct event *event)
{
	for (size_t i = 0; i < manifest->stream_count; i++)
		if (carries(&manifest->streams[i], event))
			return true;
	return false;
}

static void describe_events(struct source *source, const struct devices *devices,
			    const struct ft_device_status *status)
{
	struct manifest *manifest = source->manifest;

	for (int id = 0; id < FT_EVENT_IDS; id++) {
		const struct event *event = &manifest->events.events[id];

		if (event->kind == EVENT_UNUSED)
			continue;
		/* LITMUS^RT cannot be asked which events are compiled in. */
		manifest->available.has[id] =
			!devices->is_module || status->events[id / 8] & 1 << id % 8;
		manifest->recorded.has[id] = manifest->available.has[id] &&
					     devices->request->events.has[id] &&
					     any_carries(manifest, event);
		if (!manifest->available.has[id])
			source->missing[id] = "this kernel has no hook for it";
	}
}

/*
 * A device with no event enabled would read as ended, so it is left out. One is kept if all are
 * such, which lets the caller go on to say why the events are missing.
 */
static void leave_out_eventless(struct source *source, struct devices *devices)
{
	struct manifest *manifest = source->manifest;
	size_t kept = 0;

	for (size_t i = 0; i < devices->open_count; i++) {
		struct id_list list;

		list_ids(&list, source, i);
		if (!list.count && (kept || i + 1 < devices->open_count)) {
			close(devices->fds[i]);
			continue;
		}
		manifest->streams[kept] = manifest->streams[i];
		devices->fds[kept++] = devices->fds[i];
	}
	manifest->stream_count = devices->open_count = kept;
}

static int devices_open(struct source *source, const struct source_request *request)
{
	struct devices *devices = calloc(1, sizeof(*devices));
	struct manifest *manifest = source->manifest;
	struct ft_device_status status = { 0 };
	int err;

	if (!devices)
		return fail_errno(ENOMEM, "devices");
	source->state = devices;
	devices->request = request;
	devices->log.fd = -1;
	devices->is_litmus = device_files_exist();
	if (devices->is_litmus)
		kernel_log_open(&devices->log);
	err = request->path_count ? add_named(source, request) : add_found(source, request);
	if (!err)
		err = open_all(source, devices);
	if (err)
		return err;
	devices->is_module = device_status(devices->fds[0], &status);
	devices->is_litmus &= !devices->is_module;
	if (devices->is_module)
		kernel_log_close(&devices->log);
	kernel_log_catch_up(&devices->log);
	devices->when_empty = devices->is_module ? EMPTY_RETURNS : EMPTY_UNTRIED;
	describe_events(source, devices, &status);
	leave_out_eventless(source, devices);
	for (size_t i = 0; i < manifest->stream_count; i++) {
		describe_stream(source, devices, i);
		manifest->streams[i].own_probes = devices->is_module;
	}
	manifest->clock.bits = devices->is_module ? FT_TIME_BITS : cycle_clock_bits();
	manifest->clock.hz = request->input.clock_hz ?: (double)status.clock_hz;
	if (!manifest->clock.hz)
		cycle_clock_measure(&manifest->clock);
	if (devices->is_module)
		manifest_set_probe_cost(manifest, device_probe_cost(devices->fds[0]));
	json_object_set_new(manifest->about, "probe",
			    json_string(devices->is_module ? "module" : "litmus"));
	return 0;
}

int device_source_calibrate(struct source *source)
{
	const struct devices *devices = source->state;
	const struct manifest *manifest = source->manifest;
	int err = 0;

	for (size_t i = 0; i < manifest->stream_count && !err; i++)
		if (manifest->streams[i].kind == STREAM_MSG || devices->request->path_count)
			err = device_calibrate(devices->fds[i], manifest->streams[i].origin);
	return err;
}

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
		devices->fds[stream] = open_device(infos[stream].origin);
		err = devices->fds[stream] < 0 ? fail_errno(errno, "%s", infos[stream].origin) :
						 claim(source, devices, stream);
	}
	return err;
}

static int claim_all(struct source *source, struct devices *devices)
{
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

static int devices_stop(struct source *source)
{
	struct devices *devices = source->state;
	int err = 0;

	devices->stopped = true;
	for (size_t i = 0; i < devices->open_count; i++) {
		struct id_list list;
		int cause = 0;

		list_ids(&list, source, i);
		while (devices->enabled[i])
			if (ioctl(devices->fds[i], FT_IOCTL_DISABLE,
				  (unsigned long)list.ids[--devices->enabled[i]]))
				cause = errno;
		if (cause)
			err = fail_errno(cause, "%s: cannot disable its events",
					 source->manifest->streams[i].origin);
		/*
		 * From now on devices_read() does the reading, since it takes "empty" to mean
		 * "ended".
		 */
		source->streams[i].fd = -1;
	}
	return err;
}

static int enable(struct source *source, struct devices *devices, size_t stream)
{
	struct id_list list;

	list_ids(&list, source, stream);
	for (size_t *done = &devices->enabled[stream]; *done < list.count; ++*done)
		if (ioctl(devices->fds[stream], FT_IOCTL_ENABLE, (unsigned long)list.ids[*done]))
			return fail_errno(errno, "%s: cannot enable event %u",
					  source->manifest->streams[stream].origin,
					  list.ids[*done]);
	return 0;
}

static int devices_start(struct source *source)
{
	struct devices *devices = source->state;
	int err = devices->request->path_count ? 0 : claim_all(source, devices);

	for (size_t i = 0; i < devices->open_count && !err; i++)
		err = enable(source, devices, i);
	if (err)
		devices_stop(source);
	return err;
}

/*
 * One driver serves all the devices, so what one of them does, all do. io_uring hands each empty
 * read of LITMUS^RT's to a worker, so the engine gets them only if the user insists.
 */
static void learn_from_empty_read(struct source *source, struct devices *devices, size_t stream,
				  ssize_t result)
{
	if (result == -EAGAIN) {
		devices->when_empty = EMPTY_RETURNS;
		for (size_t i = 0; i < devices->open_count && devices->request->only_uring; i++)
			source->streams[i].fd = devices->fds[i];
	} else if (result == -EINTR) {
		devices->when_empty = EMPTY_SLEEPS;
		note("%s ignores O_NONBLOCK, as LITMUS^RT does before 2016.1: each empty read is cut short by a timer, which adds context switches",
		     source->manifest->streams[stream].origin);
	}
}

static ssize_t read_untried(struct source *source, size_t stream, char *data, size_t size)
{
	struct devices *devices = source->state;
	ssize_t got = device_read_guarded(devices->fds[stream], data, size), last = got;

	/*
	 * To learn how an empty device behaves, read again now: a busy one is empty at no other
	 * time.
	 */
	if (got > 0 && (size_t)got < size)
		last = device_read_guarded(devices->fds[stream], data + got, size - got);
	learn_from_empty_read(source, devices, stream, last);
	return got > 0 && (size_t)got < size ? got + MAX(last, 0) : got;
}

static ssize_t devices_read(struct source *source, size_t stream, void *data, size_t size)
{
	const struct devices *devices = source->state;
	ssize_t got;

	if (devices->when_empty == EMPTY_RETURNS) {
		got = read(devices->fds[stream], data, size);
		got = got < 0 ? -errno : got;
	} else if (devices->when_empty == EMPTY_UNTRIED && !devices->stopped) {
		got = read_untried(source, stream, data, size);
	} else {
		got = device_read_guarded(devices->fds[stream], data, size);
	}
	if (got != -EAGAIN && got != -EINTR)
		return got;
	/* Another reader's events can keep a device from ever giving 0. */
	return devices->stopped ? 0 : -EAGAIN;
}

static int64_t devices_dropped(struct source *source, size_t stream)
{
	const struct devices *devices = source->state;
	struct ft_device_status status;

	return devices->is_module && device_status(devices->fds[stream], &status) ?
		       (int64_t)status.dropped :
		       devices->dropped[stream];
}

static void close_all(struct devices *devices, struct closing *closings, bool wants_counts)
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

static void devices_finish(struct source *source)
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
	close_all(devices, closings,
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

static bool devices_anchor(struct source *source, struct clock_anchor *anchor)
{
	const struct devices *devices = source->state;
	struct ft_device_status status;

	if (!devices->is_module || !device_status(devices->fds[0], &status))
		return cycle_clock_anchor(anchor);
	*anchor = (struct clock_anchor){ status.clock_ticks, (int64_t)status.monotonic_ns };
	return true;
}

static void devices_release(struct source *source)
{
	struct devices *devices = source->state;
	struct closing closings[MAX_STREAMS];

	if (!devices)
		return;
	close_all(devices, closings, false);
	kernel_log_close(&devices->log);
	free(devices);
}

const struct source_ops device_source = {
	.name = "device",
	.open = devices_open,
	.start = devices_start,
	.read = devices_read,
	.stop = devices_stop,
	.finish = devices_finish,
	.dropped = devices_dropped,
	.anchor = devices_anchor,
	.close = devices_release,
};
