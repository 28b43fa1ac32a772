// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include <preen/events.h>

#include "support/trace_generator.h"

#define MAX_BURST 32
#define TASKS_PER_CPU 8
#define MAX_DELAY 4
#define START_TIME (1ULL << 40)

struct step {
	uint64_t time;
	struct ft_record record;
};

/* A CPU works in bursts: an interrupt and the scheduling that it causes. */
struct cpu {
	uint64_t now;
	unsigned int id;
	unsigned int task;
	unsigned int next;
	unsigned int count;
	struct step burst[MAX_BURST];
};

struct trace_generator {
	struct trace_recipe recipe;
	uint64_t random;
	uint64_t made;
	uint64_t given;
	uint32_t seq;
	unsigned int delay; /* how many records may still overtake the held one */
	bool overtake_own_cpu;
	size_t held_count;
	struct ft_record held;
	uint64_t due[FT_MAX_CPUS];
	struct cpu cpus[FT_MAX_CPUS];
};

uint32_t trace_random(uint64_t *state, uint32_t limit)
{
	uint64_t mixed = *state += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
	mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
	return (uint32_t)((mixed >> 32) * limit >> 32);
}

static uint32_t below(struct trace_generator *generator, uint32_t limit)
{
	return trace_random(&generator->random, limit);
}

static bool happens(struct trace_generator *generator, double chance)
{
	return chance > 0 && below(generator, UINT32_MAX) < chance * UINT32_MAX;
}

/* Near @typical, with a long tail. */
static uint32_t duration(struct trace_generator *generator, uint32_t typical)
{
	unsigned int tail = __builtin_ctz(below(generator, UINT32_MAX) | 1U << 18) / 3;

	return typical / 3 + below(generator, typical << tail);
}

static void add(struct trace_generator *generator, struct cpu *cpu, unsigned int event,
		uint64_t stamp, enum ft_task_type type)
{
	cpu->burst[cpu->count++] = (struct step){
		.time = cpu->now,
		.record = { .stamp = stamp,
			    .cpu = cpu->id,
			    .event = event,
			    .flags = ft_make_flags(type, happens(generator, 0.02)) },
	};
}

static void add_timed(struct trace_generator *generator, struct cpu *cpu, unsigned int event,
		      uint32_t typical)
{
	cpu->now += duration(generator, typical);
	add(generator, cpu, event,
	    ft_make_stamp(cpu->now, 1000 + cpu->id * TASKS_PER_CPU + cpu->task),
	    cpu->task ? FT_TASK_REAL_TIME : FT_TASK_BEST_EFFORT);
}

static void add_pair(struct trace_generator *generator, struct cpu *cpu, unsigned int start,
		     uint32_t typical)
{
	add_timed(generator, cpu, start, 1200);
	add_timed(generator, cpu, FT_END(start), typical);
}

static void add_latency(struct trace_generator *generator, struct cpu *cpu, unsigned int event)
{
	uint64_t ns = duration(generator, 2500);

	if (event == FT_RELEASE_LATENCY && happens(generator, generator->recipe.implausible))
		ns += 500000000;
	add(generator, cpu, event, ft_make_stamp(ns, 0), FT_TASK_REAL_TIME);
}

static void add_schedule(struct trace_generator *generator, struct cpu *cpu, unsigned int task)
{
	add_pair(generator, cpu, FT_SCHED, 1500);
	if (task != cpu->task) {
		add_timed(generator, cpu, FT_CXS, 1200);
		cpu->task = task;
		add_timed(generator, cpu, FT_END(FT_CXS), 1000);
	}
	add_pair(generator, cpu, FT_SCHED2, 600);
}

static void add_critical_section(struct trace_generator *generator, struct cpu *cpu)
{
	unsigned int task = cpu->task;

	add_pair(generator, cpu, FT_SYSCALL_IN, 300);
	add_timed(generator, cpu, FT_LOCK, 200);
	if (happens(generator, 0.3)) {
		add_timed(generator, cpu, FT_LOCK_SUSPEND, 500);
		add_schedule(generator, cpu, (task + 1) % TASKS_PER_CPU);
		cpu->now += duration(generator, 50000);
		add_schedule(generator, cpu, task);
		add_timed(generator, cpu, FT_LOCK_RESUME, 500);
	}
	add_timed(generator, cpu, FT_END(FT_LOCK), 500);
	add_pair(generator, cpu, FT_SYSCALL_OUT, 300);
	add_timed(generator, cpu, FT_UNLOCK, 20000);
	if (happens(generator, 0.1))
		add_pair(generator, cpu, FT_SCHED, 1500);
	add_timed(generator, cpu, FT_END(FT_UNLOCK), 700);
}

static void add_interrupt(struct trace_generator *generator, struct cpu *cpu)
{
	uint32_t percent = below(generator, 100);

	if (percent < 45) {
		add_latency(generator, cpu, FT_TIMER_LATENCY);
		add_latency(generator, cpu, FT_RELEASE_LATENCY);
		add_pair(generator, cpu, FT_RELEASE, 2000);
	} else if (percent < 60) {
		add_latency(generator, cpu, FT_TIMER_LATENCY);
		add_pair(generator, cpu, FT_SCHED_TIMER, 800);
	} else if (percent < 68) {
		add_pair(generator, cpu, FT_TICK, 3000);
	} else if (percent < 72) {
		add_pair(generator, cpu, FT_XCALL, 700);
	}
	if (percent >= 72 || happens(generator, 0.8))
		add_schedule(generator, cpu, below(generator, TASKS_PER_CPU));
}

static void start_burst(struct trace_generator *generator, struct cpu *cpu)
{
	cpu->next = cpu->count = 0;
	cpu->now += duration(generator, 100000);
	if (generator->recipe.messages)
		add_pair(generator, cpu, happens(generator, 0.8) ? FT_SEND_RESCHED : FT_SEND_XCALL,
			 4000);
	else if (generator->recipe.locks && happens(generator, 0.3))
		add_critical_section(generator, cpu);
	else
		add_interrupt(generator, cpu);
}

static struct ft_record next_ordinary(struct trace_generator *generator)
{
	uint64_t soonest = generator->due[0];
	unsigned int index = 0;
	struct ft_record record;
	struct cpu *cpu;

	for (unsigned int i = 1; i < generator->recipe.cpus; i++) {
		index = generator->due[i] < soonest ? i : index;
		soonest = generator->due[i] < soonest ? generator->due[i] : soonest;
	}
	cpu = &generator->cpus[index];
	record = cpu->burst[cpu->next++].record;
	if (cpu->next == cpu->count)
		start_burst(generator, cpu);
	generator->due[index] = cpu->burst[cpu->next].time;
	if (record.event < FT_RELEASE_LATENCY && happens(generator, generator->recipe.outliers))
		record.stamp = ft_make_stamp(
			ft_time(&record) - 5000000 + below(generator, 10000000), ft_pid(&record));
	if (happens(generator, generator->recipe.holes))
		generator->seq += 1 + below(generator, 1U << below(generator, 12));
	return record;
}

static struct ft_record plain_record(unsigned int cpu, unsigned int event, uint64_t time)
{
	return (struct ft_record){ .stamp = ft_make_stamp(time, 0),
				   .cpu = cpu,
				   .event = event,
				   .flags = ft_make_flags(FT_TASK_REAL_TIME, 0) };
}

static struct ft_record next_in_shape(struct trace_generator *generator)
{
	const struct trace_recipe *recipe = &generator->recipe;
	uint64_t index = generator->made++;
	bool last = generator->made == recipe->records;

	if (recipe->shape == TRACE_ALL_HOLES)
		generator->seq++;
	if (recipe->shape == TRACE_SILENT_CPU && (index < 2 || last))
		return plain_record(recipe->first_cpu + recipe->cpus, FT_TICK,
				    START_TIME + (last ? 500 : index * 1000));
	if (recipe->shape != TRACE_UNBOUNDED && recipe->shape != TRACE_LATE_BOUND)
		return next_ordinary(generator);
	if (index == 0 || (last && recipe->shape == TRACE_LATE_BOUND))
		return plain_record(recipe->first_cpu, FT_SCHED, START_TIME + (index ? 13000 : 0));
	return plain_record(recipe->first_cpu, FT_RELEASE_LATENCY, below(generator, 10000));
}

static struct ft_record next_numbered(struct trace_generator *generator)
{
	struct ft_record record = next_in_shape(generator);

	record.seq = generator->seq++;
	return record;
}

/* A record is late when others claim their slots between its number and its own slot. */
static struct ft_record next_delivered(struct trace_generator *generator)
{
	struct ft_record first, second;

	first = generator->held_count ? generator->held : next_numbered(generator);
	generator->held_count = 0;
	if (!generator->delay && happens(generator, generator->recipe.disorder)) {
		generator->delay = 1 + below(generator, MAX_DELAY);
		generator->overtake_own_cpu = happens(generator, 0.1);
	}
	if (!generator->delay || generator->made == generator->recipe.records)
		return first;
	second = next_numbered(generator);
	generator->held_count = 1;
	if (second.cpu == first.cpu && !generator->overtake_own_cpu) {
		generator->held = second;
		return first;
	}
	generator->delay--;
	generator->held = first;
	return second;
}

struct trace_recipe trace_recipe_default(uint64_t seed, uint64_t records, unsigned int cpus)
{
	return (struct trace_recipe){
		.seed = seed,
		.records = records,
		.cpus = cpus,
		.disorder = cpus > 1 ? 0.03 : 0,
		.holes = 1e-4,
		.outliers = 1e-4,
		.implausible = 1e-3,
	};
}

struct trace_generator *trace_generator_new(const struct trace_recipe *recipe)
{
	struct trace_generator *generator = calloc(1, sizeof(*generator));

	if (!generator)
		abort();
	generator->recipe = *recipe;
	generator->random = recipe->seed;
	generator->seq = below(generator, UINT32_MAX);
	for (unsigned int i = 0; i < recipe->cpus; i++) {
		struct cpu *cpu = &generator->cpus[i];

		cpu->id = recipe->first_cpu + i;
		cpu->now = START_TIME;
		start_burst(generator, cpu);
		generator->due[i] = cpu->burst[0].time;
	}
	return generator;
}

size_t trace_generator_read(struct trace_generator *generator, struct ft_record *records,
			    size_t count)
{
	size_t done = 0;

	for (; done < count && generator->given < generator->recipe.records; generator->given++)
		records[done++] = next_delivered(generator);
	return done;
}

void trace_generator_free(struct trace_generator *generator)
{
	free(generator);
}

struct ft_record *trace_generate(const struct trace_recipe *recipe)
{
	struct trace_generator *generator = trace_generator_new(recipe);
	struct ft_record *records = calloc(recipe->records + 1, sizeof(*records));

	if (!records)
		abort();
	trace_generator_read(generator, records, recipe->records);
	trace_generator_free(generator);
	return records;
}
