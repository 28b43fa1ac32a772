// SPDX-License-Identifier: GPL-2.0-only
/* A ring of blocks: a second thread scans and fills them, and the caller's thread visits them. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/parallel.h"
#include "clean/relay.h"

#define BLOCKS 16
#define BLOCK_BYTES (128 * KIB)
#define VISITOR_STOPPED 1

struct block {
	bool restart; /* the visitor starts again before these records */
	size_t count;
	char records[BLOCK_BYTES] __attribute__((aligned(16)));
};

struct relay {
	scan_function *scan;
	void *source;
	size_t record_size;
	struct stream_visitor sender;
	struct block *blocks;
	int err; /* what the scan returned */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	uint64_t sent, visited; /* in blocks */
	bool finished; /* the scan has sent its last block */
	bool stopped; /* the visitor wants no more */
};

/* Returns the block that the scan is filling. */
static struct block *open_block(const struct relay *relay)
{
	return &relay->blocks[relay->sent % BLOCKS];
}

/* Each side wakes the other only once half of the blocks are ready for it. */
static int send_block(struct relay *relay, bool last)
{
	bool stopped;

	pthread_mutex_lock(&relay->lock);
	relay->finished = last;
	if (++relay->sent - relay->visited == BLOCKS / 2 || last)
		pthread_cond_signal(&relay->changed);
	while (relay->sent - relay->visited >= BLOCKS && !relay->stopped && !last)
		pthread_cond_wait(&relay->changed, &relay->lock);
	stopped = relay->stopped;
	pthread_mutex_unlock(&relay->lock);
	if (!last) {
		open_block(relay)->restart = false;
		open_block(relay)->count = 0;
	}
	return stopped ? VISITOR_STOPPED : 0;
}

static int send_records(void *context, const void *data, size_t count)
{
	struct relay *relay = context;
	const size_t size = relay->record_size, room = BLOCK_BYTES / size;
	const char *records = data;
	int result = 0;

	while (count && !result) {
		struct block *block = open_block(relay);
		size_t part = MIN(count, room - block->count);

		memcpy(block->records + block->count * size, records, part * size);
		block->count += part;
		records += part * size;
		count -= part;
		if (block->count == room)
			result = send_block(relay, false);
	}
	return result;
}

static void send_restart(void *context)
{
	open_block(context)->restart = true;
	open_block(context)->count = 0;
}

static void *read_stream(void *context)
{
	struct relay *relay = context;

	relay->err = relay->scan(relay->source, &relay->sender, relay);
	send_block(relay, true);
	return NULL;
}

static int receive(struct relay *relay, const struct stream_visitor *visitor, void *context)
{
	int result = 0;

	pthread_mutex_lock(&relay->lock);
	while (!relay->stopped && (relay->visited < relay->sent || !relay->finished)) {
		const struct block *block = &relay->blocks[relay->visited % BLOCKS];

		if (relay->visited == relay->sent) {
			pthread_cond_wait(&relay->changed, &relay->lock);
			continue;
		}
		pthread_mutex_unlock(&relay->lock);
		if (block->restart && visitor->restart)
			visitor->restart(context);
		result = visitor->visit(context, block->records, block->count);
		pthread_mutex_lock(&relay->lock);
		relay->stopped = result != 0;
		if (relay->sent - ++relay->visited == BLOCKS / 2 || relay->stopped)
			pthread_cond_signal(&relay->changed);
	}
	pthread_mutex_unlock(&relay->lock);
	return result;
}

int relay_scan(scan_function *scan, void *source, size_t record_size,
	       const struct stream_visitor *visitor, void *context)
{
	struct relay relay = { .scan = scan,
			       .source = source,
			       .record_size = record_size,
			       .sender = { send_records, visitor->restart ? send_restart : NULL },
			       .blocks = calloc(BLOCKS, sizeof(struct block)),
			       .lock = PTHREAD_MUTEX_INITIALIZER,
			       .changed = PTHREAD_COND_INITIALIZER };
	pthread_t reader;
	int result;

	if (relay.blocks && !parallel_start(&reader, 0, read_stream, &relay)) {
		result = receive(&relay, visitor, context);
		pthread_join(reader, NULL);
	} else {
		result = scan(source, visitor, context);
	}
	free(relay.blocks);
	return result ? result : relay.err;
}
