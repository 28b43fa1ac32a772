/* SPDX-License-Identifier: GPL-2.0-only */
/* A span is a kept sample as a stretch of its run's timeline, in few bytes. */
#pragma once

#include "analyze/samples/samples.h"
#include "base/array.h"

struct span {
	int64_t time; /* of its START, or of a single value; NO_TIME in a sample file */
	uint64_t duration; /* as in struct sample */
	uint64_t record : 42; /* the index of its first in the stream, or a job's number */
	uint64_t pid : 22;
	uint32_t kind;
	uint32_t cpu;
};

/* One event of one source. */
struct span_kind {
	struct sample_kind sample;
	const struct sample_source *source;
	uint64_t verdicts[VERDICTS]; /* filled in by a scan */
};

struct spans {
	struct sample_sources sources;
	ARRAY_OF(struct span_kind) kinds;
	ARRAY_OF(uint32_t) first_kinds; /* of each source */
};

typedef int span_sink(void *context, const struct span *span, const struct span_kind *kind);

/* These report their failures. Close the spans either way. */
int spans_open(struct spans *spans, const struct runs *runs, const struct sample_options *options);
void spans_close(struct spans *spans);

/* Within a source, spans come in the order of their ends. Without a @sink these only count. */
int spans_scan_source(struct spans *spans, size_t source, span_sink *sink, void *context);
int spans_scan(struct spans *spans, span_sink *sink, void *context);

/* After the scans: says so if the sources gave no sample, or most had no real-time task. */
void spans_note_left_out(const struct spans *spans);

/* At an unknown rate these stay in cycles, like the span's time. */

static inline double span_ns(const struct span *span, const struct span_kind *kind)
{
	return ticks_to_ns(duration_ticks(span->duration), kind->sample.hz);
}

static inline int64_t span_whole_ns(const struct span *span, const struct span_kind *kind)
{
	double ns = span_ns(span, kind) + 0.5;

	return ns < 0x1p61 ? (int64_t)ns : INT64_C(1) << 61;
}
