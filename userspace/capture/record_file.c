// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/common.h"
#include "base/files.h"
#include "base/mapping.h"
#include "base/message.h"
#include "base/progress.h"
#include "capture/record_file.h"
#include "core/byte_order.h"

#define CONVERT_RECORDS 4096
#define WINDOW_RECORDS (16 * READ_RECORDS)
#define WRITEBACK_BYTES (8 * MIB)

int record_file_measure(struct record_file *file)
{
	struct stat status;

	if (fstat(file->fd, &status))
		return fail_errno(errno, "%s", file->path);
	file->size = status.st_size;
	return 0;
}

static int fail_shortened(const struct record_file *file)
{
	return fail(EIO, "%s: became shorter while it was being read", file->path);
}

int record_file_read_bytes(const struct record_file *file, uint64_t offset, void *data, size_t size)
{
	ssize_t got = read_fully(file->fd, data, size, (off_t)offset);

	if (got < 0)
		return fail_errno((int)-got, "%s", file->path);
	return (size_t)got < size ? fail_shortened(file) : 0;
}

struct scan {
	const struct record_file *file;
	const struct stream_visitor *visitor;
	void *context;
	void *native; /* a block, if the file is foreign */
};

static int visit_block(const struct scan *scan, const void *records, size_t count)
{
	if (scan->native && scan->file->kind == STREAM_SCHED)
		st_records_from_foreign(scan->native, records, count);
	else if (scan->native)
		ft_records_from_foreign(scan->native, records, count);
	progress_advance(count * stream_record_size(scan->file->kind));
	return scan->visitor->visit(scan->context, scan->native ? scan->native : records, count);
}

/* Mapping saves the kernel's copy, which costs as much as cleaning. A window bounds the memory. */
static int scan_window(const struct scan *scan, uint64_t base, size_t first, size_t end)
{
	const struct record_file *file = scan->file;
	size_t size = stream_record_size(file->kind);
	const char *window = mapping_open(file->fd, base * size, end * size, file->path);
	int err = 0;

	if (!window)
		return -EIO;
	for (size_t i = first; i < end && !err; i += READ_RECORDS)
		err = visit_block(scan, window + i * size, MIN(end - i, READ_RECORDS));
	mapping_close(window);
	return err;
}

/* Up to the end of its page, what was cut off a mapped file reads as zeros. */
static int check_length(const struct record_file *file)
{
	struct record_file now = *file;
	int err = record_file_measure(&now);

	return !err && now.size < file->size ? fail_shortened(file) : err;
}

int record_file_scan_range(const struct record_file *file, uint64_t first, uint64_t end,
			   const struct stream_visitor *visitor, void *context)
{
	struct scan scan = { file, visitor, context, NULL };
	int err = 0;

	if (file->foreign)
		scan.native = malloc(READ_RECORDS * stream_record_size(file->kind));
	if (file->foreign && !scan.native)
		return fail_errno(ENOMEM, "%s", file->path);
	for (uint64_t base = first - first % WINDOW_RECORDS; base < end && !err;
	     base += WINDOW_RECORDS)
		err = scan_window(&scan, base, MAX(first, base) - base,
				  MIN(end - base, WINDOW_RECORDS));
	free(scan.native);
	return err ? err : check_length(file);
}

int record_file_scan(const struct record_file *file, const struct stream_visitor *visitor,
		     void *context)
{
	return record_file_scan_range(file, 0, record_file_count(file), visitor, context);
}

static void start_writeback(const struct record_file *file, off_t offset)
{
	sync_file_range(file->fd, offset, WRITEBACK_BYTES, SYNC_FILE_RANGE_WRITE);
	/* Freed here, while another core cleans, the old pages do not hold up the end. */
	if (file->replaces)
		posix_fadvise(file->replaces->fd, offset, WRITEBACK_BYTES, POSIX_FADV_DONTNEED);
}

int record_file_append(struct record_file *file, const void *data, size_t size)
{
	int err = write_fully(file->fd, data, size, (off_t)file->size);
	uint64_t started = file->size - file->size % WRITEBACK_BYTES;

	file->size += size;
	if (file->durable && file->size - started >= WRITEBACK_BYTES)
		start_writeback(file, (off_t)started);
	return err ? fail_errno(-err, "%s", file->path) : 0;
}

/* Only overhead records are ever written in the other byte order. */
static int append_foreign(struct record_file *file, const struct ft_record *records, size_t count)
{
	struct ft_record foreign[CONVERT_RECORDS];
	int err = 0;

	for (size_t done = 0; done < count && !err; done += CONVERT_RECORDS) {
		size_t part = MIN(count - done, CONVERT_RECORDS);

		ft_records_to_foreign(foreign, records + done, part);
		err = record_file_append(file, foreign, part * sizeof(*foreign));
	}
	return err;
}

static int write_records(void *context, const void *records, size_t count)
{
	struct record_file *file = context;

	if (file->foreign)
		return append_foreign(file, records, count);
	return record_file_append(file, records, count * stream_record_size(file->kind));
}

static void write_again(void *context)
{
	struct record_file *file = context;

	file->size = 0;
}

const struct stream_visitor record_file_writer = { write_records, write_again };
