// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stands between a format and a visitor for --task, --cpus and --by task. An overhead record has
 * only 16 bits of pid, so a task here is those bits where the roster cannot tell whose they are,
 * and otherwise FIRST_THREAD plus a utid.
 */
#include <stdlib.h>

#include "analyze/samples/samples.h"
#include "base/message.h"
#include "base/units.h"

#define NO_TASK PAIRING_ALL_PIDS
#define FIRST_THREAD (NO_TASK + 1)

struct sieve {
	const struct sample_source *source;
	const struct sample_visitor *visitor;
	void *context;
	const struct task_choice *choice;
	const struct schedule *roster; /* NULL if tasks do not matter */
	const int64_t *places;
	struct sample_kind *kinds;
	bool *is_wanted; /* by task */
};

static uint32_t task_of(const struct sieve *sieve, const struct sample *sample, int64_t time)
{
	int64_t utid;

	if (!sieve->roster || !sample_has_pid(&sieve->kinds[sample->event], sample->pid))
		return NO_TASK;
	utid = sieve->source->of_jobs ? sample->job.utid :
					schedule_find_thread(sieve->roster, sample->pid, time);
	return utid > 0 && (size_t)utid < sieve->roster->thread_count ? FIRST_THREAD + utid :
									sample->pid;
}

/* A sample that may be a chosen task's is taken, since it may be that task's worst. */
static void mark_wanted_tasks(struct sieve *sieve)
{
	const struct thread *threads = sieve->roster->threads;
	const struct task_choice *choice = sieve->choice;

	for (size_t i = 0; i < choice->task_count; i++)
		if (task_pid(choice->tasks[i]) >= 0)
			sieve->is_wanted[(uint16_t)task_pid(choice->tasks[i])] = true;
	for (size_t utid = 1; utid < sieve->roster->thread_count; utid++)
		if (choice_has_task(choice, threads[utid].pid, threads[utid].name))
			sieve->is_wanted[FIRST_THREAD + utid] =
				sieve->is_wanted[(uint16_t)threads[utid].pid] = true;
}

static int sift(void *context, const struct sample *samples, size_t count)
{
	struct sieve *sieve = context;
	const struct sample_visitor *visitor = sieve->visitor;
	bool has_cpus = source_has_times(sieve->source);
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		const struct sample *sample = &samples[i];
		uint32_t task = task_of(sieve, sample, sieve->places ? sieve->places[i] : 0);

		if ((has_cpus && !choice_has_cpu(sieve->choice, sample->cpu)) ||
		    (sieve->choice->task_count && !sieve->is_wanted[task]))
			continue;
		/* Or every task of the machine would have rows, with nothing in them. */
		if (sample->verdict == VERDICT_NOT_RT && !sieve->choice->task_count)
			task = NO_TASK;
		if (sieve->source->options->by_task)
			err = visitor->enter_task(sieve->context, task);
		err = err ?: visitor->visit(sieve->context, sample, 1);
	}
	return err;
}

static void restart(void *context)
{
	const struct sieve *sieve = context;

	sieve->visitor->restart(sieve->context);
}

static int scan_through(struct sieve *sieve)
{
	const struct sample_source *source = sieve->source;
	bool needs_places = sieve->roster && source->input->run->roster->shares_short_pids;
	const struct sample_visitor visitor = { .visit = sift,
						.restart = sieve->visitor->restart ? restart : NULL,
						.placed = sieve->visitor->placed,
						.places = needs_places ? &sieve->places : NULL };
	int err;

	sieve->kinds = calloc(sample_kind_count(source) + 1, sizeof(*sieve->kinds));
	sieve->is_wanted =
		calloc(FIRST_THREAD + (sieve->roster ? sieve->roster->thread_count : 0), 1);
	for (size_t i = 0; sieve->kinds && i < sample_kind_count(source); i++)
		sieve->kinds[i] = sample_kind(source, i);
	if (sieve->is_wanted && sieve->roster)
		mark_wanted_tasks(sieve);
	err = sieve->kinds && sieve->is_wanted ?
		      source_format(source)->scan_samples(source, &visitor, sieve) :
		      fail_errno(ENOMEM, "%s", source->input->path);
	free(sieve->kinds);
	free(sieve->is_wanted);
	return err;
}

int samples_scan(const struct sample_source *source, const struct sample_visitor *visitor,
		 void *context)
{
	static const struct task_choice everything;
	const struct run *run = source->input->run;
	struct sieve sieve = { source, visitor, context,
			       .choice = run && run->choice ? run->choice : &everything };
	struct name_text name;
	uint64_t cpu;

	if (run && (sieve.choice->task_count || source->options->by_task))
		sieve.roster = &run->roster->schedule;
	if (!sieve.roster && !sieve.choice->has_cpus)
		return source_format(source)->scan_samples(source, visitor, context);
	if (sieve.choice->has_cpus && !source_has_times(source)) {
		if (!source_cpu_in_name(source, &name) || parse_count(name.text, UINT32_MAX, &cpu))
			return fail(EINVAL, "%s: --cpus needs cpu=N in the name of a sample file",
				    source->input->path);
		if (!choice_has_cpu(sieve.choice, cpu))
			return 0;
	}
	return scan_through(&sieve);
}

bool source_task_label(const struct sample_source *source, uint32_t task, struct name_text *label)
{
	const struct roster *roster = source->input->run->roster;
	const struct thread *thread;

	if (task <= NO_TASK) {
		snprintf(label->text, sizeof(label->text), "%u", task);
		return task != NO_TASK;
	}
	thread = &roster->schedule.threads[task - FIRST_THREAD];
	if (!*thread->name)
		snprintf(label->text, sizeof(label->text), "%u", thread->pid);
	else if (roster->shares_name[task - FIRST_THREAD])
		snprintf(label->text, sizeof(label->text), "%s[%u]", thread->name, thread->pid);
	else
		snprintf(label->text, sizeof(label->text), "%s", thread->name);
	return true;
}
