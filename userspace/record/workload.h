/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs the command after --. It starts only once tracing has, and does not outlive the recorder's
 * normal end. If the recorder ends it, all that it has started ends too.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "record/family.h"

struct workload {
	const char *name;
	pid_t pid; /* 0 if there is none, or no longer */
	int socket; /* says go, and brings back the errno of a failed exec */
	int exec_error;
	bool ended_by_us;
	bool is_ending; /* it and its family have been asked to */
	struct family family;
	int status; /* as a shell would give it */
};

/* Forks now, so that the command inherits nothing that the recorder does to itself later. */
int workload_prepare(struct workload *workload, char *const *argv);
void workload_start(struct workload *workload);

/* Does not block. */
bool workload_has_ended(struct workload *workload);

/* Asks it to end, once. */
void workload_terminate(struct workload *workload);

/* Returns once it has ended, which with @patient is left to it until a stop signal comes. */
void workload_finish(struct workload *workload, bool patient);
