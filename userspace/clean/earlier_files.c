// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/message.h"
#include "base/progress.h"
#include "clean/earlier_files.h"

#define COMPARE_BYTES (32 * KIB)

struct earlier_file {
	bool exists;
	bool differs; /* from the raw file, within the bytes that were compared */
	uint64_t size;
};

/* Compares the file at @path, up to its end or to @limit bytes, with the beginning of @raw. */
static int examine(struct earlier_file *earlier, const char *path, const struct record_file *raw,
		   uint64_t limit)
{
	char ours[COMPARE_BYTES], theirs[COMPARE_BYTES];
	struct record_file file;
	struct stat status;
	int err = 0;

	*earlier = (struct earlier_file){ 0 };
	if (lstat(path, &status))
		return errno == ENOENT ? 0 : fail_errno(errno, "%s", path);
	if (!S_ISREG(status.st_mode))
		return fail(EEXIST, "%s: exists and is not a regular file", path);
	snprintf(file.path, sizeof(file.path), "%s", path);
	file.fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (file.fd < 0)
		return fail_errno(errno, "%s", path);
	limit = MIN(limit, (uint64_t)status.st_size);
	*earlier = (struct earlier_file){ true, limit > raw->size, status.st_size };
	for (uint64_t at = 0; at < limit && !err && !earlier->differs; at += COMPARE_BYTES) {
		size_t part = MIN(limit - at, COMPARE_BYTES);

		err = record_file_read_bytes(&file, at, theirs, part);
		if (!err)
			err = record_file_read_bytes(raw, at, ours, part);
		earlier->differs = !err && memcmp(ours, theirs, part) != 0;
	}
	close(file.fd);
	return err;
}

int check_earlier_clean_file(const char *path, const struct record_file *raw)
{
	struct earlier_file earlier;
	/* No rule touches the first record, whose time and number tell traces apart. */
	int err = examine(&earlier, path, raw, sizeof(struct ft_record));

	if (!err && earlier.differs)
		return fail(
			EEXIST,
			"%s: is not from the recording that is now in %s, and may be all that is left of another; delete or rename it, and run this again",
			path, raw->path);
	if (!err && earlier.size > raw->size)
		return fail(EEXIST, "%s: has records that %s lacks; move it away, or use -o", path,
			    raw->path);
	return err;
}

static int write_copy(const char *path, struct record_file raw)
{
	struct output_file output;
	struct record_file copy;
	int err = record_file_create(&copy, &output, path, raw.kind);

	if (err)
		return err;
	raw.foreign = false; /* The bytes stay as they are. */
	progress_extend(raw.kind == STREAM_SCHED ? 0 : raw.size);
	err = record_file_scan(&raw, &record_file_writer, &copy);
	return output_finish(&output, err ? err : record_file_append_tail(&copy, &raw));
}

int copy_raw_file_once(const char *path, const struct record_file *raw)
{
	struct earlier_file earlier;
	int err = examine(&earlier, path, raw, UINT64_MAX);

	if (err || !earlier.exists)
		return err ? err : write_copy(path, *raw);
	if (earlier.differs || earlier.size != raw->size)
		return fail(EEXIST, "%s: exists and differs from %s; a raw file is never replaced",
			    path, raw->path);
	return 0;
}
