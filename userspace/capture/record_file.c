// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/progress.h"
#include "capture/record_file.h"
#include "core/byte_order.h"

#define CONVERT_RECORDS 4096
#define WRITEBACK_BYTES (8 * MIB)

static uint64_t stray_bytes(const struct record_file *file)
{
	return file->parts ? parts_stray_bytes(file->parts, stream_record_size(file->kind)) : 0;
}

int record_file_measure(struct record_file *file)
{
	struct stat status;

	if (fstat(file->fd, &status))
		return fail_errno(errno, "%s", file->path);
	file->size = status.st_size - MIN(stray_bytes(file), (uint64_t)status.st_size);
	return 0;
}

static int read_at(const struct record_file *file, uint64_t offset, void *data, size_t size)
{
	ssize_t got = read_fully(file->fd, data, size, (off_t)offset);

	if (got < 0)
		return fail_errno((int)-got, "%s", file->path);
	return (size_t)got < size ?
		       fail(EIO, "%s: became shorter while it was being read", file->path) :
		       0;
}

int record_file_read_bytes(const struct record_file *file, uint64_t offset, void *data, size_t size)
{
	size_t record_size = stream_record_size(file->kind);
	int err = 0;

	if (!stray_bytes(file))
		return read_at(file, offset, data, size);
	for (size_t i = part_at(file->parts, offset / record_size); size && !err; i++) {
		const struct stream_part *part = &file->parts->items[i];
		size_t length = size;

		if (i + 1 < file->parts->count)
			length = MIN(size, part[1].first * record_size - offset);
		err = read_at(file, part->offset + offset - part->first * record_size, data,
			      length);
		data = (char *)data + length;
		offset += length;
		size -= length;
	}
	return err;
}

static int read_block(const struct record_file *file, uint64_t index, void *records, size_t count)
{
	size_t size = stream_record_size(file->kind);
	int err = record_file_read_bytes(file, index * size, records, count * size);

	if (err)
		return err;
	if (file->foreign && file->kind == STREAM_SCHED)
		st_records_from_foreign(records, records, count);
	else if (file->foreign)
		ft_records_from_foreign(records, records, count);
	progress_advance(count * size);
	return 0;
}

/* A copy into a block that stays in the cache costs no more than mapping the file would. */
int record_file_scan_range(const struct record_file *file, uint64_t first, uint64_t end,
			   const struct stream_visitor *visitor, void *context)
{
	void *block = malloc(READ_RECORDS * stream_record_size(file->kind));
	int err = block ? 0 : fail_errno(ENOMEM, "%s", file->path);

	for (uint64_t index = first; index < end && !err; index += READ_RECORDS) {
		size_t count = MIN(end - index, READ_RECORDS);

		err = read_block(file, index, block, count);
		if (!err)
			err = visitor->visit(context, block, count);
	}
	free(block);
	return err;
}

int record_file_scan(const struct record_file *file, const struct stream_visitor *visitor,
		     void *context)
{
	return record_file_scan_range(file, 0, record_file_count(file), visitor, context);
}

int record_file_create(struct record_file *file, struct output_file *output, const char *path,
		       enum stream_kind kind)
{
	int err = output_begin(output, path);

	if (err)
		return err;
	*file = (struct record_file){ .fd = output->fd, .kind = kind, .durable = true };
	memcpy(file->path, output->path, sizeof(file->path));
	return 0;
}

static void start_writeback(const struct record_file *file, off_t offset)
{
	sync_file_range(file->fd, offset, WRITEBACK_BYTES, SYNC_FILE_RANGE_WRITE);
	/* Freed here, while another core cleans, the old pages do not hold up the end. */
	if (file->replaces)
		posix_fadvise(file->replaces->fd, offset, WRITEBACK_BYTES, POSIX_FADV_DONTNEED);
}

static int append(struct record_file *file, const void *data, size_t size)
{
	int err = write_fully(file->fd, data, size, (off_t)file->size);
	uint64_t started = file->size - file->size % WRITEBACK_BYTES;

	file->size += size;
	if (file->durable && file->size - started >= WRITEBACK_BYTES)
		start_writeback(file, (off_t)started);
	return err ? fail_errno(-err, "%s", file->path) : 0;
}

int record_file_append_tail(struct record_file *file, const struct record_file *source)
{
	char tail[sizeof(struct st_record)];
	size_t size = source->size % stream_record_size(source->kind);
	int err = record_file_read_bytes(source, source->size - size, tail, size);

	return err ? err : append(file, tail, size);
}

/* Only overhead records are ever written in the other byte order. */
static int append_foreign(struct record_file *file, const struct ft_record *records, size_t count)
{
	struct ft_record foreign[CONVERT_RECORDS];
	int err = 0;

	for (size_t done = 0; done < count && !err; done += CONVERT_RECORDS) {
		size_t part = MIN(count - done, CONVERT_RECORDS);

		ft_records_to_foreign(foreign, records + done, part);
		err = append(file, foreign, part * sizeof(*foreign));
	}
	return err;
}

static int write_records(void *context, const void *records, size_t count)
{
	struct record_file *file = context;

	if (file->foreign)
		return append_foreign(file, records, count);
	return append(file, records, count * stream_record_size(file->kind));
}

static void write_again(void *context)
{
	struct record_file *file = context;

	file->size = 0;
}

const struct stream_visitor record_file_writer = { write_records, write_again };
