/* SPDX-License-Identifier: GPL-2.0-only */
/* What users say about tasks: which ones they mean, on which CPUs, and with what deadlines. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_NAMED_TASKS 256

struct given_deadline {
	const char *task;
	int64_t ns; /* from each release */
	bool is_stored; /* in the capture, so that it need not be given again */
};

/* A zeroed one takes everything, and changes nothing. */
struct task_choice {
	const char *tasks[MAX_NAMED_TASKS];
	size_t task_count;
	struct given_deadline deadlines[2 * MAX_NAMED_TASKS]; /* a capture's, and then the user's */
	size_t deadline_count;
	bool has_cpus;
	cpu_set_t cpus;
};

/* The pid that @task spells; -1 if it is no number. */
int64_t task_pid(const char *task);

/*
 * Whether @task is this pid or this name. It may spell any byte as \xNN, and may be longer than the
 * 15 bytes that Linux keeps of a name.
 */
bool task_matches(const char *task, uint32_t pid, const char *name);

/*
 * Cuts "TASK:REST" in two at its last colon, as names can hold some, and trims REST. Returns REST,
 * and leaves TASK or else NULL in @task.
 */
char *task_split(char *text, const char **task);

bool choice_has_task(const struct task_choice *choice, uint32_t pid, const char *name);

/* The last deadline that was given for this thread; 0 if there is none. */
int64_t choice_deadline(const struct task_choice *choice, uint32_t pid, const char *name);

static inline bool choice_has_cpu(const struct task_choice *choice, unsigned int cpu)
{
	return !choice->has_cpus || (cpu < CPU_SETSIZE && CPU_ISSET(cpu, &choice->cpus));
}
