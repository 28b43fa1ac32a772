// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/message.h"
#include "base/progress.h"
#include "clean/clean_files.h"
#include "clean/clean_scan.h"
#include "capture/manifest.h"
#include "clean/relay.h"

#define COMPARE_BYTES (32 * KIB)

static void start_writing(struct record_file *file, const struct output_file *output,
			  enum stream_kind kind, bool foreign)
{
	*file = (struct record_file){
		.fd = output->fd, .kind = kind, .foreign = foreign, .durable = true
	};
	memcpy(file->path, output->path, sizeof(file->path));
}

static int append_tail(struct record_file *file, const struct record_file *raw)
{
	char tail[sizeof(struct st_record)];
	size_t size = raw->size % stream_record_size(raw->kind);
	int err = record_file_read_bytes(raw, raw->size - size, tail, size);

	return err ? err : record_file_append(file, tail, size);
}

static int scan_cleaning(void *source, const struct stream_visitor *visitor, void *context)
{
	struct cleaning *cleaning = source;

	return clean_scan(cleaning->raw, cleaning->settings, visitor, context, cleaning->counters);
}

int clean_file_write(const struct output_file *output, struct cleaning *cleaning)
{
	const struct record_file *raw = cleaning->raw;
	struct record_file file;
	int err;

	start_writing(&file, output, raw->kind, raw->foreign && !cleaning->to_native);
	file.replaces = cleaning->replaces_raw ? raw : NULL;
	if (cleaning->cores > 1 && record_file_count(raw) >= RELAY_WORTH_RECORDS)
		err = relay_scan(scan_cleaning, cleaning, &record_file_writer, &file);
	else
		err = scan_cleaning(cleaning, &record_file_writer, &file);
	return err ? err : append_tail(&file, raw);
}

/* Returns 0 if there is no such file, and 1 if there is. */
static int open_existing(struct record_file *file, const char *path)
{
	struct stat status;

	if (lstat(path, &status))
		return errno == ENOENT ? 0 : fail_errno(errno, "%s", path);
	if (!S_ISREG(status.st_mode))
		return fail(EEXIST, "%s: exists and is not a regular file", path);
	*file = (struct record_file){ .fd = open(path,
						 O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC),
				      .size = status.st_size };
	snprintf(file->path, sizeof(file->path), "%s", path);
	return file->fd < 0 ? fail_errno(errno, "%s", path) : 1;
}

/* Returns 1 if the first @size bytes are the same, and 0 if not. */
static int begin_alike(const struct record_file *a, const struct record_file *b, uint64_t size)
{
	char of_a[COMPARE_BYTES], of_b[COMPARE_BYTES];

	if (a->size < size || b->size < size)
		return 0;
	for (uint64_t at = 0; at < size; at += COMPARE_BYTES) {
		size_t part = MIN(size - at, COMPARE_BYTES);
		int err = record_file_read_bytes(a, at, of_a, part);

		if (!err)
			err = record_file_read_bytes(b, at, of_b, part);
		if (err || memcmp(of_a, of_b, part) != 0)
			return err;
	}
	return 1;
}

int clean_file_may_replace(const char *path, const struct record_file *raw)
{
	struct record_file old = { 0 };
	int alike, exists = open_existing(&old, path);

	if (exists <= 0)
		return exists;
	/* No rule touches the first record, whose time and number tell traces apart. */
	alike = begin_alike(&old, raw, MIN(old.size, sizeof(struct ft_record)));
	close(old.fd);
	if (!alike)
		return fail(
			EEXIST,
			"%s: is not from the recording that is now in %s, and may be all that is left of another; delete or rename it, and run this again",
			path, raw->path);
	if (alike > 0 && old.size > raw->size)
		return fail(EEXIST, "%s: has records that %s lacks; move it away, or use -o", path,
			    raw->path);
	return MIN(alike, 0);
}

static int write_copy(const char *path, const struct record_file *raw)
{
	struct record_file file, bytes = *raw;
	struct output_file output;
	int err = output_begin(&output, path);

	if (err)
		return err;
	bytes.foreign = false;
	progress_extend(raw->kind == STREAM_SCHED ? 0 : raw->size);
	start_writing(&file, &output, raw->kind, false);
	err = record_file_scan(&bytes, &record_file_writer, &file);
	return output_finish(&output, err ? err : append_tail(&file, raw));
}

int raw_file_copy(const char *path, const struct record_file *raw)
{
	struct record_file old = { 0 };
	int alike, exists = open_existing(&old, path);

	if (exists <= 0)
		return exists ? exists : write_copy(path, raw);
	alike = begin_alike(&old, raw, MAX(old.size, raw->size));
	close(old.fd);
	if (!alike)
		return fail(EEXIST, "%s: exists and differs from %s; a raw file is never replaced",
			    path, raw->path);
	return MIN(alike, 0);
}

bool is_capture_member(const char *path)
{
	char real[PATH_MAX + sizeof(MANIFEST_NAME)];
	const char *suffix = realpath(path, real) ? strrchr(real, '.') : NULL;

	if (!suffix || strcmp(suffix, ".raw") != 0)
		return false;
	memcpy(basename(real), MANIFEST_NAME, sizeof(MANIFEST_NAME));
	return access(real, F_OK) == 0;
}
