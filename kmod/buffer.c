// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/moduleparam.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "buffer.h"
#include "compat.h"
#include "probes.h"

#define MIN_RECORDS 64
#define DEFAULT_RECORDS (1U << 20)
/* Few enough to stay in the cache from the scan to the copy to the clearing. */
#define RECORDS_PER_COPY 1024

struct buffer_memory {
	struct rcu_head rcu;
	u8 slots[] ____cacheline_aligned;
};

static unsigned int records[PROBE_STREAMS] = { DEFAULT_RECORDS, DEFAULT_RECORDS, DEFAULT_RECORDS };

static int set_records(const char *text, const struct kernel_param *parameter)
{
	return param_set_uint_minmax(text, parameter, MIN_RECORDS, PROBE_MAX_CAPACITY);
}

static const struct kernel_param_ops records_ops = { .set = set_records, .get = param_get_uint };

#define RECORDS_PARAMETER(name, stream)                                        \
	module_param_cb(name##_records, &records_ops, &records[stream], 0644); \
	MODULE_PARM_DESC(name##_records, "records in each " #name " device's buffer, 64 to 8388608")

RECORDS_PARAMETER(cpu, PROBE_CPU);
RECORDS_PARAMETER(msg, PROBE_MSG);
RECORDS_PARAMETER(sched, PROBE_SCHED);

void buffer_init(struct buffer *buffer, unsigned int cpu, enum probe_stream stream)
{
	buffer->cpu = cpu;
	buffer->stream = stream;
	buffer->ring = &probe_settings.cpus[cpu]->rings[stream];
	buffer->closed_at = get_completed_synchronize_rcu();
}

static void forget_schedule(struct probe_cpu *state)
{
	state->rings[PROBE_SCHED].claim &= ~PROBE_LOSING;
	memset(&state->sched, 0, sizeof(state->sched));
}

/* Sequence numbers go on from where they were. */
static void forget_last_reader(struct buffer *buffer)
{
	struct probe_cpu *state = probe_settings.cpus[buffer->cpu];
	struct probe_ring *ring = buffer->ring;

	ring->tail = probe_claim_head(READ_ONCE(ring->claim));
	ring->dropped = 0;
	if (buffer->stream == PROBE_CPU)
		state->hard_timer.address = state->soft_timer.address = 0;
	else if (buffer->stream == PROBE_MSG)
		atomic64_andnot(PROBE_IN_FLIGHT, (atomic64_t *)&ring->claim);
	else
		forget_schedule(state);
}

int buffer_open(struct buffer *buffer)
{
	u32 capacity = roundup_pow_of_two(READ_ONCE(records[buffer->stream]));
	size_t size =
		struct_size(buffer->memory, slots, capacity * probe_record_size(buffer->stream));

	/* Too large a buffer is the caller's error, and no reason to kill other processes. */
	buffer->memory = kvzalloc_node(size, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN,
				       cpu_to_node(buffer->cpu));
	if (!buffer->memory)
		return -ENOMEM;
	cond_synchronize_rcu(buffer->closed_at);
	forget_last_reader(buffer);
	buffer->ring->slots = (unsigned long)buffer->memory->slots;
	smp_store_release(&buffer->ring->capacity, capacity);
	return 0;
}

void buffer_close(struct buffer *buffer)
{
	WRITE_ONCE(buffer->ring->capacity, 0);
	buffer->closed_at = start_poll_synchronize_rcu();
	kvfree_rcu(buffer->memory, rcu);
}

bool buffer_is_empty(const struct buffer *buffer)
{
	return !probe_ring_used(buffer->ring, READ_ONCE(buffer->ring->claim));
}

ssize_t buffer_read(struct buffer *buffer, struct iov_iter *to)
{
	size_t size = probe_record_size(buffer->stream), done = 0;

	for (;;) {
		void *oldest =
			probe_ring_oldest(buffer->ring, buffer->stream, buffer->memory->slots);
		u32 limit = min_t(size_t, iov_iter_count(to) / size, RECORDS_PER_COPY);
		size_t ready = size * probe_ring_ready(buffer->ring, buffer->stream, oldest, limit);
		size_t copied = rounddown(copy_to_iter(oldest, ready, to), size);

		probe_ring_release(buffer->ring, buffer->stream, oldest, copied / size);
		done += copied;
		if (copied < ready)
			return done ?: -EFAULT;
		if (!ready)
			return done;
		cond_resched();
	}
}
