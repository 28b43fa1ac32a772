/* SPDX-License-Identifier: GPL-2.0-only */
/* How the probes write records, and what eBPF and the module each supply for that. */
#ifndef PREEN_PROBE_WRITE_H
#define PREEN_PROBE_WRITE_H

#include <preen/probe_hooks.h>
#include <preen/probe_state.h>

#define PROBE_INLINE static inline __attribute__((__always_inline__))
/* eBPF makes these global, so that the verifier checks each once. They take no kernel objects. */
#ifndef PROBE_FUNCTION
#define PROBE_FUNCTION static __attribute__((__unused__, __noinline__))
#endif
#define PROBE_READ(place) (*(const volatile __typeof__(place) *)&(place))
#define PROBE_RARELY(condition) __builtin_expect(!!(condition), 0)

/*
 * Whoever includes this has declared bool, struct task_struct and struct hrtimer, and goes on to
 * define these.
 */

/* Whether to record @event: a START, an END, a value or an enum st_event. */
PROBE_INLINE bool probe_wants(unsigned int event);
/* NULL if the CPU has no state, as from FT_MAX_CPUS on. */
PROBE_INLINE struct probe_cpu *probe_cpu(__u32 cpu);
PROBE_INLINE __u32 probe_this_cpu(void);
/* The slot @index of a ring. NULL is only for the sake of the eBPF verifier. */
PROBE_INLINE void *probe_slot(struct probe_ring *ring, enum probe_stream stream, __u32 index);

/* The clock of overhead records, and whether it is so slow that the sanitizer allows ties. */
PROBE_INLINE __u64 probe_clock(void);
PROBE_INLINE bool probe_clock_may_tie(void);
PROBE_INLINE __u64 probe_monotonic_ns(void);

PROBE_INLINE struct task_struct *probe_current(void);
PROBE_INLINE __u32 probe_task_cpu(struct task_struct *task);
PROBE_INLINE bool probe_task_is_on_cpu(struct task_struct *task);
PROBE_INLINE bool probe_timer_is_tick(struct hrtimer *timer);
PROBE_INLINE __u64 probe_timer_function(struct hrtimer *timer);
/* Of the timerfd, POSIX timer or itimer whose hrtimer is at @timer; 0 if it is not periodic. */
PROBE_INLINE __u64 probe_timer_interval(__u64 timer, enum st_timer_kind kind);

struct probe_dl_owner {
	__u32 pid, policy, flags;
	bool has_yielded;
};

/* The task whose replenishment timer this is. Returns false if it is a deadline server's. */
PROBE_INLINE bool probe_find_dl_owner(struct hrtimer *timer, struct probe_dl_owner *owner);

/* These leave a string in @text: the one at @address, or the name of the function there. */
PROBE_INLINE void probe_read_text(char *text, __u32 size, __u64 address);
PROBE_INLINE void probe_read_symbol(char *text, __u32 size, __u64 address);

/* Only its own CPU writes to a PROBE_CPU ring, so these two need no bus lock for one. */
PROBE_INLINE bool probe_swap(enum probe_stream stream, __u64 *word, __u64 from, __u64 to);
PROBE_INLINE void probe_add(enum probe_stream stream, __u64 *word, __u64 amount);
/* A store that follows all earlier ones. */
PROBE_INLINE void probe_publish(__u32 *word, __u32 value);

/* A try fails only if an interrupt or an IPI's other end falls within its few instructions. */
#define PROBE_TRIES 8
#define PROBE_FIRST_NORMAL_PRIORITY 100

/* What a record says, apart from what the ring adds. */
struct probe_note {
	__u32 cpu;
	__u32 event;
	__u32 pid;
	enum ft_task_type type;
};

PROBE_INLINE enum ft_task_type probe_task_type(struct task_struct *task)
{
	return task->prio < PROBE_FIRST_NORMAL_PRIORITY ? FT_TASK_REAL_TIME : FT_TASK_BEST_EFFORT;
}

PROBE_INLINE struct probe_note probe_note(__u32 cpu, __u32 event, struct task_struct *task)
{
	return (struct probe_note){ cpu, event, task->pid, probe_task_type(task) };
}

PROBE_INLINE enum probe_stream probe_stream_of(__u32 event)
{
	return event >= FT_SEND_RESCHED && event <= FT_END(FT_SEND_XCALL) ? PROBE_MSG : PROBE_CPU;
}

/* Four fields in the order of their bytes in memory. */
PROBE_INLINE __u32 probe_bytes(__u8 first, __u8 second, __u8 third, __u8 fourth)
{
	if (FT_BIG_ENDIAN)
		return (__u32)first << 24 | second << 16 | third << 8 | fourth;
	return (__u32)fourth << 24 | third << 16 | second << 8 | first;
}

PROBE_INLINE __u64 probe_head_after(__u64 claim, __u32 records)
{
	return (((claim >> PROBE_HEAD_SHIFT) + records) & PROBE_INDEX_MASK) << PROBE_HEAD_SHIFT;
}

/*
 * Writes a record, if the ring still stands at @claim, and flips the bits @flight. A full ring
 * drops it but spends its sequence number, so that the loss shows.
 */
PROBE_INLINE bool probe_try(struct probe_ring *ring, enum probe_stream stream, __u64 claim,
			    __u64 flight, struct probe_note note, __u64 time)
{
	__u32 capacity = PROBE_READ(ring->capacity);
	__u64 next = (__u32)(claim + 1);
	struct ft_record *slot;
	__u32 commit;

	if (stream == PROBE_MSG)
		next |= (claim ^ flight) & PROBE_IN_FLIGHT;
	if (PROBE_RARELY(probe_ring_used(ring, claim) >= capacity)) {
		if (!probe_swap(stream, &ring->claim, claim, next | probe_head_after(claim, 0)))
			return false;
		probe_add(stream, &ring->dropped, 1);
		return true;
	}
	if (PROBE_RARELY(
		    !probe_swap(stream, &ring->claim, claim, next | probe_head_after(claim, 1))))
		return false;
	slot = probe_slot(ring, stream, (claim >> PROBE_HEAD_SHIFT) & (capacity - 1));
	if (PROBE_RARELY(!slot))
		return true;
	commit = probe_bytes(note.cpu, note.event, ft_make_flags(note.type, 0), 0);
	if (PROBE_RARELY(claim >> PROBE_IRQS_SHIFT))
		commit |= probe_bytes(0, 0, ft_make_flags(note.type, claim >> PROBE_IRQS_SHIFT), 0);
	slot->stamp = ft_make_stamp(time, note.pid);
	slot->seq = (__u32)claim;
	probe_publish((__u32 *)&slot->cpu, commit);
	return true;
}

/* The same for a reading of the clock. The sanitizer would reject two that are equal. */
PROBE_INLINE bool probe_try_at(struct probe_ring *ring, __u64 claim, __u64 flight,
			       struct probe_note note, __u64 clock)
{
	bool tied = PROBE_RARELY(clock == ring->last_clock) && !probe_clock_may_tie();
	__u64 time = tied ? ring->last_time + 1 : clock;

	if (!probe_try(ring, probe_stream_of(note.event), claim, flight, note, time))
		return false;
	ring->last_clock = clock;
	ring->last_time = time;
	return true;
}

/*
 * Records that something happens now. With the bit @flight, a START is recorded only if no such
 * IPI is on its way, and an END only if one is.
 */
PROBE_INLINE void probe_stamp(struct probe_cpu *state, struct probe_note note, __u64 flight)
{
	enum probe_stream stream = probe_stream_of(note.event);
	struct probe_ring *ring = &state->rings[stream];
	__u64 expected = note.event & 1 ? flight : 0;

	if (!probe_wants(note.event) || !ring->capacity)
		return;
	for (int tries = 0; tries < PROBE_TRIES; tries++) {
		__u64 claim = PROBE_READ(ring->claim);

		if ((claim & flight) != expected)
			return;
		if (probe_try_at(ring, claim, flight, note, probe_clock()))
			return;
	}
	probe_add(stream, &ring->dropped, 1);
}

/* Adds a record that brings its own time field to this CPU's cpu ring. Its event is not 0. */
PROBE_INLINE void probe_put(struct probe_cpu *state, struct probe_note note, __u64 value)
{
	struct probe_ring *ring = &state->rings[PROBE_CPU];

	if (!ring->capacity)
		return;
	for (int tries = 0; tries < PROBE_TRIES; tries++)
		if (probe_try(ring, PROBE_CPU, PROBE_READ(ring->claim), 0, note, value))
			return;
	probe_add(PROBE_CPU, &ring->dropped, 1);
}

/* A full count steps back by 31: it stays right modulo 32, and never reads as none. */
PROBE_INLINE void probe_count_interrupt(struct probe_cpu *state, enum probe_stream stream)
{
	__u64 *claim = &state->rings[stream].claim;
	__u64 step = PROBE_READ(*claim) >> PROBE_IRQS_SHIFT == PROBE_IRQS_MAX ? -31ULL : 1;

	probe_add(stream, claim, step << PROBE_IRQS_SHIFT);
}

#endif
