// SPDX-License-Identifier: GPL-2.0-only
/* Pairs that are matched by pid. A task has one open at most, since a second START ends it. */
#include "core/pairing_state.h"

/* The link that leads to @pid's open pair, or the empty one where it would go. */
static uint32_t *task_link(const struct pairing *pairing, unsigned int pid)
{
	uint32_t *link = task_bucket(pairing, pid);

	while (*link && pairing->tasks[*link - 1].sample.pid != pid)
		link = &pairing->tasks[*link - 1].next;
	return link;
}

static bool task_open(struct pairing *pairing, const struct ft_record *start)
{
	uint32_t number = pairing->free_tasks;
	struct open_task *task;

	if (!task_can_open(pairing, start))
		return false;
	if (number)
		pairing->free_tasks = pairing->tasks[number - 1].next;
	else
		number = ++pairing->used_tasks;
	*task_link(pairing, ft_pid(start)) = number;
	task = &pairing->tasks[number - 1];
	*task = (struct open_task){ .time = ft_time(start), .cpu = start->cpu };
	put_sample(&task->sample, start, pairing->position, VERDICT_INCOMPLETE);
	pairing->open_tasks++;
	return true;
}

static void task_close(struct pairing *pairing, uint32_t *link, struct sample *out)
{
	uint32_t number = *link;
	struct open_task *task = &pairing->tasks[number - 1];

	*link = task->next;
	task->next = pairing->free_tasks;
	pairing->free_tasks = number;
	pairing->open_tasks--;
	*out = task->sample;
	task->phase = TASK_GONE;
	out->last = pairing->position - 1;
	if (pairing->last_gap > out->first + 1)
		out->verdict = VERDICT_GAP;
}

static bool is_scheduler_record(unsigned int id)
{
	id &= ~1U;
	return id == FT_SCHED || id == FT_SCHED2 || id == FT_CXS;
}

static bool is_running(const struct open_task *task)
{
	return task->phase == TASK_RUNNING || task->phase == TASK_SCHEDULED;
}

static void end_stretch(const struct pairing *pairing, struct open_task *task, uint64_t length)
{
	task->sample.duration += length;
	task->interrupted |= cpu_state(pairing, task->cpu)->last_irq > task->sample.last + 1;
}

/* The phase that a lock pair is in after a record with @id; -1 if none can be. */
static int next_phase(const struct open_task *task, unsigned int id)
{
	if (task->phase == TASK_SUSPENDED && id == FT_LOCK_RESUME)
		return TASK_RUNNING;
	if (task->phase == TASK_SUSPENDED)
		return is_scheduler_record(id) ? TASK_SUSPENDED : -1;
	if (is_running(task) && id == FT_LOCK_SUSPEND)
		return TASK_SUSPENDED;
	if (is_running(task) && id == FT_SCHED)
		return TASK_SCHEDULING;
	return task->phase != TASK_RUNNING && is_scheduler_record(id) ? TASK_SCHEDULED : -1;
}

/* Takes in a record of the task's pid, and says whether its pair is still open. */
static bool task_follow(const struct pairing *pairing, struct open_task *task,
			const struct ft_record *record)
{
	bool lock = pairing->roles[task->sample.event].role == ROLE_LOCK_START;
	uint64_t step = elapsed(task->time, ft_time(record));
	int phase = lock ? next_phase(task, record->event) : -1;

	if (task->skipped < pairing->settings.max_skipped &&
	    pairing->roles[record->event].role < ROLE_PID_START &&
	    record->event != FT_END(task->sample.event) && record->event != FT_MARKED) {
		task->skipped++;
		return true;
	}
	if (task->phase == TASK_SUSPENDED && phase == TASK_SUSPENDED)
		return true;
	if (step == BACKWARDS)
		return false;
	if (is_running(task) && record->event == FT_END(task->sample.event)) {
		end_stretch(pairing, task, step);
		task->sample.end = ft_time(record);
		if (!task->sample.duration && !lock && !pairing->settings.ties_in_order)
			task->sample.verdict = VERDICT_BACKWARDS;
		else if (task->interrupted)
			task->sample.verdict = VERDICT_INTERRUPTED;
		else
			task->sample.verdict = VERDICT_KEPT;
		return false;
	}
	if (phase < 0)
		return false;
	if (phase == TASK_SUSPENDED || phase == TASK_SCHEDULING)
		end_stretch(pairing, task, step);
	task->phase = phase;
	task->time = ft_time(record);
	task->cpu = record->cpu;
	task->sample.last = pairing->position - 1;
	return true;
}

struct sample *pairing_follow_tasks(struct pairing *pairing, const struct ft_record *record,
				    struct sample *out)
{
	uint32_t *link = task_link(pairing, ft_pid(record));

	if (*link && !task_follow(pairing, &pairing->tasks[*link - 1], record))
		task_close(pairing, link, out++);
	if (pairing->roles[record->event].role >= ROLE_PID_START && !task_open(pairing, record))
		put_sample(out++, record, pairing->position, VERDICT_INCOMPLETE);
	return out;
}

int pairing_finish_tasks(struct pairing *pairing)
{
	int err = 0;

	for (uint32_t *link = pairing->buckets; pairing->open_tasks && !err;) {
		struct sample sample;

		while (!*link)
			link++;
		task_close(pairing, link, &sample);
		err = pairing->sink(pairing->context, &sample, 1);
	}
	return err;
}

bool pairing_has_undecided_task(const struct pairing *pairing, uint64_t end)
{
	for (const struct open_task *task = pairing->tasks;
	     task < pairing->tasks + pairing->used_tasks; task++)
		if (task->phase != TASK_GONE && is_undecided(pairing, task->sample.first + 1, end))
			return true;
	return false;
}
