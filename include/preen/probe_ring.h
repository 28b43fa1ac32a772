/* SPDX-License-Identifier: GPL-2.0-only */
/* The ring between the probes and one stream's reader, and the reader's side of it. */
#ifndef PREEN_PROBE_RING_H
#define PREEN_PROBE_RING_H

#include <preen/record.h>
#include <preen/sched_record.h>

enum probe_stream {
	PROBE_CPU,
	PROBE_MSG,
	PROBE_SCHED,
	PROBE_STREAMS,
};

/*
 * All that orders the writers is in one word, the claim. A writer reads it, reads the clock, and
 * swaps in the next claim; if an interrupt or another CPU came between, it starts again. So
 * slots, sequence numbers and times rise together, and no interrupt lands on the wrong side of a
 * timestamp.
 *
 *   bits 63-58             57-56           55-32      31-0
 *        interrupts since  IPIs in flight  next slot  next sequence number
 *        the last record
 */
#define PROBE_HEAD_SHIFT 32
#define PROBE_INDEX_MASK 0xffffffU
#define PROBE_RESCHED_IN_FLIGHT (1ULL << 56)
#define PROBE_XCALL_IN_FLIGHT (1ULL << 57)
#define PROBE_IN_FLIGHT (PROBE_RESCHED_IN_FLIGHT | PROBE_XCALL_IN_FLIGHT)
/* A sched ring has no IPIs, and only this beside the next slot: it is dropping records. */
#define PROBE_LOSING (1ULL << 56)
#define PROBE_IRQS_SHIFT 58
#define PROBE_IRQS_MAX 63

#define PROBE_MAX_CAPACITY (1U << 23)

/* To open one: zero it and its slots, set @slots, and set @capacity last. */
struct probe_ring {
	__u64 claim;
	__u64 dropped;
	__u64 last_clock;
	__u64 last_time; /* later than last_clock where a tie was broken */
	__u64 slots; /* for probe_slot() */
	__u32 capacity; /* in records, a power of two; 0 while nobody reads */
	__u32 tail;
} __attribute__((aligned(64)));

static inline __u32 probe_record_size(enum probe_stream stream)
{
	return stream == PROBE_SCHED ? sizeof(struct st_record) : sizeof(struct ft_record);
}

/* The word that holds the event or type. It is written last, and is 0 in a free slot. */
static inline __u32 probe_commit_offset(enum probe_stream stream)
{
	return stream == PROBE_SCHED ? 0 : __builtin_offsetof(struct ft_record, cpu);
}

static inline __u32 probe_claim_head(__u64 claim)
{
	return (claim >> PROBE_HEAD_SHIFT) & PROBE_INDEX_MASK;
}

/* The slots in use, whether or not their writers have finished. */
static inline __u32 probe_ring_used(const struct probe_ring *ring, __u64 claim)
{
	return (probe_claim_head(claim) - *(const volatile __u32 *)&ring->tail) & PROBE_INDEX_MASK;
}

/* Where the oldest record lies in @slots. */
static inline void *probe_ring_oldest(const struct probe_ring *ring, enum probe_stream stream,
				      void *slots)
{
	unsigned long index = ring->tail & (ring->capacity - 1);

	return (char *)slots + index * probe_record_size(stream);
}

/* How many finished records, at most @limit, lie in a row from @oldest on. */
static inline __u32 probe_ring_ready(const struct probe_ring *ring, enum probe_stream stream,
				     const void *oldest, __u32 limit)
{
	const char *commit = (const char *)oldest + probe_commit_offset(stream);
	__u32 before_end = ring->capacity - (ring->tail & (ring->capacity - 1));
	__u32 count = 0;

	if (limit > before_end)
		limit = before_end;
	while (count < limit && __atomic_load_n((const __u32 *)commit, __ATOMIC_ACQUIRE)) {
		commit += probe_record_size(stream);
		count++;
	}
	return count;
}

/* Hands the first @count of those slots back to the writers. */
static inline void probe_ring_release(struct probe_ring *ring, enum probe_stream stream,
				      void *oldest, __u32 count)
{
	__builtin_memset(oldest, 0, (unsigned long)count * probe_record_size(stream));
	__atomic_store_n(&ring->tail, ring->tail + count, __ATOMIC_RELEASE);
}

#endif
