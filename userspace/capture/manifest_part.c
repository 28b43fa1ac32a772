// SPDX-License-Identifier: GPL-2.0-only
/*
 * A pattern such as *.bin names many files that share a manifest, which lists them all. Parsing it
 * for each would take quadratic time, so the latest one is kept.
 */
#include <errno.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/message.h"
#include "capture/manifest.h"

/* Gives @part its own copy of all that @whole holds, but with @stream, or NULL, as its streams. */
static int copy_part(struct manifest *part, const struct manifest *whole,
		     const struct stream_info *stream)
{
	bool failed = false;

	*part = *whole;
	for (unsigned int id = 0; id < FT_EVENT_IDS; id++) {
		part->missing[id] = NULL;
		failed |= manifest_set_missing(part, id, whole->missing[id]) != 0;
		if (whole->events.events[id].owns_text) {
			part->events.events[id] = (struct event){ .kind = EVENT_UNUSED };
			failed |= event_table_add(&part->events, &whole->events.events[id]) != 0;
		}
	}
	part->about = json_deep_copy(whole->about);
	part->streams = malloc(sizeof(*part->streams));
	if (failed || !part->about || !part->streams) {
		manifest_free(part);
		return fail_errno(ENOMEM, "the manifest");
	}
	part->stream_count = stream ? 1 : 0;
	if (stream)
		*part->streams = *stream;
	return 0;
}

int manifest_read_part(struct manifest *part, int fd, const char *path, const char *stream_name)
{
	static struct manifest kept;
	static struct stat kept_file;
	struct stat file = { 0 };

	if (fstat(fd, &file) || !kept.about || !same_file(&file, &kept_file) ||
	    file.st_ctim.tv_sec != kept_file.st_ctim.tv_sec ||
	    file.st_ctim.tv_nsec != kept_file.st_ctim.tv_nsec) {
		int err;

		manifest_free(&kept);
		err = manifest_read_file(&kept, fd, path);
		if (err)
			return err;
		kept_file = file;
	}
	return copy_part(part, &kept, stream_by_name(kept.streams, kept.stream_count, stream_name));
}
