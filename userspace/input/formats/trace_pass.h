/* SPDX-License-Identifier: GPL-2.0-only */
/* A pass that pairs the clean records of an overhead stream. These report their failures. */
#pragma once

#include "input/rejected.h"
#include "input/ticks.h"

/* Set the first four members, and leave the others zero. */
struct stream_pass {
	const struct sample_source *source;
	const struct sample_visitor *visitor;
	void *context;
	uint64_t paired; /* the index of the next record */
	struct pairing *pairing;
	struct rejected_latencies rejected;
	const struct tick_block *block; /* the one being paired, if samples are placed */
	int64_t place; /* of the latest kept sample, which stands in for those that have none */
};

int stream_pass_open(struct stream_pass *pass, sample_sink *sink, void *context);
/* A visitor of records, whose context is the pass. */
int stream_pass_feed(void *context, const void *records, size_t count);
/* Also for a pass that is not open. Returns its own failure, or else @err. */
int stream_pass_close(struct stream_pass *pass, int err);

/* Tells the stream what pairing_unpaired() counted, and how many rejected latencies were found. */
int stream_keep_counts(const struct sample_source *source, const uint64_t unpaired[FT_EVENT_IDS],
		       uint64_t latencies_found);

/*
 * A scan with a pass for each of the visitor's contexts. After SHARES_FAILED, they have restarted.
 */
int trace_scan_shares(const struct sample_source *source, const struct sample_visitor *visitor,
		      void *context);
