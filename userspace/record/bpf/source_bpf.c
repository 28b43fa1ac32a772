// SPDX-License-Identifier: GPL-2.0-only
/* The source for stock kernels that needs no module. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include <preen/probe_hooks.h>

#include "base/common.h"
#include "base/message.h"
#include "record/bpf/programs.h"
#include "record/bpf/rings.h"
#include "record/bpf/trial.h"
#include "record/source.h"

struct bpf_state {
	struct programs programs;
	struct kernel_hooks hooks;
	cpu_set_t cpus;
	unsigned int wanted_hooks;
	bool kind_has_events[STREAM_KINDS];
	uint32_t capacities[STREAM_KINDS];
	bool stopped;
};

static void want(struct bpf_state *state, unsigned int event, enum stream_kind kind)
{
	state->programs.settings.wanted[event] = true;
	state->wanted_hooks |= probe_hooks_for(event);
	/* Only the switches show that the kernel has kept an IPI's arrival from the probes. */
	if (kind == STREAM_MSG)
		state->wanted_hooks |= PROBE_HOOK_SWITCH;
	state->kind_has_events[kind] = true;
}

static void choose_events(struct source *source, const struct source_request *request,
			  const struct kernel_hooks *hooks)
{
	struct manifest *manifest = source->manifest;
	struct bpf_state *state = source->state;

	for (int id = 0; id < FT_EVENT_IDS; id++) {
		const struct event *event = &manifest->events.events[id];

		if (event->kind == EVENT_UNUSED)
			continue;
		source->missing[id] = hooks_why_missing(hooks, id);
		manifest->available.has[id] = !source->missing[id];
		manifest->recorded.has[id] = !source->missing[id] && request->events.has[id] &&
					     request->kinds[event->stream];
		if (!manifest->recorded.has[id])
			continue;
		want(state, id, event->stream);
		if (event_is_pair(event))
			want(state, FT_END(id), event->stream);
	}
	for (int id = ST_EVENT_NAME; request->kinds[STREAM_SCHED] && id < ST_EVENT_END; id++)
		if (!hooks_why_missing(hooks, id))
			want(state, id, STREAM_SCHED);
	/* A task that hides its switches from eBPF hides the timers that interrupt it too. */
	if (request->must_see_all_loss && state->wanted_hooks)
		state->wanted_hooks |= PROBE_HOOK_SWITCH;
}

/* With nothing to record there are still streams, and the caller says what it missed. */
static int add_streams(struct source *source, const struct source_request *request,
		       size_t counts[STREAM_KINDS])
{
	struct bpf_state *state = source->state;
	const bool *kinds = state->wanted_hooks ? state->kind_has_events : request->kinds;
	int result = source_online_cpus(&state->cpus, &request->cpus);

	for (int kind = 0; kind < STREAM_KINDS; kind++) {
		for (int cpu = 0; kinds[kind] && cpu < CPU_SETSIZE && result >= 0; cpu++) {
			if (!CPU_ISSET(cpu, &state->cpus))
				continue;
			result = source_add_stream(source, kind, cpu);
			counts[kind]++;
		}
	}
	return MIN(result, 0);
}

static enum shared_array slot_array(enum stream_kind kind)
{
	return kind == STREAM_SCHED ? SHARED_SCHED_SLOTS : SHARED_OVERHEAD_SLOTS;
}

static struct probe_ring *stream_ring(const struct source *source, size_t stream)
{
	const struct stream_info *info = &source->manifest->streams[stream];
	const struct bpf_state *state = source->state;
	struct probe_cpu *cpus = state->programs.arrays[SHARED_CPUS];

	return &cpus[info->cpu].rings[info->kind];
}

static int size_arrays(struct source *source)
{
	struct bpf_state *state = source->state;
	uint32_t *lengths = state->programs.lengths;

	for (size_t i = 0; i < source->manifest->stream_count; i++) {
		const struct stream_info *info = &source->manifest->streams[i];
		uint32_t *slots = &lengths[slot_array(info->kind)];

		if (__builtin_add_overflow(*slots, state->capacities[info->kind], slots))
			return fail(E2BIG, "the eBPF buffers together would be too large");
		lengths[SHARED_CPUS] = MAX(lengths[SHARED_CPUS], (uint32_t)info->cpu + 1);
	}
	state->programs.settings.cpu_count = lengths[SHARED_CPUS];
	return 0;
}

static void open_rings(struct source *source)
{
	const struct bpf_state *state = source->state;
	uint32_t taken[SHARED_ARRAYS] = { 0 };

	for (size_t i = 0; i < source->manifest->stream_count; i++) {
		enum stream_kind kind = source->manifest->streams[i].kind;
		struct probe_ring *ring = stream_ring(source, i);

		source->manifest->streams[i].own_probes = true;
		ring->slots = taken[slot_array(kind)];
		ring->capacity = state->capacities[kind];
		taken[slot_array(kind)] += ring->capacity;
		source->streams[i].capacity = ring->capacity * stream_record_size(kind);
		source->streams[i].longest_wait_ns = ring_longest_wait_ns(kind, ring->capacity);
	}
}

static int bpf_prepare(struct source *source)
{
	struct bpf_state *state = source->state;
	const struct kernel_hooks *hooks = &state->hooks;
	struct trial trial;
	int err;

	trial_plan(&trial, &state->programs);
	err = programs_load(&state->programs, hooks, state->wanted_hooks);
	if (err)
		return err;
	trial_begin(&trial);
	err = programs_attach(&state->programs, hooks, trial.hooks);
	if (err)
		return err;
	manifest_set_probe_cost(source->manifest, trial_finish(&trial, &state->programs));
	open_rings(source);
	return programs_attach(&state->programs, hooks, state->wanted_hooks);
}

static int bpf_open(struct source *source, const struct source_request *request)
{
	struct bpf_state *state = calloc(1, sizeof(*state));
	size_t counts[STREAM_KINDS] = { 0 };
	int err;

	if (!state)
		return fail_errno(ENOMEM, "eBPF");
	source->state = state;
	source->manifest->clock.hz = (double)NS_PER_S;
	source->manifest->clock.bits = FT_TIME_BITS;
	err = hooks_find(&state->hooks);
	if (err)
		return err;
	choose_events(source, request, &state->hooks);
	/* Whoever only asks what is available needs no privilege. */
	if (!request->kinds[STREAM_CPU] && !request->kinds[STREAM_MSG] &&
	    !request->kinds[STREAM_SCHED])
		return 0;
	err = add_streams(source, request, counts);
	if (!err)
		err = rings_choose_capacities(state->capacities, counts, request->buffer_size);
	return err ?: size_arrays(source);
}

static int bpf_start(struct source *source)
{
	struct bpf_state *state = source->state;
	int err = 0;

	programs_set_gate(&state->programs, PROBE_GATE_ALL);
	for (int cpu = 0; state->kind_has_events[STREAM_SCHED] && cpu < CPU_SETSIZE && !err; cpu++)
		if (CPU_ISSET(cpu, &state->cpus))
			err = programs_note_running_task(&state->programs, cpu);
	return err;
}

static ssize_t bpf_read(struct source *source, size_t stream, void *data, size_t size)
{
	enum stream_kind kind = source->manifest->streams[stream].kind;
	struct probe_ring *ring = stream_ring(source, stream);
	const struct bpf_state *state = source->state;
	char *slots = state->programs.arrays[slot_array(kind)];
	size_t got =
		ring_read(ring, kind, slots + ring->slots * stream_record_size(kind), data, size);

	if (got)
		return (ssize_t)got;
	/* A probe that began before the stop may yet finish its record. */
	return state->stopped && !probe_ring_used(ring, ring->claim) ? 0 : -EAGAIN;
}

static void report_unseen_switches(struct source *source)
{
	const struct bpf_state *state = source->state;
	const struct probe_cpu *cpus = state->programs.arrays[SHARED_CPUS];
	uint64_t count = 0;

	for (uint32_t cpu = 0; cpu < state->programs.lengths[SHARED_CPUS]; cpu++)
		if (CPU_ISSET(cpu, &state->cpus))
			count += cpus[cpu].unseen_switches;
	json_object_set_new(source->manifest->about, "unseen_switches",
			    json_integer((json_int_t)count));
	if (count)
		note("the kernel kept %" PRIu64
		     " or more context switches from eBPF, so samples may be missing",
		     count);
}

/* These leave no hole in the sequence numbers, so nothing else shows them. */
static void report_skipped_probes(struct source *source)
{
	const struct bpf_state *state = source->state;
	uint64_t count = programs_skipped(&state->programs);

	json_object_set_new(source->manifest->about, "skipped_probes",
			    json_integer((json_int_t)count));
	if (count)
		note("the kernel skipped %" PRIu64
		     " nested eBPF probes; their timers or IPIs have no samples",
		     count);
}

static int bpf_stop(struct source *source)
{
	struct bpf_state *state = source->state;

	programs_stop(&state->programs);
	state->stopped = true;
	report_unseen_switches(source);
	report_skipped_probes(source);
	return 0;
}

static int64_t bpf_dropped(struct source *source, size_t stream)
{
	return (int64_t)__atomic_load_n(&stream_ring(source, stream)->dropped, __ATOMIC_RELAXED);
}

static bool bpf_anchor(struct source *source, struct clock_anchor *anchor)
{
	struct bpf_state *state = source->state;

	anchor->monotonic_ns = programs_read_clock(&state->programs);
	anchor->ticks = anchor->monotonic_ns;
	return anchor->monotonic_ns >= 0;
}

static void bpf_close(struct source *source)
{
	struct bpf_state *state = source->state;

	if (state)
		programs_free(&state->programs);
	free(state);
}

const struct source_ops bpf_source = {
	.name = "bpf",
	.open = bpf_open,
	.prepare = bpf_prepare,
	.start = bpf_start,
	.read = bpf_read,
	.stop = bpf_stop,
	.dropped = bpf_dropped,
	.anchor = bpf_anchor,
	.close = bpf_close,
};
