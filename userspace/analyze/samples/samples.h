/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples from any input: overhead streams, sample files and the states of alog logs. */
#ifndef PREEN_ANALYZE_SAMPLES_SAMPLES_H
#define PREEN_ANALYZE_SAMPLES_SAMPLES_H

#include <string.h>

#include "analyze/samples/name_keys.h"
#include "capture/record_file.h"
#include "core/pairing.h"

struct sample_options {
	bool all_tasks; /* --tasks all */
	bool keep_interrupted;
	const char *events; /* --events: names and sets, with commas between; NULL for all */
};

/* One overhead stream, sample file or log. */
struct sample_source {
	struct input *input;
	struct stream_info *stream; /* NULL unless it is a stream */
	const struct sample_options *options;
	bool read_ahead; /* it is so much of the work that cores would stand idle */
	char *overhead; /* of a sample file, whose samples have no time, CPU or pid */
};

struct sample_sources {
	struct sample_source *sources;
	size_t count;
};

/* These report their failures. The options must outlive the sources. */
int sample_sources_open(struct sample_sources *all, struct input *inputs, size_t count,
			const struct sample_options *options);
void sample_sources_close(struct sample_sources *all);

/* The clean records of a source that is a stream. */
int sample_source_read(const struct sample_source *source, const struct stream_visitor *visitor,
		       void *context);

/* For people: the file, or the capture and the stream. */
struct name_text sample_source_name(const struct sample_source *source);

/* What a sample's event stands for. */
struct sample_kind {
	const char *name; /* NULL if there is no such event */
	double hz; /* of durations; 0 if unknown */
	unsigned int order; /* in tables */
	bool is_value;
	bool wanted; /* by --events */
};

size_t sample_kind_count(const struct sample_source *source);
struct sample_kind sample_kind(const struct sample_source *source, unsigned int event);

static inline bool sample_has_pid(const struct sample_source *source,
				  const struct sample_kind *kind)
{
	return source->stream && !kind->is_value;
}

struct sample_visitor {
	sample_sink *visit; /* gets every verdict, and kinds that are not wanted too */
	void (*restart)(void *context); /* optional, as for stream_scan() */
	bool placed; /* the time of a kept sample is then as clock_place() gives it */
};

/* In bounded memory, and from any thread. */
int samples_scan(const struct sample_source *source, const struct sample_visitor *visitor,
		 void *context);

/* Says which inputs may lack their worst case, or have no rate. It follows the scans. */
void sample_sources_warn(const struct sample_sources *all);

/* A sample file can hold any number. The duration is then this flag and a float's bits. */
#define DURATION_IS_FLOAT (1ULL << 63)

static inline double duration_ticks(uint64_t duration)
{
	uint32_t bits = (uint32_t)duration;
	float ticks;

	memcpy(&ticks, &bits, sizeof(ticks));
	return duration & DURATION_IS_FLOAT ? (double)ticks : (double)duration;
}

/* As tables give it: in microseconds, or in cycles if @hz is 0. */
static inline double ticks_in_unit(double ticks, double hz)
{
	return hz > 0 ? ticks / (hz / 1e6) : ticks;
}

static inline const char *unit_name(double hz)
{
	return hz > 0 ? "us" : "cycles";
}

#endif
