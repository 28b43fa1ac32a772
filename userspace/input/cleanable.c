// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "base/message.h"
#include "input/cleanable.h"

static bool has_overheads(const struct input *input)
{
	return input->format->is_one_stream && input->manifest.streams->kind != STREAM_SCHED;
}

bool input_needs_cleaning(const struct input *input)
{
	return has_overheads(input) && !input->manifest.streams->cleaned;
}

int input_check_cleanable(const struct input *input)
{
	if (!has_overheads(input))
		return fail(EINVAL, "%s: is %s, not an overhead trace", input->path,
			    input->format->description);
	if (!input_needs_cleaning(input))
		return fail(EINVAL, "%s: is clean already, and a second cleaning would change it",
			    input->path);
	return input_check_in_step(input);
}

int input_check_in_step(const struct input *input)
{
	for (size_t i = 0; i < input->manifest.stream_count; i++)
		array_for_each(part, &input->manifest.streams[i].parts)
			if (part->stray_bytes)
				return fail(
					EINVAL,
					"%s: cannot be cleaned with stray bytes at offset %" PRIu64
					"; analysis reads it as it is, or cut it into the parts that `preen info' lists",
					input->path, part->offset - part->stray_bytes);
	return 0;
}

bool input_is_capture_member(const struct input *input)
{
	char real[PATH_MAX + sizeof(MANIFEST_NAME)];
	const char *suffix = realpath(input->path, real) ? strrchr(real, '.') : NULL;

	if (!suffix || strcmp(suffix, ".raw") != 0)
		return false;
	memcpy(basename(real), MANIFEST_NAME, sizeof(MANIFEST_NAME));
	return access(real, F_OK) == 0;
}
