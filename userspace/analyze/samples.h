/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples from any input: overhead streams, sample files and the states of alog logs. */
#ifndef PREEN_ANALYZE_SAMPLES_H
#define PREEN_ANALYZE_SAMPLES_H

#include "capture/input.h"
#include "core/pairing.h"

struct sample_options {
	bool all_tasks; /* --tasks all */
	bool keep_interrupted;
	const char *events; /* --events: names and sets, with commas between; NULL for all */
};

/* What sample.event stands for. */
struct sample_kind {
	const char *name; /* NULL if there is no such event, or it is not wanted */
	double hz; /* of durations; 0 if unknown */
	bool is_value;
};

/* One overhead stream, sample file or log. */
struct sample_source {
	struct input *input;
	struct stream_info *stream; /* NULL unless it is a stream */
	const struct sample_kind *kinds;
	size_t kind_count;
	bool has_origins; /* its samples have a time, a CPU and a pid */
};

struct sample_sources {
	struct sample_source *sources;
	size_t count;
	struct sample_options options;
};

/* These report their failures. */
int sample_sources_open(struct sample_sources *all, struct input *inputs, size_t count,
			const struct sample_options *options);
void sample_sources_close(struct sample_sources *all);

struct sample_visitor {
	sample_sink *visit; /* gets every verdict, and unwanted kinds too */
	void (*restart)(void *context); /* optional, as for stream_scan() */
	bool placed; /* a kept sample's time is as clock_place() gives it */
};

/* In bounded memory, and from any thread. */
int samples_scan(const struct sample_sources *all, const struct sample_source *source,
		 const struct sample_visitor *visitor, void *context);

#endif
