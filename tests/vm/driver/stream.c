// SPDX-License-Identifier: GPL-2.0-only
/*
 * The records, made by a timer. Late ticks are not made up for, so a busy host lowers the rate
 * and causes no bursts.
 */
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/timex.h>
#include <linux/version.h>

#include "standin.h"

#define TICKS_PER_S 1000
#define TASK_PID 1000
#define JOB_NS 1000

static unsigned int cpu_rate = 10000, msg_rate = 2000, sched_rate = 2000;
module_param(cpu_rate, uint, 0644);
module_param(msg_rate, uint, 0644);
module_param(sched_rate, uint, 0644);
MODULE_PARM_DESC(cpu_rate, "records a second on each device, with all events enabled");

static unsigned int spike_every = 97;
module_param(spike_every, uint, 0644);
MODULE_PARM_DESC(spike_every, "one CXS_END in this many has a time that rule 1 rejects");

static unsigned int delay_us;
module_param(delay_us, uint, 0644);
MODULE_PARM_DESC(delay_us, "the next CXS on CPU 0 takes this much longer; then it is 0 again");

static const u8 cpu_round[] = {
	FT_TIMER_LATENCY, FT_RELEASE_LATENCY, FT_RELEASE, FT_END(FT_RELEASE),
	FT_SCHED,	  FT_END(FT_SCHED),   FT_CXS,	  FT_END(FT_CXS),
	FT_SCHED2,	  FT_END(FT_SCHED2),
};
static const u8 syscall_round[] = { FT_SYSCALL_IN, FT_END(FT_SYSCALL_IN), FT_SYSCALL_OUT };
static const u8 msg_round[] = { FT_SEND_RESCHED, FT_END(FT_SEND_RESCHED) };
static const struct {
	u8 type;
	u16 id;
} job_round[] = {
	{ ST_RELEASE, ST_EVENT_RELEASE },
	{ ST_SWITCH_TO, ST_EVENT_SWITCH_TO },
	{ ST_COMPLETION, ST_EVENT_COMPLETION },
	{ ST_SWITCH_AWAY, ST_EVENT_SWITCH_AWAY },
};

static DEFINE_MUTEX(users_lock);
static int users[EVENT_IDS], all_users;
static struct hrtimer timer;

unsigned int tasks, waiting_tasks;
static unsigned int tasks_rate; /* the sched_rate that they have once they are released */
static u64 release_time;

static int admit(const char *text, const struct kernel_param *unused)
{
	struct st_record record = { .type = ST_PARAM, .pid = TASK_PID + tasks };
	unsigned int period_us;

	if (kstrtouint(text, 10, &period_us) || !period_us)
		return -EINVAL;
	record.param.period = period_us * NSEC_PER_USEC;
	if (READ_ONCE(users[ST_EVENT_PARAM]))
		device_store(&devices[device_count - 1], &record);
	tasks_rate += ARRAY_SIZE(job_round) * USEC_PER_SEC / period_us;
	tasks++;
	waiting_tasks++;
	return 0;
}
module_param_call(admit, admit, NULL, NULL, 0200);
MODULE_PARM_DESC(admit, "admits a task with this period in us, which waits for its release");

static int release(const char *text, const struct kernel_param *unused)
{
	struct st_record record = { .type = ST_SYS_RELEASE, .time = ktime_get_ns() };
	unsigned int delay_ms;

	if (kstrtouint(text, 10, &delay_ms))
		return -EINVAL;
	record.word = record.time + delay_ms * NSEC_PER_MSEC;
	if (READ_ONCE(users[ST_EVENT_SYS_RELEASE]))
		device_store(&devices[device_count - 1], &record);
	waiting_tasks = 0;
	WRITE_ONCE(release_time, record.word);
	return 0;
}
module_param_call(release, release, NULL, NULL, 0200);
MODULE_PARM_DESC(release, "in this many ms, sched_rate becomes that of the admitted tasks");

static void make_overhead(struct standin *device, u8 event)
{
	struct ft_record record = { .cpu = device->cpu, .event = event };
	u64 time;

	/* Under 1 us on any clock of 1 GHz or more. */
	device->time += 200 + (device->rounds * 31 + event * 7) % 256;
	if (event == FT_END(FT_CXS) && device->cpu == 0)
		device->time += (u64)xchg(&delay_us, 0) * tsc_khz / 1000;
	time = device->time;
	if (event == FT_END(FT_CXS) && spike_every && device->rounds % spike_every == 0)
		time += 1ULL << 32;
	/* The original takes this time from the calling program, which as a rule gives none. */
	if (event == FT_SYSCALL_IN)
		time = 0;
	record.stamp = event >= FT_RELEASE_LATENCY ? ft_make_stamp(device->rounds % 100, 0) :
						     ft_make_stamp(time, TASK_PID + device->cpu);
	record.flags = ft_make_flags(FT_TASK_REAL_TIME, 0);
	if (READ_ONCE(users[event]))
		device_store(device, &record);
}

static void make_overheads(struct standin *device, const u8 *events, size_t count)
{
	device->time = max_t(u64, device->time, get_cycles());
	for (size_t i = 0; i < count; i++)
		make_overhead(device, events[i]);
}

static void make_job(struct standin *device)
{
	device->time = max(device->time, ktime_get_ns());
	for (size_t i = 0; i < ARRAY_SIZE(job_round); i++) {
		struct st_record record = {
			.type = job_round[i].type,
			.cpu = device->cpu,
			.pid = TASK_PID + device->cpu,
			.job = device->rounds,
			.time = device->time,
		};

		if (record.type == ST_RELEASE)
			record.word = device->time + 10 * JOB_NS;
		else if (record.type == ST_COMPLETION)
			record.word = st_make_completion(0, JOB_NS);
		device->time += JOB_NS;
		if (READ_ONCE(users[job_round[i].id]))
			device_store(device, &record);
	}
}

static bool round_is_due(struct standin *device, size_t records)
{
	if (device->credit < records * TICKS_PER_S)
		return false;
	device->credit -= records * TICKS_PER_S;
	device->rounds++;
	return true;
}

static void produce(struct standin *device)
{
	if (device->kind == KIND_CPU) {
		device->credit += cpu_rate;
		while (round_is_due(device, ARRAY_SIZE(cpu_round))) {
			make_overheads(device, cpu_round, ARRAY_SIZE(cpu_round));
			make_overheads(device, syscall_round, ARRAY_SIZE(syscall_round));
		}
	} else if (device->kind == KIND_MSG) {
		device->credit += msg_rate;
		while (round_is_due(device, ARRAY_SIZE(msg_round)))
			make_overheads(device, msg_round, ARRAY_SIZE(msg_round));
	} else {
		device->credit += sched_rate;
		while (round_is_due(device, ARRAY_SIZE(job_round)))
			make_job(device);
	}
}

static enum hrtimer_restart tick(struct hrtimer *unused)
{
	if (release_time && release_time <= ktime_get_ns()) {
		sched_rate = tasks_rate;
		release_time = 0;
	}
	for (unsigned int i = 0; i < device_count; i++)
		produce(&devices[i]);
	hrtimer_set_expires(&timer, ktime_add_ns(ktime_get(), NSEC_PER_SEC / TICKS_PER_S));
	return HRTIMER_RESTART;
}

void stream_count_user(unsigned int id, int change)
{
	mutex_lock(&users_lock);
	WRITE_ONCE(users[id], users[id] + change);
	if (!all_users)
		hrtimer_start(&timer, NSEC_PER_SEC / TICKS_PER_S, HRTIMER_MODE_REL_HARD);
	all_users += change;
	if (!all_users)
		hrtimer_cancel(&timer);
	mutex_unlock(&users_lock);
}

void stream_init(void)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	timer.function = tick;
#else
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
#endif
}
