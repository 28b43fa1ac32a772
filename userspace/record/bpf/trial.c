// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <semaphore.h>
#include <string.h>

#include <preen/probe_hooks.h>

#include "base/common.h"
#include "record/bpf/rings.h"
#include "record/bpf/trial.h"
#include "record/housekeeping.h"
#include "record/signals.h"

/* The quickest batch counts, since anything else on the machine can only slow one. */
#define BATCHES 48
#define BATCH_ROUNDS 16
/* Unless this many come this near to it, the machine is too busy to tell. */
#define AGREEING_BATCHES 12
#define AGREEMENT 1.04
#define LONGEST_NS (20 * NS_PER_MS)
#define SLOTS 1024

struct race {
	sem_t there, back;
	bool is_over;
};

struct batch {
	double ns;
	size_t records;
};

static void take_baton(sem_t *baton)
{
	while (sem_wait(baton))
		continue;
}

static void *run_partner(void *argument)
{
	struct race *race = argument;

	for (take_baton(&race->there); !race->is_over; take_baton(&race->there))
		sem_post(&race->back);
	return NULL;
}

/* Empties the ring, which may be NULL, and returns how many records it had. */
static size_t empty_ring(struct probe_ring *ring, void *slots)
{
	struct ft_record records[SLOTS];

	return ring ? ring_read(ring, STREAM_CPU, slots, records, sizeof(records)) /
			       sizeof(*records) :
		      0;
}

static struct batch run_batches(struct race *race, struct probe_ring *ring, void *slots)
{
	const int64_t end = clock_ns(CLOCK_MONOTONIC) + LONGEST_NS;
	struct batch quickest = { .ns = INFINITY };
	struct batch batches[BATCHES];
	size_t count = 0, agreeing = 0;

	for (int64_t now = 0; count < BATCHES && now < end; count++) {
		const int64_t start = clock_ns(CLOCK_MONOTONIC);

		for (int round = 0; round < BATCH_ROUNDS; round++) {
			sem_post(&race->there);
			take_baton(&race->back);
		}
		now = clock_ns(CLOCK_MONOTONIC);
		batches[count] = (struct batch){ (double)(now - start), empty_ring(ring, slots) };
		if (batches[count].ns < quickest.ns)
			quickest = batches[count];
	}
	for (size_t i = 0; i < count; i++)
		agreeing += batches[i].ns <= quickest.ns * AGREEMENT;
	return agreeing >= AGREEING_BATCHES ? quickest : (struct batch){ 0 };
}

/* The caller is confined to one CPU. The batch has no time if there is no result. */
static struct batch run_race(struct probe_ring *ring, void *slots)
{
	struct race race = { 0 };
	struct batch quickest = { 0 };
	pthread_t partner;

	sem_init(&race.there, 0, 0);
	sem_init(&race.back, 0, 0);
	if (start_deaf_thread(&partner, run_partner, &race))
		return quickest;
	quickest = run_batches(&race, ring, slots);
	race.is_over = true;
	sem_post(&race.there);
	pthread_join(partner, NULL);
	return quickest;
}

static bool move_to(int cpu, cpu_set_t *usual)
{
	return !sched_getaffinity(0, sizeof(*usual), usual) && move_to_cpu(cpu);
}

void trial_plan(struct trial *trial, struct programs *programs)
{
	uint32_t *lengths = programs->lengths;
	int cpu = sched_getcpu();

	*trial = (struct trial){ .cpu = -1 };
	/* Without one of these events, switches give no overhead records. */
	if (programs->settings.wanted[FT_SCHED])
		trial->hooks |= probe_hooks_for(FT_SCHED);
	if (programs->settings.wanted[FT_CXS])
		trial->hooks |= probe_hooks_for(FT_CXS);
	if (!trial->hooks || cpu < 0 || cpu >= FT_MAX_CPUS)
		return;
	trial->cpu = cpu;
	lengths[SHARED_CPUS] = MAX(lengths[SHARED_CPUS], cpu + 1U);
	lengths[SHARED_OVERHEAD_SLOTS] = MAX(lengths[SHARED_OVERHEAD_SLOTS], SLOTS);
}

void trial_begin(struct trial *trial)
{
	cpu_set_t usual;

	if (trial->cpu < 0 || !move_to(trial->cpu, &usual))
		return;
	trial->untraced_ns = run_race(NULL, NULL).ns;
	sched_setaffinity(0, sizeof(usual), &usual);
}

double trial_finish(const struct trial *trial, struct programs *programs)
{
	struct ft_record *slots = programs->arrays[SHARED_OVERHEAD_SLOTS];
	struct probe_cpu *state;
	struct batch traced;
	cpu_set_t usual;

	if (!trial->untraced_ns || !move_to(trial->cpu, &usual))
		return 0;
	state = (struct probe_cpu *)programs->arrays[SHARED_CPUS] + trial->cpu;
	state->rings[PROBE_CPU].capacity = SLOTS;
	programs_set_gate(programs, PROBE_GATE_FOR(trial->cpu));
	traced = run_race(&state->rings[PROBE_CPU], slots);
	/*
	 * These hooks write only to their own CPU's state, and while we run on this one, none of
	 * them is under way there.
	 */
	programs_set_gate(programs, PROBE_GATE_NONE);
	memset(state, 0, sizeof(*state));
	memset(slots, 0, SLOTS * sizeof(*slots));
	sched_setaffinity(0, sizeof(usual), &usual);
	return traced.records ? fmax(traced.ns - trial->untraced_ns, 0) / (double)traced.records :
				0;
}
