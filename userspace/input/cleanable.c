// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/message.h"
#include "input/cleanable.h"

int input_check_cleanable(const struct input *input)
{
	const struct stream_info *stream = input->manifest.streams;

	if (!input->format->is_one_stream || stream->kind == STREAM_SCHED)
		return fail(EINVAL, "%s: is %s, not an overhead trace", input->path,
			    input->format->description);
	if (stream->cleaned)
		return fail(EINVAL, "%s: is clean already, and a second cleaning would change it",
			    input->path);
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
