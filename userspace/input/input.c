// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"
#include "base/message.h"
#include "capture/event_file.h"
#include "input/formats/trace.h"
#include "input/locate.h"
#include "input/packed.h"

static int open_by_content(struct input *input, const struct input_options *options)
{
	struct data_type type = options->forced;
	int err = options->forced_byte_order ? 0 : detect_file(input->path, input->fd, &type);

	if (err)
		return fail_errno(-err, "%s", input->path);
	if (!type.format)
		return detect_refuse(input->path, &type);
	input->format = type.format;
	err = manifest_init(&input->manifest);
	input->manifest.complete = true;
	return err ?: type.format->open(input, type.big_endian);
}

static int open_file(struct input *input, const struct input_options *options)
{
	struct stat status;
	int err;

	if (fstat(input->fd, &status))
		return fail_errno(errno, "%s", input->path);
	input->size = status.st_size;
	err = trace_open_described(input);
	return err || input->format ? err : open_by_content(input, options);
}

static int apply_clock_rate(struct input *input, double hz)
{
	struct manifest *manifest = &input->manifest;

	if (hz <= 0)
		return 0;
	if (manifest->clock.hz > 0) {
		if (fabs(hz / manifest->clock.hz - 1) > 1e-3)
			note("%s: keeps the clock rate in its manifest, %g MHz", input->path,
			     manifest->clock.hz / 1e6);
		return 0;
	}
	if (!input->is_directory && input->has_manifest && manifest->streams->cleaned)
		return fail(
			EINVAL,
			"%s: was cleaned without a clock rate, so it keeps implausible latencies; name its raw file instead",
			input->path);
	if (input->has_manifest)
		manifest_learn_rate(manifest, hz);
	else
		manifest->clock.hz = hz;
	return 0;
}

int input_open_at(struct input *input, struct location *location,
		  const struct input_options *options)
{
	int err;

	*input = (struct input){ .path = location->path,
				 .fd = location->fd,
				 .packed = location->packed,
				 .is_directory = location->is_directory,
				 .spooled = location->spooled,
				 .is_listed = location->is_listed,
				 .format = location->is_directory ? &capture_format : NULL };
	*location = (struct location){ .fd = -1 };
	err = input->format ? input->format->open(input, FT_BIG_ENDIAN) : open_file(input, options);
	if (!err)
		err = event_file_load(&input->manifest.events, options->event_table);
	if (!err)
		err = apply_clock_rate(input, options->clock_hz);
	if (err)
		input_close(input);
	return err;
}

int input_open(struct input *input, const char *path, const struct input_options *options)
{
	struct locations found = { 0 };
	int err = locate(&found, path, options);

	if (!err && found.count > 1)
		err = fail(EINVAL, "%s: holds %zu traces, and this takes one", path, found.count);
	if (!err)
		err = input_open_at(input, found.items, options);
	locations_free(&found);
	return err;
}

void input_close(struct input *input)
{
	if (input->state)
		input->format->close(input);
	for (size_t i = 0; i < input->manifest.stream_count; i++) {
		free(input->manifest.streams[i].parts.items);
		free(input->manifest.streams[i].unknown_ids);
	}
	manifest_free(&input->manifest);
	if (input->fd >= 0)
		close(input->fd);
	input->fd = -1;
	packed_release(input->packed);
	free((char *)input->path);
}
