/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One output file, and the ring that holds its newest bytes. Writes go on in the background, and
 * the file is a true prefix of the stream at every instant.
 */
#pragma once

#include "record/engine.h"

/* What O_DIRECT wants of addresses, offsets and lengths. */
#define SPOOL_ALIGN ((size_t)4096)
/* Ring sizes are multiples of this, so that no record of either size wraps around. */
#define SPOOL_UNIT (3 * SPOOL_ALIGN)
#define SPOOL_PATCHES 64

struct spool_patch {
	uint64_t position;
	char byte;
};

/*
 * Positions count from the start of the stream. One write is under way at a time, and never
 * reaches past the data, so the file is a true prefix at every instant.
 */
struct spool {
	struct engine *engine;
	char *ring;
	size_t size;
	uint64_t head; /* the bytes so far */
	uint64_t written; /* how many of them the file has */
	int fd; /* the caller's; -1 lets the data go */
	const char *path; /* for messages */
	bool positioned; /* a file of our own making, not standard output */
	bool may_be_direct, is_direct;
	bool due; /* write what there is, however little */
	bool writing;
	uint64_t write_start;
	struct io_request write;
	struct spool_patch patches[SPOOL_PATCHES]; /* those that the file has yet to get */
	size_t patch_count;
	int error; /* of the write that made it let go of its file */
};

void spool_init(struct spool *spool, struct engine *engine, char *ring, size_t size);
void spool_attach(struct spool *spool, int fd, const char *path, bool positioned);

static inline char *spool_at(const struct spool *spool, uint64_t position)
{
	return spool->ring + position % spool->size;
}

/* How many bytes from @from towards @to are in one piece. */
static inline size_t spool_span(const struct spool *spool, uint64_t from, uint64_t to)
{
	size_t to_end = spool->size - from % spool->size;

	return to - from < to_end ? (size_t)(to - from) : to_end;
}

/* The head may go up to here without overwriting what the file still lacks. */
uint64_t spool_limit(const struct spool *spool);
void spool_append(struct spool *spool, const void *data, size_t size);

/* Notes a write that has ended, and starts the next if enough waits below @ready. */
void spool_pump(struct spool *spool, uint64_t ready);
bool spool_is_written(const struct spool *spool);
/* Starting on all files first lets the disk work on them together. */
void spool_start_sync(struct spool *spool);
void spool_sync(struct spool *spool);

/* Waits for the disk only once SPOOL_PATCHES have come too late for their writes. */
void spool_patch(struct spool *spool, uint64_t position, char byte);
/* Waits for the disk where the bytes have left the ring. Without a file, those read as 0. */
void spool_reread(struct spool *spool, uint64_t position, void *data, size_t size);
