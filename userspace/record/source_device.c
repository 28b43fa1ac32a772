// SPDX-License-Identifier: GPL-2.0-only
/* The Feather-Trace devices of LITMUS^RT, or of preen's module. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/common.h"
#include "base/message.h"
#include "record/cycle_clock.h"
#include "record/device.h"
#include "record/device_drops.h"
#include "record/device_files.h"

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

static int open_all(struct source *source, struct devices *devices)
{
	const struct source_request *request = devices->request;
	struct manifest *manifest = source->manifest;

	for (size_t i = 0; i < manifest->stream_count; i++) {
		const struct stream_info *info = &manifest->streams[i];
		const char *path = request->path_count ? request->paths[0] : info->origin;
		int fd = device_open(path);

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

static uint64_t litmus_buffer_records(const struct kernel_log *log, enum stream_kind kind)
{
	if (kind == STREAM_SCHED)
		return log->sched_records ?: LITMUS_SCHED_RECORDS;
	return log->overhead_records ?: LITMUS_OVERHEAD_RECORDS;
}

static void describe_stream(struct source *source, struct devices *devices, size_t index)
{
	struct source_stream *stream = &source->streams[index];
	enum stream_kind kind = source->manifest->streams[index].kind;
	uint64_t records = litmus_buffer_records(&devices->log, kind);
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
	json_object_set_new(manifest->about, "probe",
			    json_string(devices->is_module ? "module" : "litmus"));
	return 0;
}

static int devices_prepare(struct source *source)
{
	const struct devices *devices = source->state;

	if (devices->is_module)
		manifest_set_probe_cost(source->manifest, device_probe_cost(devices->fds[0]));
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
	int err = devices->request->path_count ? 0 : devices_claim(source);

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
	devices_close_all(devices, closings, false);
	kernel_log_close(&devices->log);
	free(devices);
}

const struct source_ops device_source = {
	.name = "device",
	.open = devices_open,
	.prepare = devices_prepare,
	.start = devices_start,
	.read = devices_read,
	.stop = devices_stop,
	.finish = devices_finish,
	.dropped = devices_dropped,
	.anchor = devices_anchor,
	.close = devices_release,
};
