// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "base/common.h"
#include "base/message.h"
#include "base/units.h"
#include "record/bpf/rings.h"

_Static_assert((int)STREAM_CPU == PROBE_CPU && (int)STREAM_MSG == PROBE_MSG &&
		       (int)STREAM_SCHED == PROBE_SCHED,
	       "a stream's kind is the index of its ring");

/* The default rings share this much, or this much each where that is more. */
#define LEAST_BUDGET (24 * MIB)
#define BUDGET_PER_RING (3 * MIB)
#define LARGEST_DEFAULT_CAPACITY (1U << 19)
#define LEAST_CAPACITY 64

/* Records per second from two tasks that only yield to each other, and from a storm of IPIs. */
static const uint32_t peak_rates[STREAM_KINDS] = {
	[STREAM_CPU] = 8000000,
	[STREAM_MSG] = 1000000,
	[STREAM_SCHED] = 4000000,
};

/* All kinds of ring last equally long at their peak rates. Returns the size of them all. */
static uint64_t scale(uint32_t capacities[STREAM_KINDS], const size_t counts[STREAM_KINDS],
		      uint32_t cpu_capacity)
{
	uint64_t size = 0;

	for (int kind = 0; kind < STREAM_KINDS; kind++) {
		capacities[kind] = cpu_capacity / (peak_rates[STREAM_CPU] / peak_rates[kind]);
		size += (uint64_t)counts[kind] * capacities[kind] * stream_record_size(kind);
	}
	return size;
}

static int round_up(uint32_t capacities[STREAM_KINDS], size_t wanted)
{
	const size_t largest = PROBE_MAX_CAPACITY * sizeof(struct ft_record);

	if (wanted > largest)
		return fail(EINVAL, "an eBPF buffer holds at most %s", format_size(largest).text);
	for (int kind = 0; kind < STREAM_KINDS; kind++) {
		capacities[kind] = LEAST_CAPACITY;
		while (capacities[kind] * stream_record_size(kind) < wanted)
			capacities[kind] *= 2;
	}
	return 0;
}

int rings_choose_capacities(uint32_t capacities[STREAM_KINDS], const size_t counts[STREAM_KINDS],
			    size_t wanted)
{
	uint64_t rings = counts[STREAM_CPU] + counts[STREAM_MSG] + counts[STREAM_SCHED];
	uint32_t capacity = LARGEST_DEFAULT_CAPACITY;

	if (wanted)
		return round_up(capacities, wanted);
	while (scale(capacities, counts, capacity) > MAX(LEAST_BUDGET, rings * BUDGET_PER_RING))
		capacity /= 2;
	return 0;
}

int64_t ring_longest_wait_ns(enum stream_kind kind, uint32_t capacity)
{
	return capacity / 2 * NS_PER_S / peak_rates[kind];
}

/* In pieces that stay in the cache from being checked to being cleared. */
#define PIECE_RECORDS 512

size_t ring_read(struct probe_ring *ring, enum stream_kind kind, void *slots, void *data,
		 size_t size)
{
	enum probe_stream stream = (enum probe_stream)kind;
	size_t record_size = stream_record_size(kind), done = 0;
	/* Following a writer record by record would take its cache lines from it. */
	size_t used = probe_ring_used(ring, __atomic_load_n(&ring->claim, __ATOMIC_RELAXED));
	size_t left = MIN(used, size / record_size);

	while (left) {
		void *oldest = probe_ring_oldest(ring, stream, slots);
		uint32_t count = probe_ring_ready(ring, stream, oldest, MIN(left, PIECE_RECORDS));

		if (!count)
			break;
		memcpy((char *)data + done, oldest, count * record_size);
		probe_ring_release(ring, stream, oldest, count);
		done += count * record_size;
		left -= count;
	}
	return done;
}
