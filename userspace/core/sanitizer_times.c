// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "core/byte_order.h"
#include "core/sanitizer_times.h"

/* Later than any time, so that rule 1 passes over a CPU's first record. */
#define NO_TIME UINT64_MAX
#define REREAD_RECORDS 512

void time_judge_init(struct time_judge *judge)
{
	judge->judged = judge->run_start = judge->settings.first_index;
	for (size_t i = 0; i < FT_MAX_CPUS; i++)
		judge->cpus[i].previous_time = judge->cpus[i].open_time = NO_TIME;
}

static bool is_implausible(const struct latency_verdict *verdict, uint64_t latency)
{
	return verdict->limit_ns < (double)latency;
}

static bool verdict_rejects(const struct latency_verdict *verdict, const struct ft_record *record)
{
	return record->event == FT_RELEASE_LATENCY && record->cpu == verdict->cpu &&
	       is_implausible(verdict, ft_time(record));
}

size_t latency_verdict_apply(const struct latency_verdict *verdict, uint64_t index,
			     struct ft_record *records, size_t count)
{
	uint64_t end = MIN(verdict->last + 1, index + count);
	size_t marked = 0;

	for (uint64_t i = MAX(verdict->first, index); i < end; i++) {
		if (verdict_rejects(verdict, &records[i - index])) {
			records[i - index].event = FT_MARKED;
			marked++;
		}
	}
	return marked;
}

static int mark_implausible(struct time_judge *judge, uint64_t index)
{
	judge->implausible++;
	return judge->output->mark(judge->context, index);
}

static int reread_and_mark(struct time_judge *judge, const struct latency_verdict *verdict)
{
	struct ft_record records[REREAD_RECORDS];
	int err = 0;

	for (uint64_t at = verdict->first; at <= verdict->last && !err; at += REREAD_RECORDS) {
		size_t count = MIN(REREAD_RECORDS, verdict->last + 1 - at);

		err = judge->output->reread(judge->context, at, records, count);
		if (!err && judge->settings.foreign)
			ft_records_from_foreign(records, records, count);
		for (size_t i = 0; i < count && !err; i++)
			if (verdict_rejects(verdict, &records[i]))
				err = mark_implausible(judge, at + i);
	}
	return err;
}

static int observe_implausible(const struct sanitizer_settings *settings,
			       const struct latency_verdict *verdict)
{
	const struct sanitizer_decision decision = { DECISION_IMPLAUSIBLE, verdict->first,
						     .implausible = *verdict };

	return settings->observe ? settings->observe(settings->observer, &decision) : 0;
}

/*
 * Applies rule 3 to the latencies that came before the open record. None of them can be longer than
 * the time from the latest SCHED_START to that record.
 */
static int judge_latencies(struct time_judge *judge, const struct cpu_times *cpu)
{
	const struct waiting *waiting = &cpu->before_open;
	struct latency_verdict verdict = {
		.first = waiting->first,
		.last = waiting->end - 1,
		/* Multiplying the latency instead would round differently. */
		.limit_ns = (double)(int64_t)(cpu->open_time - cpu->kept[LOWER].time) /
			    judge->settings.cycles_per_ns,
		.cpu = (uint8_t)(cpu - judge->cpus),
	};
	int err;

	if (cpu->open_time <= cpu->kept[LOWER].time || !is_implausible(&verdict, waiting->longest))
		return 0;
	if (!is_implausible(&verdict, waiting->second_longest))
		verdict.first = verdict.last = waiting->longest_index;
	err = observe_implausible(&judge->settings, &verdict);
	if (err)
		return err;
	if (verdict.first == verdict.last)
		return mark_implausible(judge, verdict.first);
	if (judge->output->mark_latencies)
		return judge->output->mark_latencies(judge->context, &verdict);
	return reread_and_mark(judge, &verdict);
}

static void waiting_append(struct waiting *waiting, const struct waiting *later)
{
	if (!waiting->end) {
		*waiting = *later;
	} else if (later->end) {
		waiting->end = later->end;
		waiting->second_longest = MAX(MIN(waiting->longest, later->longest),
					      MAX(waiting->second_longest, later->second_longest));
		if (later->longest > waiting->longest)
			waiting->longest_index = later->longest_index;
		waiting->longest = MAX(waiting->longest, later->longest);
	}
}

static void add_latency(struct cpu_times *cpu, uint64_t index, uint64_t latency)
{
	waiting_append(&cpu->after_open, &(struct waiting){ index, index + 1, latency, index, 0 });
	cpu->has_latencies = true;
}

static inline void keep_open_record(struct cpu_times *cpu)
{
	/* Other events go to a slot that nobody reads, which saves an unpredictable branch. */
	cpu->kept[cpu->open_event == FT_SCHED ? LOWER : !LOWER] =
		(struct bound){ cpu->open_time, cpu->open_index + 1 };
	cpu->previous_time = cpu->open_time;
}

static int mark_outlier(struct time_judge *judge, const struct cpu_times *cpu, uint64_t next_time)
{
	const struct sanitizer_settings *settings = &judge->settings;
	const struct sanitizer_decision decision = { DECISION_OUTLIER, cpu->open_index,
						     .outlier = { cpu->previous_time,
								  cpu->open_time, next_time,
								  (uint8_t)(cpu - judge->cpus) } };
	int err = settings->observe ? settings->observe(settings->observer, &decision) : 0;

	judge->non_monotonic++;
	judge->unstamped += ft_is_unstamped(cpu->open_event, cpu->open_time);
	return err ? err : judge->output->mark(judge->context, cpu->open_index);
}

static bool was_judged_before(const struct time_judge *judge, const struct cpu_times *cpu)
{
	return judge->settings.only_rule_3 ||
	       (judge->settings.heeds_marks && cpu->mark_end > cpu->open_index);
}

static int close_open_record(struct time_judge *judge, struct cpu_times *cpu, bool outlier,
			     uint64_t next_time)
{
	int err = 0;

	if (outlier && !was_judged_before(judge, cpu)) {
		err = mark_outlier(judge, cpu, next_time);
	} else {
		if (cpu->before_open.end &&
		    (cpu->open_event == FT_SCHED || cpu->open_event == FT_RELEASE)) {
			err = judge_latencies(judge, cpu);
			cpu->before_open.end = 0;
		}
		keep_open_record(cpu);
	}
	waiting_append(&cpu->before_open, &cpu->after_open);
	cpu->after_open.end = 0;
	/* Rule 3 judges no latency whose two bounds have a hole between them. */
	if (cpu->kept[LOWER].end <= judge->run_start)
		cpu->before_open.end = 0;
	cpu->has_latencies = cpu->before_open.end != 0;
	return err;
}

/* Rule 1. */
static inline bool is_outlier(const struct cpu_times *cpu, uint64_t next_time, bool ties)
{
	return !(cpu->previous_time < cpu->open_time + ties && cpu->open_time < next_time + ties) &&
	       cpu->previous_time < next_time;
}

int time_judge_record(struct time_judge *judge, uint64_t index, uint8_t cpu_number, uint8_t event,
		      uint64_t time)
{
	struct cpu_times *cpu = &judge->cpus[cpu_number];
	bool outlier;
	int err = 0;

	if (!is_timed(event)) {
		if (event == FT_RELEASE_LATENCY && judge->settings.cycles_per_ns > 0)
			add_latency(cpu, index, time);
		else if (event == FT_MARKED)
			cpu->mark_end = index + 1;
		return 0;
	}
	outlier = is_outlier(cpu, time, judge->settings.ties_in_order);
	if (__builtin_expect(outlier || cpu->has_latencies, 0))
		err = close_open_record(judge, cpu, outlier, time);
	else
		keep_open_record(cpu);
	cpu->open_time = time;
	cpu->open_index = index;
	cpu->open_event = event;
	return err;
}

int time_judge_finish(struct time_judge *judge)
{
	int err = 0;

	for (size_t i = 0; i < FT_MAX_CPUS && !err; i++)
		if (judge->cpus[i].has_latencies)
			err = close_open_record(judge, &judge->cpus[i], false, NO_TIME);
	judge->finished = true;
	return err;
}

static bool waiting_agrees(const struct waiting *a, const struct waiting *b)
{
	return (!a->end && !b->end) || !memcmp(a, b, sizeof(*a));
}

bool time_judge_agrees(const struct time_judge *judge, const struct time_judge *other)
{
	for (size_t i = 0; i < FT_MAX_CPUS; i++) {
		const struct cpu_times *a = &judge->cpus[i], *b = &other->cpus[i];

		if (a->previous_time != b->previous_time || a->open_time != b->open_time ||
		    a->open_index != b->open_index || a->open_event != b->open_event ||
		    was_judged_before(judge, a) != was_judged_before(judge, b) ||
		    a->kept[LOWER].time != b->kept[LOWER].time ||
		    a->kept[LOWER].end != b->kept[LOWER].end ||
		    !waiting_agrees(&a->before_open, &b->before_open) ||
		    !waiting_agrees(&a->after_open, &b->after_open))
			return false;
	}
	/*
	 * @other started later, so it cannot know of holes before its first record. Those no longer
	 * matter, since the CPUs' states are equal and so refer only to records that it has seen.
	 */
	return judge->judged == other->judged &&
	       MAX(judge->run_start, other->settings.first_index) == other->run_start;
}

void time_judge_join(struct time_judge *judge, const struct time_judge *from,
		     const struct time_judge *to)
{
	memcpy(judge->cpus, to->cpus, sizeof(judge->cpus));
	judge->judged = to->judged;
	judge->run_start = to->run_start;
	judge->non_monotonic += to->non_monotonic - from->non_monotonic;
	judge->implausible += to->implausible - from->implausible;
	judge->unstamped += to->unstamped - from->unstamped;
}

/* The index of the CPU's first latency that may yet be marked, or @judge->judged. */
static uint64_t first_open_latency(const struct time_judge *judge, const struct cpu_times *cpu)
{
	if (cpu->before_open.end)
		return cpu->before_open.first;
	return cpu->after_open.end ? cpu->after_open.first : judge->judged;
}

uint64_t time_judge_settled(const struct time_judge *judge)
{
	uint64_t settled = judge->judged;

	for (size_t i = 0; i < FT_MAX_CPUS && !judge->finished; i++) {
		const struct cpu_times *cpu = &judge->cpus[i];

		if (cpu->previous_time != NO_TIME)
			settled = MIN(settled, cpu->open_index);
		if (cpu->has_latencies && cpu->open_time != NO_TIME)
			settled = MIN(settled, first_open_latency(judge, cpu));
	}
	return settled;
}

bool time_judge_is_open(const struct time_judge *judge, uint64_t index,
			const struct ft_record *record)
{
	const struct cpu_times *cpu = &judge->cpus[record->cpu];

	if (judge->finished || index >= judge->judged)
		return !judge->finished;
	if (record->event == FT_RELEASE_LATENCY)
		return cpu->open_time != NO_TIME && index >= first_open_latency(judge, cpu);
	return cpu->previous_time != NO_TIME && index == cpu->open_index;
}
