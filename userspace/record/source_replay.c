// SPDX-License-Identifier: GPL-2.0-only
/* Files and pipes, through the same loop and sinks as a kernel's records. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/message.h"
#include "record/source.h"

#define PIPE_SIZE MIB
#define STDIN_PATH "/dev/stdin"

struct replayed {
	int fd;
	bool stopped;
	int left; /* once stopped: what a pipe held then, which closing it would destroy */
};

static struct replayed *file_of(const struct source *source, size_t stream)
{
	return &((struct replayed *)source->state)[stream];
}

/* Standard input is not opened again: it may be another user's, or its writer may have left. */
static int open_pipe(const char *path)
{
	int fd = strcmp(path, STDIN_PATH) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) :
					    fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);

	if (fd < 0)
		return fail_errno(errno, "%s", path);
	/* A larger pipe means fewer wake-ups, where it is allowed. */
	fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
	fcntl(fd, F_SETOWN, getpid());
	fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_ASYNC);
	return fd;
}

static int adopt_clock(struct manifest *manifest, struct input *input)
{
	const struct trace_clock *clock = &input->manifest.clock;

	if (manifest->clock.hz && clock->hz && clock->hz != manifest->clock.hz)
		return fail(EINVAL, "%s: its clock's rate differs from that of the files before it",
			    input->path);
	if (clock->anchor_count || (clock->hz && !manifest->clock.hz)) {
		manifest->clock = *clock;
		event_table_swap(&manifest->events, &input->manifest.events);
	}
	return 0;
}

static void raise_count(struct manifest *manifest, const char *key, json_int_t count)
{
	if (count > json_integer_value(json_object_get(manifest->about, key)))
		json_object_set_new(manifest->about, key, json_integer(count));
}

/* The files of one capture each bring its figures, so these are not added up. */
static void adopt_probe_facts(struct manifest *manifest, const struct manifest *from)
{
	json_int_t switches = json_integer_value(json_object_get(from->about, "unseen_switches"));

	raise_count(manifest, "unseen_switches", switches);
	raise_count(manifest, "skipped_probes",
		    (json_int_t)(manifest_unseen_events(from) - (uint64_t)switches));
	manifest_set_probe_cost(manifest,
				MAX(manifest_probe_cost(manifest), manifest_probe_cost(from)));
}

static int open_trace(struct manifest *manifest, struct stream_info *info, const char *path,
		      const struct input_options *options)
{
	struct input input;
	char name[PATH_MAX];
	int fd = input_open(&input, path, options);

	if (fd)
		return fd;
	if (input.is_directory)
		fd = fail(EISDIR, "%s: is a capture; replay its .raw files", path);
	else if (!input.format->is_one_stream)
		fd = fail(EINVAL, "%s: only overhead and sched_trace files can be replayed", path);
	else if (input.manifest.streams->cleaned)
		fd = fail(EINVAL, "%s: is clean already, and a second cleaning would change it",
			  path);
	else
		fd = adopt_clock(manifest, &input) ?:
			     input.format->open_stream(&input, input.manifest.streams, false, name);
	if (fd >= 0) {
		info->kind = input.manifest.streams->kind;
		info->big_endian = input.manifest.streams->big_endian;
		info->cpu = input.manifest.streams->cpu;
		info->own_probes = input.manifest.streams->own_probes;
		adopt_probe_facts(manifest, &input.manifest);
	}
	input_close(&input);
	return fd;
}

static void take_forced_type(struct stream_info *info, const struct input_options *options)
{
	info->kind = options->forced.format ? options->forced.format->stream_kind : STREAM_CPU;
	if (options->forced_byte_order)
		info->big_endian = options->forced.big_endian;
}

static int open_file(struct source *source, size_t index, const struct source_request *request)
{
	const char *given = request->paths[index];
	const char *path = strcmp(given, "-") ? given : STDIN_PATH;
	struct stream_info *info = &source->manifest->streams[index];
	struct source_stream *stream = &source->streams[index];
	struct stat status;

	stream_name_after(info, given, source->manifest->streams, index);
	snprintf(info->origin, sizeof(info->origin), "%s", given);
	if (stat(path, &status))
		return fail_errno(errno, "%s", given);
	if (S_ISFIFO(status.st_mode)) {
		take_forced_type(info, &request->input);
		stream->unidentified = !request->any_content && !request->input.forced.format;
		stream->signals_input = true;
		return open_pipe(path);
	}
	if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		return fail(EINVAL, "%s: is neither a file nor a pipe", given);
	if (!request->any_content)
		return stream->fd = open_trace(source->manifest, info, given, &request->input);
	stream->fd = open(path, O_RDONLY | O_CLOEXEC);
	return stream->fd < 0 ? fail_errno(errno, "%s", given) : stream->fd;
}

static int replay_open(struct source *source, const struct source_request *request)
{
	struct manifest *manifest = source->manifest;

	source->state = calloc(request->path_count, sizeof(struct replayed));
	if (!source->state)
		return fail_errno(ENOMEM, "replay");
	manifest->clock.hz = request->input.clock_hz;
	for (size_t i = 0; i < request->path_count; i++) {
		int result = source_add_stream(source, STREAM_CPU, -1);

		if (result >= 0)
			result = file_of(source, i)->fd = open_file(source, i, request);
		if (result < 0)
			return result;
	}
	event_set_add(&manifest->available, &manifest->events, "all");
	manifest->recorded = manifest->available;
	return 0;
}

static int replay_start(struct source *source)
{
	return 0;
}

/*
 * A FIFO would also read as ended before its first writer comes, but hangs up only after one left.
 */
static bool has_news(int fd)
{
	struct pollfd pipe = { .fd = fd, .events = POLLIN };

	return poll(&pipe, 1, 0) > 0;
}

static ssize_t replay_read(struct source *source, size_t stream, void *data, size_t size)
{
	struct replayed *file = file_of(source, stream);
	ssize_t got;

	if (file->stopped && !file->left)
		return 0;
	if (!has_news(file->fd))
		return file->stopped ? 0 : -EAGAIN;
	got = read(file->fd, data, file->stopped ? MIN(size, (size_t)file->left) : size);
	if (got < 0)
		return -errno;
	if (file->stopped)
		file->left -= (int)got;
	return got;
}

static int replay_stop(struct source *source)
{
	for (size_t i = 0; i < source->manifest->stream_count; i++) {
		struct replayed *file = file_of(source, i);

		file->stopped = true;
		if (source->streams[i].signals_input)
			ioctl(file->fd, FIONREAD, &file->left);
		source->streams[i].fd = -1;
	}
	return 0;
}

static void replay_close(struct source *source)
{
	for (size_t i = 0; source->state && i < source->manifest->stream_count; i++)
		if (file_of(source, i)->fd >= 0)
			close(file_of(source, i)->fd);
	free(source->state);
}

const struct source_ops replay_source = {
	.name = "replay",
	.open = replay_open,
	.start = replay_start,
	.read = replay_read,
	.stop = replay_stop,
	.close = replay_close,
};
