/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeded overhead traces of any length, timed by a 2.6 GHz clock. */
#ifndef PREEN_TESTS_TRACE_GENERATOR_H
#define PREEN_TESTS_TRACE_GENERATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <preen/record.h>

#define TRACE_CYCLES_PER_NS 2.6

enum trace_shape {
	TRACE_ORDINARY,
	TRACE_ALL_HOLES, /* a hole at every record */
	TRACE_SILENT_CPU, /* one more CPU starts, falls silent, and ends it with a late verdict */
	TRACE_UNBOUNDED, /* after one SCHED_START, only latencies */
	TRACE_LATE_BOUND, /* the same, but the last record makes half of them implausible */
	TRACE_SHAPES,
};

struct trace_recipe {
	uint64_t seed;
	uint64_t records;
	enum trace_shape shape;
	unsigned int first_cpu;
	unsigned int cpus; /* interleaved in the one stream */
	bool locks; /* system calls and locks, some with suspensions */
	bool messages; /* a msg stream: only IPI pairs */
	/* Chances for each record; the last is for each release latency. */
	double disorder;
	double holes;
	double outliers;
	double implausible;
};

/* A little of every fault, and with several CPUs 3% of the records out of order. */
struct trace_recipe trace_recipe_default(uint64_t seed, uint64_t records, unsigned int cpus);

struct trace_generator;

struct trace_generator *trace_generator_new(const struct trace_recipe *recipe);
/* Returns how many records it gave, which is less than @count only at the end. */
size_t trace_generator_read(struct trace_generator *generator, struct ft_record *records,
			    size_t count);
void trace_generator_free(struct trace_generator *generator);

/* The whole trace, for the caller to free. */
struct ft_record *trace_generate(const struct trace_recipe *recipe);

/* The next number of the sequence that @state seeds, from 0 to @limit - 1. */
uint32_t trace_random(uint64_t *state, uint32_t limit);

#endif
