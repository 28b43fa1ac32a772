// SPDX-License-Identifier: GPL-2.0-only
/* Writes a seeded schedule as one sched_trace file for each CPU. */
#include <argp.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

#include <preen/sched_record.h>

#include "support/trace_generator.h"
#include "base/common.h"
#include "base/message.h"
#include "base/units.h"

#define MAX_TASKS 4096
#define EPOCH (1000 * NS_PER_S)
#define MEAN_COST 200000

enum key {
	SEED = 256,
	CPUS,
	TASKS,
	STOCK,
	NAME,
	SWITCHES_ONLY,
};

struct task {
	uint32_t pid;
	uint32_t job;
	uint32_t period;
	uint32_t left; /* of its job's work */
	uint32_t done;
	int64_t release;
	int64_t ready;
	bool named;
	bool blocked;
	const char *name;
};

struct machine {
	uint64_t random;
	uint64_t cpu_count, task_count, name_count;
	int64_t bytes_left;
	bool stock;
	bool switches_only;
	const char *prefix;
	FILE *files[FT_MAX_CPUS];
	int64_t now[FT_MAX_CPUS];
	struct task tasks[MAX_TASKS];
};

static const struct argp_option options[] = {
	{ "seed", SEED, "N", 0, "default 1", 0 },
	{ "cpus", CPUS, "N", 0, "default 4", 0 },
	{ "tasks", TASKS, "N", 0, "default 24", 0 },
	{ "stock", STOCK, NULL, 0, "as from a kernel without jobs, with 22-bit pids", 0 },
	{ "switches-only", SWITCHES_ONLY, NULL, 0, "with --stock: no blocks and wake-ups", 0 },
	{ "name", NAME, "TEXT", 0, "the name of the next task", 0 },
	{ 0 },
};

static uint32_t roll(struct machine *machine, uint32_t limit)
{
	return trace_random(&machine->random, limit);
}

static void put(struct machine *machine, const struct st_record *record)
{
	fwrite_unlocked(record, sizeof(*record), 1, machine->files[record->cpu]);
	machine->bytes_left -= sizeof(*record);
}

static void put_timed(struct machine *machine, enum st_type type, unsigned int cpu,
		      const struct task *task, int64_t time, uint64_t word)
{
	struct st_record record = { .type = type, .cpu = cpu, .pid = task->pid, .job = task->job };

	record.time = time;
	record.word = word;
	put(machine, &record);
}

static void put_name(struct machine *machine, unsigned int cpu, struct task *task)
{
	struct st_record record = { .type = ST_NAME, .cpu = cpu, .pid = task->pid };

	if (task->name)
		memcpy(record.name, task->name, strnlen(task->name, ST_NAME_SIZE));
	else
		snprintf(record.name, ST_NAME_SIZE, "task%u",
			 (unsigned int)(task - machine->tasks));
	put(machine, &record);
	task->named = true;
}

/* Logged ahead of its time, as the plugins do. A few are logged twice. */
static void release_job(struct machine *machine, unsigned int cpu, struct task *task)
{
	int64_t earliest = (machine->now[cpu] - 2 * (int64_t)task->period) & ~1;

	task->job++;
	task->release = MAX(task->release + task->period, earliest);
	task->ready = MAX(task->ready, task->release);
	task->left = 2 * (1 + roll(machine, MEAN_COST));
	task->done = 0;
	for (int copies = 1 + !roll(machine, 500); copies; copies--)
		put_timed(machine, ST_RELEASE, cpu, task, task->release,
			  task->release + task->period / 2);
}

/* Releases fall on even times and all else on odd ones, so that one task has no ties. */
static void run_job(struct machine *machine, unsigned int cpu, struct task *task)
{
	uint32_t length = 2 * (1 + roll(machine, 4 * MEAN_COST));
	int64_t *now = &machine->now[cpu];
	bool logs_completion_first = cpu % 2;

	length = MIN(length, task->left);
	if (task->blocked)
		put_timed(machine, ST_RESUME, cpu, task, *now += 200, 0);
	put_timed(machine, ST_SWITCH_TO, cpu, task, *now += 1000, task->done);
	*now += length;
	task->left -= length;
	task->done += length;
	task->blocked = task->left && !roll(machine, 4);
	if (task->blocked)
		put_timed(machine, ST_BLOCK, cpu, task, *now += 100, 0);
	if (task->left || !logs_completion_first)
		put_timed(machine, ST_SWITCH_AWAY, cpu, task, *now += 300, task->done);
	if (!task->left) {
		put_timed(machine, ST_COMPLETION, cpu, task, *now += 300,
			  st_make_completion(!roll(machine, 50), task->done));
		release_job(machine, cpu, task);
		if (logs_completion_first)
			put_timed(machine, ST_SWITCH_AWAY, cpu, task, *now += 300, 0);
	}
	task->ready = MAX(task->ready, *now);
}

static void run_thread(struct machine *machine, unsigned int cpu, struct task *task)
{
	static const enum st_state states[] = { ST_STATE_RUNNABLE,	  ST_STATE_PREEMPTED,
						ST_STATE_SLEEPING,	  ST_STATE_SLEEPING,
						ST_STATE_UNINTERRUPTIBLE, ST_STATE_IDLE };
	enum st_state state = states[roll(machine, ARRAY_SIZE(states))];
	int priority = (int)(task->pid % 141) - 1;
	uint64_t arrives = st_make_stock_word(task->pid, task->pid, priority, ST_STATE_RUNNABLE);
	uint64_t leaves = st_make_stock_word(task->pid, task->pid, priority, state);
	int64_t *now = &machine->now[cpu];

	if (!task->named)
		put_name(machine, cpu, task);
	if (task->blocked)
		put_timed(machine, ST_RESUME, cpu, task, *now, arrives);
	put_timed(machine, ST_SWITCH_TO, cpu, task, *now, arrives);
	*now += 1 + roll(machine, MEAN_COST);
	task->blocked = !machine->switches_only && state != ST_STATE_RUNNABLE &&
			state != ST_STATE_PREEMPTED;
	if (task->blocked)
		put_timed(machine, ST_BLOCK, cpu, task, *now, leaves);
	put_timed(machine, ST_SWITCH_AWAY, cpu, task, *now, leaves);
	task->ready = *now;
}

static void add_task(struct machine *machine, unsigned int index)
{
	struct task *task = &machine->tasks[index];
	unsigned int cpu = roll(machine, machine->cpu_count);
	uint64_t share = (machine->task_count / machine->cpu_count + 1) * MEAN_COST / 2;
	struct st_record param = { .type = ST_PARAM, .cpu = cpu, .pid = 1000 + index };

	/* Neighbours share the low 16 bits. */
	task->pid = machine->stock ? 1000 + index / 2 + index % 2 * 0x30000 : param.pid;
	if (machine->stock)
		return;
	task->period = 2 * (share + roll(machine, 2 * share));
	task->release = EPOCH;
	put_name(machine, cpu, task);
	param.param.cost = 2 * MEAN_COST;
	param.param.period = task->period;
	put(machine, &param);
	release_job(machine, cpu, task);
}

static void step(struct machine *machine)
{
	unsigned int cpu = 0;

	for (unsigned int other = 1; other < machine->cpu_count; other++)
		if (machine->now[other] < machine->now[cpu])
			cpu = other;
	for (int tries = machine->stock ? 1 : 8; tries; tries--) {
		struct task *task = &machine->tasks[roll(machine, machine->task_count)];

		if (task->ready < machine->now[cpu]) {
			(machine->stock ? run_thread : run_job)(machine, cpu, task);
			return;
		}
	}
	machine->now[cpu] += 2 + 2 * (int64_t)roll(machine, MEAN_COST / 4);
}

static uint64_t count_of(struct argp_state *state, const char *text, uint64_t max)
{
	uint64_t count = 0;

	if (parse_count(text, max, &count) || !count)
		argp_error(state, "bad number '%s'", text);
	return count;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct machine *machine = state->input;
	uint64_t bytes = 0;

	if (key == SEED)
		machine->random = count_of(state, arg, UINT64_MAX);
	else if (key == CPUS)
		machine->cpu_count = count_of(state, arg, FT_MAX_CPUS);
	else if (key == TASKS)
		machine->task_count = count_of(state, arg, MAX_TASKS);
	else if (key == STOCK)
		machine->stock = true;
	else if (key == SWITCHES_ONLY)
		machine->switches_only = true;
	else if (key == NAME && machine->name_count < MAX_TASKS)
		machine->tasks[machine->name_count++].name = arg;
	else if (key == ARGP_KEY_ARG && state->arg_num == 0 && !parse_size(arg, &bytes))
		machine->bytes_left = (int64_t)bytes;
	else if (key == ARGP_KEY_ARG && state->arg_num == 1)
		machine->prefix = arg;
	else if (key == ARGP_KEY_END && state->arg_num != 2)
		argp_usage(state);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "SIZE PREFIX",
		.doc = "Write about SIZE (4096, 96M) bytes of sched_trace records to PREFIXn.bin.",
	};
	static struct machine machine = { .random = 1, .cpu_count = 4, .task_count = 24 };
	char path[PATH_MAX];
	int err = 0;

	argp_parse(&argp, argc, argv, 0, NULL, &machine);
	for (unsigned int cpu = 0; cpu < machine.cpu_count; cpu++) {
		snprintf(path, sizeof(path), "%s%u.bin", machine.prefix, cpu);
		machine.files[cpu] = fopen(path, "we");
		if (!machine.files[cpu])
			return fail_errno(errno, "%s", path) != 0;
		machine.now[cpu] = EPOCH + 1;
	}
	for (unsigned int index = 0; index < machine.task_count; index++)
		add_task(&machine, index);
	while (machine.bytes_left > 0)
		step(&machine);
	for (unsigned int cpu = 0; cpu < machine.cpu_count; cpu++)
		if (ferror(machine.files[cpu]) || fclose(machine.files[cpu]))
			err = fail_errno(errno, "%s%u.bin", machine.prefix, cpu);
	return err != 0;
}
