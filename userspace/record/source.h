/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where records come from: devices, eBPF or a replay. A source has a stream for each buffer or
 * file. It starts on all of them or on none, and reading one never blocks.
 */
#pragma once

#include <sched.h>
#include <sys/types.h>

#include "input/input.h"

struct source_request {
	struct event_set events; /* the source records those of them that it has */
	bool kinds[STREAM_KINDS]; /* the kinds of stream to open */
	cpu_set_t cpus;
	size_t buffer_size; /* bytes per stream, where the source chooses; 0 for its default */
	char *const *paths; /* the files to replay, or the one device to take */
	size_t path_count;
	struct input_options input; /* what the user says of the clock and the format */
	bool must_see_all_loss; /* even where that takes a probe which the events do not need */
	bool any_content; /* replay: copy the bytes, whatever they are */
	bool only_uring; /* devices: read through the engine even where that takes a worker */
	const char *sched_prefix; /* devices: the path before the CPU number; NULL to search */
	const unsigned int *ids; /* with a path to a device: exactly what to enable */
	size_t id_count;
};

/* How to drain the stream that has the same index in the manifest. */
struct source_stream {
	int fd; /* the engine reads this without blocking; -1 to use the source's read() */
	bool nowait; /* fd supports RWF_NOWAIT */
	bool unidentified; /* a pipe: only its first records will tell their kind and byte order */
	bool signals_input; /* a pipe: SIGIO tells when it has news */
	size_t capacity; /* bytes that can wait before any are dropped; 0 if none ever are */
	int64_t longest_wait_ns; /* a burst after silence still fits if sweeps are this close */
	bool needs_forecast; /* too small for a fixed longest wait: see forecast.h */
};

/*
 * Whether @bytes, read without a pause, may be all that the buffer holds. A few can be unfinished.
 */
static inline bool source_stream_was_full(const struct source_stream *stream, uint64_t bytes)
{
	return stream->capacity && bytes >= stream->capacity - stream->capacity / 64;
}

struct source {
	const struct source_ops *ops;
	struct manifest *manifest;
	struct source_stream *streams;
	const char *missing[FT_EVENT_IDS]; /* why an event is not available, where that is known */
	void *state;
};

/* Each reports its own failures and returns a negative errno. */
struct source_ops {
	const char *name;
	/*
	 * Adds the streams, and fills in the manifest's clock and its available and recorded
	 * events. Nothing is traced yet. close() follows even if it fails.
	 */
	int (*open)(struct source *source, const struct source_request *request);
	/*
	 * Optional: once the recorder has left the measured CPUs, loads the probes and measures
	 * their cost. Sets the streams' capacities if open() has not.
	 */
	int (*prepare)(struct source *source);
	/* Starts on all streams or on none. */
	int (*start)(struct source *source);
	/* Never blocks. Returns the bytes read, -EAGAIN if none wait, or 0 at the end. */
	ssize_t (*read)(struct source *source, size_t stream, void *data, size_t size);
	/* Afterwards every stream comes to its end. */
	int (*stop)(struct source *source);
	/* Optional: after the last read, does what it takes to learn the final drop counts. */
	void (*finish)(struct source *source);
	/* Optional: the stream's own count of dropped records so far, or -1. */
	int64_t (*dropped)(struct source *source, size_t stream);
	/* Optional: reads the timestamps' clock beside CLOCK_MONOTONIC; false if it cannot. */
	bool (*anchor)(struct source *source, struct clock_anchor *anchor);
	void (*close)(struct source *source);
};

extern const struct source_ops device_source;
/* Before start(): has the kernel measure the offsets between the CPUs' counters. */
int device_source_calibrate(struct source *source);

extern const struct source_ops replay_source;
/* NULL in a build without eBPF. */
extern const struct source_ops bpf_source __attribute__((weak));

/* What --source takes, up to a NULL. */
extern const char *const source_names[];
/* What `--source @name` means on this machine; NULL, reported, if this build lacks it. */
const struct source_ops *source_choose(const char *name);

int source_open(struct source *source, const struct source_ops *ops, struct manifest *manifest,
		const struct source_request *request);
void source_close(struct source *source);

/* For open(): adds a stream named after its kind and @cpu, with no fd. Returns its index. */
int source_add_stream(struct source *source, enum stream_kind kind, int cpu);

/* Those of the @wanted CPUs that are online; a reported failure if none is. */
int source_online_cpus(cpu_set_t *cpus, const cpu_set_t *wanted);
