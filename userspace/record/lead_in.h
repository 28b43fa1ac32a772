/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a stock kernel's schedule needs from before a flight recorder's window: what each CPU runs,
 * whether it is losing records, the names of tasks and handlers, and which threads follow a timer.
 * All streams are made to begin at one moment, since a job cannot be followed on some CPUs only.
 * Records of LITMUS^RT pass unchanged.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include <preen/sched_record.h>

struct lead_in {
	struct lead_in_stream *streams;
	struct lead_in_task *tasks; /* by the low 16 bits of the pid */
	__u64 start; /* the time of the latest record that was forgotten; 0 if none was */
};

/* Where records go. Non-zero ends the replay with that value. */
struct lead_in_output {
	int (*take)(void *context, size_t stream, const void *data, size_t size);
	void *context;
};

/* Returns 0 or -ENOMEM. */
int lead_in_init(struct lead_in *lead_in, size_t stream_count);
void lead_in_free(struct lead_in *lead_in);

/* Takes each stream's records from before the window, in order. */
void lead_in_forget(struct lead_in *lead_in, size_t stream, const struct st_record *records,
		    size_t count);

/*
 * Then the window's records go to lead_in_preview(), and all once more to lead_in_pass_on().
 * lead_in_begin() comes last, for each stream: one may have had no record in the window.
 */
int lead_in_preview(struct lead_in *lead_in, size_t stream, const struct st_record *records,
		    size_t count, const struct lead_in_output *output);
int lead_in_pass_on(struct lead_in *lead_in, size_t stream, const struct st_record *records,
		    size_t count, const struct lead_in_output *output);
int lead_in_begin(struct lead_in *lead_in, size_t stream, const struct lead_in_output *output);
