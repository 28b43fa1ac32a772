/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How records get into the sched stream of a stock kernel, in time order.
 *
 * A CPU writes facts to its own stream, and any CPU may write a RESUME while it holds that CPU's
 * run queue lock. So a writer that holds the lock on the stream's own CPU, with interrupts off, is
 * alone and needs no atomic operation. That covers every context switch.
 */
#ifndef PREEN_PROBE_SCHED_WRITE_H
#define PREEN_PROBE_SCHED_WRITE_H

#include <preen/probe_write.h>

/* Names are repeated about once a second, for a flight recorder forgets the earlier ones. */
#define PROBE_ERA_SHIFT 30

/* The kernel's constants that are macros, and so not in BTF. */
#define PROBE_PF_KTHREAD 0x00200000
#define PROBE_SCHED_FIFO 1
#define PROBE_SCHED_RR 2
#define PROBE_SCHED_DEADLINE 6

/* Where and when the next records go. */
struct probe_pen {
	struct probe_cpu *state;
	__u64 time; /* the writer sets it; a claim reads the clock anew if it is not alone */
	__u32 cpu;
	__u32 next, mask; /* the next of the slots that it has claimed */
	bool alone;
};

/* This event stands for the facts. It is wanted only along with the switches and wake-ups. */
PROBE_INLINE bool probe_wants_facts(void)
{
	return probe_wants(ST_EVENT_RELEASE);
}

PROBE_INLINE bool probe_takes_facts(const struct probe_cpu *state)
{
	return state && state->rings[PROBE_SCHED].capacity && probe_wants_facts();
}

PROBE_INLINE enum st_policy probe_policy(struct task_struct *task)
{
	if (!PROBE_RARELY(task->prio < PROBE_FIRST_NORMAL_PRIORITY) ||
	    task->flags & PROBE_PF_KTHREAD)
		return ST_POLICY_OTHER;
	if (task->policy == PROBE_SCHED_FIFO || task->policy == PROBE_SCHED_RR)
		return (enum st_policy)task->policy;
	return task->policy == PROBE_SCHED_DEADLINE ? ST_POLICY_DEADLINE : ST_POLICY_OTHER;
}

PROBE_INLINE __u64 probe_task_word(struct task_struct *task, __u32 pid, enum st_state how)
{
	return st_make_task_word(pid, task->tgid, task->prio, how,
				 probe_wants_facts() ? probe_policy(task) : ST_POLICY_UNKNOWN);
}

/* Fills the next slot that @pen has claimed. */
PROBE_INLINE void probe_sched_put(struct probe_pen *pen, enum st_type type, __u32 pid, __u32 job,
				  __u64 first, __u64 second)
{
	struct st_record *slot =
		probe_slot(&pen->state->rings[PROBE_SCHED], PROBE_SCHED, pen->next++ & pen->mask);

	if (PROBE_RARELY(!slot))
		return;
	slot->job = job;
	slot->time = first;
	slot->word = second;
	probe_publish((__u32 *)slot, probe_bytes(type, pen->cpu, FT_BIG_ENDIAN ? pid >> 8 : pid,
						 FT_BIG_ENDIAN ? pid : pid >> 8));
}

/* One slot is always kept for a LOSS_BEGIN. */
PROBE_INLINE bool probe_sched_fits(const struct probe_ring *ring, __u32 capacity, __u64 claim,
				   __u32 count)
{
	return probe_ring_used(ring, claim) + count < capacity;
}

/*
 * The claim that follows @claim if @count records are to be written. A loss lasts until there is
 * some room to spare, or it would begin again at once.
 */
PROBE_INLINE __u64 probe_sched_next_claim(const struct probe_ring *ring, __u32 capacity,
					  __u64 claim, __u32 count)
{
	if (claim & PROBE_LOSING)
		return probe_sched_fits(ring, capacity, claim, count + capacity / 4) ?
			       probe_head_after(claim, count + 1) :
			       claim;
	if (probe_sched_fits(ring, capacity, claim, count))
		return probe_head_after(claim, count);
	return probe_head_after(claim, 1) | PROBE_LOSING;
}

/* As probe_sched_claim(), beside other writers or with a ring that is full. */
PROBE_INLINE bool probe_sched_contend(struct probe_pen *pen, __u32 capacity, __u32 count)
{
	struct probe_ring *ring = &pen->state->rings[PROBE_SCHED];
	__u64 claim, next;

	if (!capacity)
		return false;
	for (int tries = 1;; tries++) {
		claim = PROBE_READ(ring->claim);
		next = probe_sched_next_claim(ring, capacity, claim, count);
		if (!pen->alone)
			pen->time = probe_monotonic_ns();
		if (probe_swap(PROBE_SCHED, &ring->claim, claim, next))
			break;
		if (tries == PROBE_TRIES) {
			probe_add(PROBE_SCHED, &ring->dropped, count);
			return false;
		}
	}
	pen->next = probe_claim_head(claim);
	if (!((claim | next) & PROBE_LOSING))
		return true;
	if (!(next & PROBE_LOSING)) {
		probe_sched_put(pen, ST_LOSS_END, 0, 0, pen->time,
				ring->dropped - pen->state->sched.dropped_earlier);
		pen->state->sched.dropped_earlier = ring->dropped;
		return true;
	}
	if (!(claim & PROBE_LOSING))
		probe_sched_put(pen, ST_LOSS_BEGIN, 0, 0, pen->time, 0);
	probe_add(PROBE_SCHED, &ring->dropped, count);
	return false;
}

/* Claims @count slots in a row, or counts as many records as lost. */
PROBE_INLINE bool probe_sched_claim(struct probe_pen *pen, __u32 count)
{
	struct probe_ring *ring = &pen->state->rings[PROBE_SCHED];
	__u32 capacity = PROBE_READ(ring->capacity);
	__u64 claim = ring->claim;

	pen->mask = capacity - 1;
	if (PROBE_RARELY(!pen->alone || claim & PROBE_LOSING ||
			 !probe_sched_fits(ring, capacity, claim, count)))
		return probe_sched_contend(pen, capacity, count);
	ring->claim = probe_head_after(claim, count);
	pen->next = claim >> PROBE_HEAD_SHIFT;
	return true;
}

PROBE_INLINE struct probe_name *probe_told_name(const struct probe_pen *pen, __u32 pid)
{
	return &pen->state->sched.names[pid % PROBE_NAMES];
}

/*
 * Whether the stream must be told the name of @task, whose records have the id @pid. Looking at the
 * name each time catches exec and renaming with no hooks for them.
 */
PROBE_INLINE bool probe_name_is_news(const struct probe_pen *pen, struct task_struct *task,
				     __u32 pid)
{
	const struct probe_name *told = probe_told_name(pen, pid);
	const __u64 *comm = (const __u64 *)task->comm;

	return probe_wants(ST_EVENT_NAME) &&
	       (told->pid != pid || told->era != (__u32)(pen->time >> PROBE_ERA_SHIFT) ||
		told->text[0] != comm[0] || told->text[1] != comm[1]);
}

PROBE_INLINE void probe_put_name(struct probe_pen *pen, struct task_struct *task, __u32 pid)
{
	const __u64 *comm = (const __u64 *)task->comm;
	struct probe_name name = { { comm[0], comm[1] }, pid, pen->time >> PROBE_ERA_SHIFT };

	probe_sched_put(pen, ST_NAME, pid, 0, name.text[0], name.text[1]);
	*probe_told_name(pen, pid) = name;
}

/* Writes a SWITCH_TO or a RESUME, after the task's name if that is news. */
PROBE_INLINE void probe_sched_record(struct probe_pen *pen, enum st_type type,
				     struct task_struct *task)
{
	__u32 pid = task->pid;
	bool is_news = probe_name_is_news(pen, task, pid);

	if (!probe_sched_claim(pen, 1 + is_news))
		return;
	if (PROBE_RARELY(is_news))
		probe_put_name(pen, task, pid);
	probe_sched_put(pen, type, pid, 0, pen->time,
			probe_task_word(task, pid, ST_STATE_RUNNABLE));
}

/* A new thread needs its name, even if the last one with its pid had the same. */
PROBE_INLINE void probe_forget_name(struct probe_cpu *state, __u32 pid)
{
	state->sched.names[pid % PROBE_NAMES].pid = 0;
}

/* Writes a fact to this CPU's stream. It returns 0, as eBPF needs. */
PROBE_FUNCTION int probe_fact(__u32 type, __u32 pid, __u32 detail, __u64 word)
{
	struct probe_pen pen = { .cpu = probe_this_cpu() };

	pen.state = probe_cpu(pen.cpu);
	if (pen.state && probe_sched_claim(&pen, 1))
		probe_sched_put(&pen, (enum st_type)type, pid, st_make_fact_job(pid, detail),
				pen.time, word);
	return 0;
}

#endif
