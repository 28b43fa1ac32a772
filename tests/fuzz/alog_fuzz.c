// SPDX-License-Identifier: GPL-2.0-only
/* In a log that opens, each send and receive is in exactly one message. */
#include <assert.h>
#include <unistd.h>

#include "input/formats/alog.h"
#include "support/memory_file.h"

struct tally {
	struct alog log;
	uint64_t records;
	int64_t loose_ends;
};

static int visit_record(void *context, const struct log_entry *record)
{
	struct tally *tally = context;

	assert(record->time_ns >= tally->log.first_ns && record->time_ns <= tally->log.last_ns);
	assert(record->cpu < tally->log.process_count);
	tally->records++;
	tally->loose_ends += record->type < 0;
	return 0;
}

static int visit_span(void *context, const struct alog_span *span)
{
	struct tally *tally = context;

	assert(span->state < tally->log.states.count &&
	       tally->log.states.items[span->state].name[0]);
	assert(span->end.line ? span->start.line < span->end.line : span->start.line);
	return 0;
}

static int visit_message(void *context, const struct message *message)
{
	struct tally *tally = context;

	tally->loose_ends -= (message->sent != NO_TIME) + (message->received != NO_TIME);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct alog_visitor visitor = { visit_record, visit_span, visit_message };
	struct memory_file file = memory_file_of(data, size);
	struct tally tally = { 0 };

	if (!alog_open(&tally.log, file.fd, "fuzzed")) {
		int err = alog_scan(&tally.log, &visitor, &tally);

		assert(!err && tally.records == tally.log.record_count && !tally.loose_ends);
		alog_close(&tally.log);
	}
	close(file.fd);
	return 0;
}
