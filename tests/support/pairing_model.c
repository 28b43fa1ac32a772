// SPDX-License-Identifier: GPL-2.0-only
#include "support/pairing_model.h"

/* Negative if time ran backwards. */
static int64_t between(const struct ft_record *from, const struct ft_record *to)
{
	int64_t a = (int64_t)ft_time(from), b = (int64_t)ft_time(to);

	for (int bits = 32; bits <= 48; bits += 16) {
		int64_t wrap = 1LL << bits;

		if (a >= wrap / 16 * 15 && a < wrap && b < wrap / 16)
			return b + wrap - a;
	}
	return b - a;
}

static bool has_gap(const struct pairing_model *model, size_t first, size_t last)
{
	for (size_t i = first + 1; i <= last; i++)
		if (model->records[i].seq != model->records[i - 1].seq + 1)
			return true;
	return false;
}

static bool was_interrupted(const struct pairing_model *model, size_t first, size_t last)
{
	for (size_t i = first + 1; i <= last; i++)
		if (model->records[i].cpu == model->records[first].cpu &&
		    ft_irq_flag(&model->records[i]))
			return !model->settings.keep_interrupted;
	return false;
}

static bool counts(const struct pairing_model *model, const struct event *event, size_t index)
{
	return event->any_task || model->settings.all_tasks ||
	       ft_task_type(&model->records[index]) == FT_TASK_REAL_TIME;
}

static enum verdict match_by_cpu(const struct pairing_model *model, const struct event *event,
				 struct sample *sample)
{
	const struct ft_record *start = &model->records[sample->first], *end = start;
	bool marked = false;
	int64_t duration;

	while (sample->last + 1 < model->count) {
		end = &model->records[++sample->last];
		marked |= end->cpu == start->cpu && end->event == FT_MARKED;
		if (end->cpu == start->cpu &&
		    (end->event == event->id || end->event == FT_END(event->id)))
			break;
	}
	if (has_gap(model, sample->first, sample->last))
		return VERDICT_GAP;
	if (marked)
		return VERDICT_MARKED;
	if (end->cpu != start->cpu || end->event != FT_END(event->id))
		return VERDICT_INCOMPLETE;
	duration = between(start, end);
	sample->duration = duration;
	if (duration < 0 || (!duration && !model->settings.ties_in_order))
		return VERDICT_BACKWARDS;
	if (!counts(model, event, sample->first) && !counts(model, event, sample->last))
		return VERDICT_NOT_RT;
	return was_interrupted(model, sample->first, sample->last) ? VERDICT_INTERRUPTED :
								     VERDICT_KEPT;
}

/* The id of the pid's next record after @index, or -1 with @index at the end. */
static int next_of_pid(const struct pairing_model *model, unsigned int pid, size_t *index)
{
	while (*index + 1 < model->count)
		if (ft_pid(&model->records[++*index]) == pid)
			return model->records[*index].event;
	return -1;
}

static bool is_scheduler(int id)
{
	return id >= FT_SCHED && id <= FT_END(FT_CXS);
}

/* Moves @at from the end of a stretch to the start of the next; false if there is none. */
static bool skip_pause(const struct pairing_model *model, struct sample *sample, size_t *at)
{
	const struct ft_record *records = model->records;
	size_t previous = *at, ahead;
	int id = next_of_pid(model, sample->pid, at);

	if (records[previous].event == FT_LOCK_SUSPEND) {
		while (is_scheduler(id))
			id = next_of_pid(model, sample->pid, at);
		return id == FT_LOCK_RESUME && between(&records[previous], &records[*at]) >= 0;
	}
	while (is_scheduler(id) && between(&records[previous], &records[*at]) >= 0) {
		ahead = previous = *at;
		id = next_of_pid(model, sample->pid, &ahead);
		if (!is_scheduler(id) || id == FT_SCHED)
			return true;
		*at = ahead;
	}
	return false;
}

static enum verdict match_by_pid(const struct pairing_model *model, const struct event *event,
				 struct sample *sample, size_t *at)
{
	bool lock = event->kind == EVENT_LOCK_PAIR, interrupted = false;

	for (;;) {
		size_t begin = *at;
		int id = next_of_pid(model, sample->pid, at);
		int64_t length = between(&model->records[begin], &model->records[*at]);

		sample->duration += length;
		interrupted |= was_interrupted(model, begin, *at);
		if (length < 0)
			return VERDICT_INCOMPLETE;
		if (id == FT_END(event->id))
			break;
		if (!lock || (id != FT_LOCK_SUSPEND && id != FT_SCHED) ||
		    !skip_pause(model, sample, at))
			return VERDICT_INCOMPLETE;
	}
	if (!sample->duration && !lock && !model->settings.ties_in_order)
		return VERDICT_BACKWARDS;
	return interrupted ? VERDICT_INTERRUPTED : VERDICT_KEPT;
}

bool pairing_model_sample(const struct pairing_model *model, size_t first, struct sample *sample)
{
	const struct ft_record *start = &model->records[first];
	const struct event *event = &model->events->events[start->event];
	size_t at = first;

	*sample = (struct sample){ .first = first,
				   .last = first,
				   .pid = ft_pid(start),
				   .cpu = start->cpu,
				   .event = start->event };
	if (event->kind == EVENT_VALUE) {
		sample->duration = ft_time(start);
		sample->verdict = counts(model, event, first) ? VERDICT_KEPT : VERDICT_NOT_RT;
	} else if (event->kind == EVENT_CPU_PAIR) {
		sample->verdict = match_by_cpu(model, event, sample);
	} else if (start->event == FT_SYSCALL_IN && !ft_time(start)) {
		sample->verdict = VERDICT_INCOMPLETE;
	} else if (event_is_pair(event)) {
		sample->verdict = match_by_pid(model, event, sample, &at);
		sample->last = at;
		if (has_gap(model, first, at))
			sample->verdict = VERDICT_GAP;
	}
	return event->kind == EVENT_VALUE || event_is_pair(event);
}
