// SPDX-License-Identifier: GPL-2.0-only
/*
 * The records that need no judging, which are nearly all. Nearly all time is spent here, so the
 * loop has no calls.
 */
#include "core/pairing_state.h"

static inline bool count_in_place(const struct pairing *pairing, unsigned int event,
				  uint64_t duration, unsigned int wanted)
{
	struct duration_counters *counters = &pairing->counters[event];

	if (duration >= counters->end)
		return false;
	counters->kept[duration] += wanted;
	counters->not_rt += !wanted;
	return true;
}

/* Whether the record's task may have an open pair, which must then see it. */
static inline bool may_be_followed(const struct pairing *pairing, const struct ft_record *record,
				   bool has_tasks)
{
	return __builtin_expect(has_tasks, 0) && *task_bucket(pairing, ft_pid(record));
}

/* Whether the record after @start is its END, with nothing to note or judge. */
static inline bool ends_at_once(const struct pairing *pairing, const struct ft_record *start)
{
	const struct ft_record *next = start + 1;

	return next->event == start->event + 1 && next->cpu == start->cpu &&
	       next->seq == start->seq + 1 && !(next->flags & pairing->irq_mask) &&
	       ft_time(next) > ft_time(start);
}

/* Whether a pair matched by pid can begin at @start, and the next record is of the same task. */
static inline bool stays_in_task(const struct pairing *pairing, const struct ft_record *start)
{
	return task_can_open(pairing, start) && ft_pid(start) == ft_pid(start + 1);
}

/* Returns where the next sample goes. */
static inline __attribute__((always_inline)) struct sample *
add_pair(const struct pairing *pairing, struct sample *out, const struct ft_record *start,
	 uint64_t start_position, const struct ft_record *end, uint64_t end_position,
	 unsigned int wanted)
{
	if (!count_in_place(pairing, end->event - 1, ft_time(end) - ft_time(start), wanted))
		put_measurement(out++, start, start_position, end, end_position, wanted);
	return out;
}

static inline bool ends_plainly(const struct pairing *pairing, const struct cpu_state *cpu,
				const struct open_pair *open, const struct ft_record *end)
{
	const uint64_t start = open->position_and_rt >> 1;

	return start > cpu->last_trouble && start > pairing->last_gap &&
	       ft_time(end) > start_time(open);
}

const struct ft_record *pairing_take_plain(struct pairing *restrict pairing,
					   const struct ft_record *record,
					   const struct ft_record *last, struct sample **next_out)
{
	struct sample *restrict out = *next_out;
	uint64_t position = pairing->position + 1;
	uint32_t seq = pairing->next_seq;
	const bool has_tasks = pairing->open_tasks;

	for (; record < last && record->seq == seq; record++, seq++, position++) {
		const struct record_role *role = &pairing->roles[record->event];
		struct cpu_state *cpu;
		struct open_pair *open;
		bool can_start;

		if (may_be_followed(pairing, record, has_tasks))
			break;
		note_interrupt(pairing, record, position);
		if (role->role == ROLE_IGNORED)
			continue;
		cpu = cpu_state(pairing, record->cpu);
		open = &cpu->open[role->slot];
		can_start = role->role == ROLE_CPU_START && !open->position_and_rt;
		if (can_start && ends_at_once(pairing, record) &&
		    !may_be_followed(pairing, record + 1, has_tasks)) {
			out = add_pair(pairing, out, record, position, record + 1, position + 1,
				       counts(role, record) | counts(role, record + 1));
			record++, seq++, position++;
		} else if (can_start) {
			start_pair(open, role, record, position);
		} else if (role->role == ROLE_CPU_END && ends_plainly(pairing, cpu, open, record)) {
			out = add_pair(pairing, out, &(struct ft_record){ .stamp = open->stamp },
				       open->position_and_rt >> 1, record, position,
				       pair_counts(open, role, record));
			open->position_and_rt = 0;
		} else if (role->role == ROLE_VALUE) {
			if (!count_in_place(pairing, record->event, ft_time(record),
					    counts(role, record)))
				put_value(out++, record, position, counts(role, record));
		} else if (role->role >= ROLE_PID_START && ends_at_once(pairing, record) &&
			   stays_in_task(pairing, record)) {
			out = add_pair(pairing, out, record, position, record + 1, position + 1,
				       true);
			record++, seq++, position++;
		} else {
			break;
		}
	}
	pairing->position = position - 1;
	pairing->next_seq = seq;
	*next_out = out;
	return record;
}
