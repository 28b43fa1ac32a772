// SPDX-License-Identifier: GPL-2.0-only
/* The eBPF programs, and the primitives that they run <preen/probe.h> on. */
#include <stdbool.h>

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "kernel.h"

#define PROBE_FUNCTION __noinline

#include <preen/probe.h>
#include <preen/probe_settings.h>

char LICENSE[] SEC("license") = "GPL";

const volatile struct probe_settings settings;

/* Programs are attached one by one. This makes them start and stop together. */
volatile __u32 gate;

__u64 clock_reading;

/* The loader sizes these, and maps them into its memory. */
#define SHARED_ARRAY(name, element)                  \
	struct {                                     \
		__uint(type, BPF_MAP_TYPE_ARRAY);    \
		__uint(map_flags, BPF_F_MMAPABLE);   \
		__uint(max_entries, 1);              \
		__uint(key_size, sizeof(__u32));     \
		__uint(value_size, sizeof(element)); \
	} name SEC(".maps")

SHARED_ARRAY(cpus, struct probe_cpu);
SHARED_ARRAY(overhead_slots, struct ft_record);
SHARED_ARRAY(sched_slots, struct st_record);

/* A sched ring that is open takes every kind of record. Only the facts depend on the kernel. */
PROBE_INLINE bool probe_wants(unsigned int event)
{
	return (event >= ST_EVENT_NAME && event != ST_EVENT_RELEASE) || settings.wanted[event];
}

PROBE_INLINE struct probe_cpu *probe_cpu(__u32 cpu)
{
	__u32 open_for = gate;

	if (PROBE_RARELY(open_for != PROBE_GATE_ALL) && open_for != PROBE_GATE_FOR(cpu))
		return NULL;
	return bpf_map_lookup_elem(&cpus, &cpu);
}

PROBE_INLINE __u32 probe_this_cpu(void)
{
	return bpf_get_smp_processor_id();
}

PROBE_INLINE void *probe_slot(struct probe_ring *ring, enum probe_stream stream, __u32 index)
{
	__u32 key = ring->slots + index;

	if (stream == PROBE_SCHED)
		return bpf_map_lookup_elem(&sched_slots, &key);
	return bpf_map_lookup_elem(&overhead_slots, &key);
}

PROBE_INLINE __u64 probe_clock(void)
{
	return bpf_ktime_get_ns();
}

PROBE_INLINE bool probe_clock_may_tie(void)
{
	return false;
}

PROBE_INLINE __u64 probe_monotonic_ns(void)
{
	return bpf_ktime_get_ns();
}

PROBE_INLINE struct task_struct *probe_current(void)
{
	return bpf_get_current_task_btf();
}

PROBE_INLINE __u32 probe_task_cpu(struct task_struct *task)
{
	if (bpf_core_field_exists(task->thread_info.cpu))
		return task->thread_info.cpu;
	return bpf_core_field_exists(task->cpu) ? task->cpu : 0;
}

PROBE_INLINE bool probe_task_is_on_cpu(struct task_struct *task)
{
	if (bpf_core_field_exists(task->on_cpu))
		return task->on_cpu;
	return task->pid == probe_current()->pid;
}

PROBE_INLINE bool probe_timer_is_tick(struct hrtimer *timer)
{
	return (__u64)timer->function == settings.tick_function;
}

PROBE_INLINE __u64 probe_timer_function(struct hrtimer *timer)
{
	return (__u64)timer->function;
}

/* The structure of @type whose @member is at @address. */
#define CONTAINER(address, type, member) \
	((type *)((__u64)(address)-bpf_core_field_offset(type, member)))

PROBE_INLINE __u64 probe_timer_interval(__u64 timer, enum st_timer_kind kind)
{
	struct signal_struct *process = CONTAINER(timer, struct signal_struct, real_timer);
	struct k_itimer *posix = CONTAINER(timer, struct k_itimer, it.real.timer);
	struct timerfd_ctx *file = (struct timerfd_ctx *)timer;

	if (kind == ST_TIMER_FD)
		return BPF_CORE_READ(file, tintv);
	if (kind == ST_TIMER_POSIX)
		return BPF_CORE_READ(posix, it_interval);
	return BPF_CORE_READ(process, it_real_incr);
}

PROBE_INLINE bool probe_find_dl_owner(struct hrtimer *timer, struct probe_dl_owner *owner)
{
	struct sched_dl_entity *entity;
	struct task_struct *task;
	__u64 address;

	/* The verifier lets nobody step back from a typed pointer, but a copy of it is a number. */
	bpf_probe_read_kernel(&address, sizeof(address), &timer);
	entity = CONTAINER(address, struct sched_dl_entity, dl_timer);
	task = CONTAINER(entity, struct task_struct, dl);
	if (bpf_core_field_exists(entity->dl_server) &&
	    BPF_CORE_READ_BITFIELD_PROBED(entity, dl_server))
		return false;
	owner->pid = BPF_CORE_READ(task, pid);
	owner->policy = BPF_CORE_READ(task, policy);
	owner->flags = BPF_CORE_READ(task, flags);
	owner->has_yielded = BPF_CORE_READ_BITFIELD_PROBED(entity, dl_yielded);
	return true;
}

PROBE_INLINE void probe_read_text(char *text, __u32 size, __u64 address)
{
	bpf_probe_read_kernel_str(text, size, (const void *)address);
}

PROBE_INLINE void probe_read_symbol(char *text, __u32 size, __u64 address)
{
	static const char format[] = "%ps";

	bpf_snprintf(text, size, format, &address, sizeof(address));
}

PROBE_INLINE bool probe_swap(enum probe_stream stream, __u64 *word, __u64 from, __u64 to)
{
	return __sync_val_compare_and_swap(word, from, to) == from;
}

PROBE_INLINE void probe_add(enum probe_stream stream, __u64 *word, __u64 amount)
{
	__sync_fetch_and_add(word, amount);
}

/* Before 6.15 eBPF has no release store. x86 needs none, and an exchange is a full barrier. */
PROBE_INLINE void probe_publish(__u32 *word, __u32 value)
{
	barrier();
	if (STORES_ARE_ORDERED)
		*(volatile __u32 *)word = value;
	else
		__sync_lock_test_and_set(word, value);
}

/* The program on_NAME for the tracepoint NAME. */
#define TRACEPOINT(name)                                \
	PROBE_INLINE void handle_##name(__u64 *args);   \
	SEC("tp_btf/" #name) int on_##name(__u64 *args) \
	{                                               \
		handle_##name(args);                    \
		return 0;                               \
	}                                               \
	PROBE_INLINE void handle_##name(__u64 *args)

TRACEPOINT(sched_entry_tp)
{
	probe_on_schedule();
}

TRACEPOINT(rcu_utilization)
{
	/* Reading the text is slow, and the kernel has only one copy of it. */
	static __u64 known_text;
	char text[PROBE_RCU_TEXT_SIZE];

	if (PROBE_RARELY(!known_text) &&
	    !bpf_probe_read_kernel(text, sizeof(text), (const void *)args[0]) &&
	    probe_text_starts_schedule(text))
		known_text = args[0];
	if (args[0] == known_text)
		probe_on_schedule();
}

TRACEPOINT(sched_switch)
{
	struct task_struct *prev = (struct task_struct *)args[1];
	__u32 state = prev->__state;

	if (settings.switch_has_state)
		state = PROBE_READ(args[3]);
	probe_on_switch((__u8)args[0], prev, (struct task_struct *)args[2], state);
}

TRACEPOINT(sched_exit_tp)
{
	if ((__u8)args[0])
		probe_on_switched();
	else
		probe_on_no_switch();
}

SEC("kprobe") int on_finish_task_switch(void *registers)
{
	probe_on_switched();
	return 0;
}

/* The loader runs these two itself. Its own clock is off by the offset of its time namespace. */
SEC("raw_tp") int on_clock(void *unused)
{
	clock_reading = probe_monotonic_ns();
	return 0;
}

SEC("raw_tp") int on_start(void *unused)
{
	probe_note_running_task();
	return 0;
}

TRACEPOINT(sched_process_exec)
{
	probe_on_exec();
}

TRACEPOINT(sched_waking)
{
	probe_on_waking((struct task_struct *)args[0]);
}

TRACEPOINT(sched_wakeup)
{
	probe_on_wakeup((struct task_struct *)args[0], false);
}

TRACEPOINT(sched_wakeup_new)
{
	probe_on_wakeup((struct task_struct *)args[0], true);
}

TRACEPOINT(hrtimer_start)
{
	__u32 cpu = probe_this_cpu();

	probe_on_timer_start(bpf_map_lookup_elem(&cpus, &cpu), (struct hrtimer *)args[0]);
}

TRACEPOINT(hrtimer_start_expired)
{
	probe_on_timer_start_expired((struct hrtimer *)args[0]);
}

TRACEPOINT(hrtimer_expire_entry)
{
	probe_on_timer_entry((struct hrtimer *)args[0]);
}

TRACEPOINT(hrtimer_expire_exit)
{
	probe_on_timer_exit((struct hrtimer *)args[0]);
}

TRACEPOINT(csd_function_entry)
{
	probe_on_call_entry((const void *)args[1]);
}

TRACEPOINT(csd_function_exit)
{
	probe_on_call_exit((const void *)args[1]);
}

TRACEPOINT(ipi_send_cpu)
{
	probe_on_ipi_send(args[0], (const void *)args[2]);
}

/* Not static, so that the verifier checks it once and not for each CPU of a mask. */
__noinline int send_if_in_mask(__u32 cpu, __u64 mask_word, __u64 callback)
{
	if (mask_word >> cpu % 64 & 1)
		probe_on_ipi_send(cpu, (const void *)callback);
	return 0;
}

TRACEPOINT(ipi_send_cpumask)
{
	const __u64 *mask = (const __u64 *)args[0];
	__u64 word = 0;

	for (__u32 cpu = 0; cpu < settings.cpu_count; cpu++) {
		if (cpu % 64 == 0)
			bpf_probe_read_kernel(&word, sizeof(word), mask + cpu / 64);
		send_if_in_mask(cpu, word, args[2] != 0);
	}
}

TRACEPOINT(softirq_entry)
{
	probe_on_softirq_entry(args[0]);
}

TRACEPOINT(softirq_exit)
{
	probe_on_handler_exit(st_make_detail(ST_HANDLER_SOFTIRQ, args[0]));
}

TRACEPOINT(irq_handler_entry)
{
	probe_on_interrupt(0);
	probe_on_handler_entry(st_make_detail(ST_HANDLER_DEVICE, args[0]),
			       (__u64)((struct irqaction *)args[1])->name);
}

TRACEPOINT(irq_handler_exit)
{
	probe_on_handler_exit(st_make_detail(ST_HANDLER_DEVICE, args[0]));
}

TRACEPOINT(nmi_handler)
{
	probe_on_interrupt(0);
}

#define VECTOR(stem, vector, ipi)                                                     \
	TRACEPOINT(stem##_entry)                                                      \
	{                                                                             \
		probe_on_interrupt(ipi);                                              \
		probe_on_handler_entry(st_make_detail(ST_HANDLER_VECTOR, vector), 0); \
	}                                                                             \
	TRACEPOINT(stem##_exit)                                                       \
	{                                                                             \
		probe_on_handler_exit(st_make_detail(ST_HANDLER_VECTOR, vector));     \
	}
PROBE_VECTORS(VECTOR)
