/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording from its start to its end, for `record` and the drop-ins alike. It allocates before
 * tracing starts, and loses records only in the kernel's buffers, where the loss is noticed.
 */
#pragma once

#include "capture/loss.h"
#include "record/forecast.h"
#include "record/history.h"
#include "record/pace.h"
#include "record/sink.h"
#include "record/source.h"
#include "record/watch.h"
#include "record/workload.h"

enum stop_reason {
	STOP_NOT_YET,
	STOP_END_OF_INPUT,
	STOP_DURATION,
	STOP_SIZE,
	STOP_SIGNAL,
	STOP_COMMAND,
	STOP_TRIGGER,
	STOP_ERROR,
};

struct recorder;

struct recorder_settings {
	const char *io; /* auto, uring or read */
	int64_t duration_ns; /* 0 for no end */
	uint64_t max_size; /* of all raw data, or with keep_last_ns of the history; 0 for none */
	int64_t keep_last_ns;
	cpu_set_t housekeeping; /* empty to choose */
	int priority;
	char *const *command;
	bool raw_only; /* no sanitizer, and so no counters */
	bool may_end; /* a device with no events enabled comes to an end, and that is no fault */
	bool second_interrupt_kills;
	struct watch_settings watch;
	struct job_watch_settings jobs;
	/* Optional: called about once a second while tracing, and once just after. */
	void (*show)(struct recorder *recorder, void *context);
	void *show_context;
};

/* An fd of -1 means no such file. */
struct stream_file {
	int fd;
	char *path;
	bool is_stdout;
};

struct stream_files {
	struct stream_file raw, clean;
};

/* One stream's place in the drain loop. */
struct lane {
	struct pace pace;
	struct io_request read;
	uint64_t remembered; /* bytes that the history has had */
	int64_t first_full_at,
		last_full_at; /* when the kernel's buffer was found full; 0 if never */
	bool behind; /* more may be waiting than the last read took */
	bool chosen; /* for this sweep */
	bool ended;
};

struct recorder_cost {
	double user_s, system_s;
	long context_switches;
	uint64_t max_rss_bytes;
};

struct recorder {
	struct recorder_settings settings;
	struct manifest *manifest;
	struct source source;
	struct engine *engine;
	struct workload workload;
	struct sink *sinks;
	struct lane *lanes;
	/* The caller sets these before the start, or leaves them NULL. */
	const struct stream_files *files;
	int (*save_manifest)(void *destination, const struct manifest *manifest);
	void *destination;
	char *rings;
	size_t ring_size;
	struct watch watch;
	struct job_watch jobs;
	struct history history;
	struct forecast forecast;
	struct event_set
		unseen; /* the caller sets events here, and each is cleared when it comes */
	bool memory_locked;
	int64_t started_at, stopped_at;
	int64_t kept_since; /* where the window of --keep-last begins; 0 without one */
	int64_t kept_ns; /* how much of --keep-last there was room for */
	uint64_t bytes;
	struct loss loss; /* over the whole run, also where only its end is kept */
	enum stop_reason stop_reason;
	int error; /* the first that cost raw data */
	int clean_error;
	struct recorder_cost cost;
};

/* Everything short of tracing. recorder_close() follows, whatever any of these returns. */
int recorder_open(struct recorder *recorder, const struct source_ops *source,
		  const struct source_request *request);
int recorder_start(struct recorder *recorder);
/* Drains until something stops it and then to the end, and leaves the files synced. */
int recorder_run(struct recorder *recorder);
void recorder_close(struct recorder *recorder);

/* Whether a sample or a job has broken a bound of --stop-on. */
static inline bool recorder_is_triggered(const struct recorder *recorder)
{
	return recorder->watch.triggered || recorder->jobs.hit.bound;
}

/* Brings the streams' counters in the manifest up to date. */
void recorder_count(struct recorder *recorder);
const char *stop_reason_name(enum stop_reason reason);
