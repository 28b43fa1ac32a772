// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "record/spool.h"

static uint64_t align_down(uint64_t position)
{
	return position - position % SPOOL_ALIGN;
}

void spool_init(struct spool *spool, struct engine *engine, char *ring, size_t size)
{
	*spool = (struct spool){ .engine = engine, .ring = ring, .size = size, .fd = -1 };
}

void spool_attach(struct spool *spool, int fd, const char *path, bool positioned)
{
	spool->fd = fd;
	spool->path = path;
	spool->positioned = positioned;
	spool->may_be_direct = positioned;
}

static void give_up(struct spool *spool, int err)
{
	spool->error = fail_errno(-err, "%s", spool->path);
	spool->fd = -1;
}

uint64_t spool_limit(const struct spool *spool)
{
	/* A direct write starts over at the last block's beginning, so that stays too. */
	return (spool->fd < 0 ? spool->head : align_down(spool->written)) + spool->size;
}

void spool_append(struct spool *spool, const void *data, size_t size)
{
	size_t first = spool_span(spool, spool->head, spool->head + size);

	memcpy(spool_at(spool, spool->head), data, first);
	memcpy(spool->ring, (const char *)data + first, size - first);
	spool->head += size;
}

static void set_direct(struct spool *spool, bool direct)
{
	if (direct == spool->is_direct)
		return;
	if (fcntl(spool->fd, F_SETFL, direct ? O_DIRECT : 0))
		spool->may_be_direct = false;
	else
		spool->is_direct = direct;
}

/* Only this much is worth a direct write, which sleeps until the disk has it. */
static bool is_bulk(const struct spool *spool, uint64_t size)
{
	return size >= MIN(spool->size / 2, MIB);
}

static void start_write(struct spool *spool, uint64_t end)
{
	uint64_t start = spool->written;
	size_t first;

	set_direct(spool, spool->may_be_direct && is_bulk(spool, end - start));
	if (spool->is_direct) {
		start = align_down(start);
		end = align_down(end);
	}
	first = spool_span(spool, start, end);
	spool->write.fd = spool->fd;
	spool->write.parts[0] = (struct iovec){ spool_at(spool, start), first };
	spool->write.parts[1] = (struct iovec){ spool->ring, (size_t)(end - start) - first };
	spool->write.offset = spool->positioned ? (off_t)start : FILE_POSITION;
	spool->write_start = start;
	spool->writing = true;
	spool->due &= spool->is_direct; /* which leaves the last partial block */
	spool->engine->ops->write(spool->engine, &spool->write);
}

static uint64_t oldest_in_ring(const struct spool *spool)
{
	return spool->head - MIN(spool->head, spool->size);
}

static void patch_ring(struct spool *spool, struct spool_patch patch)
{
	if (patch.position >= oldest_in_ring(spool))
		*spool_at(spool, patch.position) = patch.byte;
}

static void note_write(struct spool *spool)
{
	const struct io_request *write = &spool->write;
	ssize_t result = write->result;

	spool->writing = false;
	for (size_t i = 0; i < spool->patch_count; i++)
		patch_ring(spool, spool->patches[i]);
	spool->due |= result != (ssize_t)(write->parts[0].iov_len + write->parts[1].iov_len);
	if (result > 0 && spool->write_start + result > spool->written)
		spool->written = spool->write_start + result;
	else if (spool->is_direct && (result >= 0 || result == -EINVAL))
		spool->may_be_direct = false; /* larger blocks, or a size limit inside one */
	else if (result != -EINTR && result != -EAGAIN)
		give_up(spool, result ? (int)result : -EIO);
}

void spool_pump(struct spool *spool, uint64_t ready)
{
	if (spool->writing && !spool->write.busy)
		note_write(spool);
	if (spool->writing || spool->fd < 0)
		return;
	if (ready <= spool->written)
		spool->due = false;
	else if (spool->due || is_bulk(spool, ready - spool->written))
		start_write(spool, ready);
}

bool spool_is_written(const struct spool *spool)
{
	return spool->fd < 0 || (!spool->writing && spool->written == spool->head);
}

static void write_patches(struct spool *spool)
{
	for (size_t i = 0; i < spool->patch_count && spool->fd >= 0; i++) {
		const struct spool_patch *patch = &spool->patches[i];
		int err = 0;

		/* What a short write left out will come from the ring. */
		if (patch->position < spool->written)
			err = write_fully(spool->fd, &patch->byte, 1, (off_t)patch->position);
		if (err)
			give_up(spool, err);
	}
	spool->patch_count = 0;
}

/* Brings the file up to date and makes it fit for plain reads; false if there is none. */
static bool take_file(struct spool *spool)
{
	const struct engine_ops *ops = spool->engine->ops;

	while (spool->write.busy && spool->fd >= 0) {
		int err = ops->flush(spool->engine);

		if (!err && spool->write.busy)
			err = ops->wait(spool->engine, NS_PER_S, NULL, true);
		if (err)
			give_up(spool, err);
	}
	if (spool->writing && spool->fd >= 0)
		note_write(spool);
	if (spool->fd >= 0)
		set_direct(spool, false);
	write_patches(spool);
	return spool->fd >= 0;
}

void spool_start_sync(struct spool *spool)
{
	if (spool->patch_count)
		take_file(spool);
	if (spool->fd >= 0)
		sync_file_range(spool->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void spool_sync(struct spool *spool)
{
	/* Pipes and terminals have nothing to sync. */
	if (spool->fd >= 0 && fsync(spool->fd) && errno != EINVAL)
		give_up(spool, -errno);
}

static uint64_t handed_over(const struct spool *spool)
{
	const struct iovec *parts = spool->write.parts;

	return spool->writing ? spool->write_start + parts[0].iov_len + parts[1].iov_len :
				spool->written;
}

void spool_patch(struct spool *spool, uint64_t position, char byte)
{
	struct spool_patch patch = { position, byte };
	bool late = position < handed_over(spool);

	/* A byte that changes under a direct write breaks its block's checksum, as on btrfs. */
	if (!late || !spool->writing)
		patch_ring(spool, patch);
	if (late)
		spool->patches[spool->patch_count++] = patch;
	if (spool->patch_count == SPOOL_PATCHES)
		take_file(spool);
}

void spool_reread(struct spool *spool, uint64_t position, void *data, size_t size)
{
	uint64_t end = position + size, cut = MIN(MAX(position, oldest_in_ring(spool)), end);
	size_t from_file = cut - position, first = spool_span(spool, cut, end);

	memset(data, 0, from_file);
	if (from_file && take_file(spool)) {
		ssize_t got = read_fully(spool->fd, data, from_file, (off_t)position);

		if (got != (ssize_t)from_file)
			give_up(spool, got < 0 ? (int)got : -EIO);
	}
	memcpy((char *)data + from_file, spool_at(spool, cut), first);
	memcpy((char *)data + from_file + first, spool->ring, size - from_file - first);
	for (size_t i = 0; i < spool->patch_count; i++)
		if (spool->patches[i].position >= cut && spool->patches[i].position < end)
			((char *)data)[spool->patches[i].position - position] =
				spool->patches[i].byte;
}
