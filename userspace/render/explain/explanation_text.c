// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/decimal.h"
#include "base/message.h"
#include "base/units.h"
#include "input/packed.h"
#include "render/explain/explanation.h"

#define SHOWN_PARTS 12
#define NAMED_CULPRITS 2
#define CAUSE_WIDTH 11
/*
 * Even with inheritance, a waker is preempted until its boost takes effect. That is no inversion.
 */
#define INVERSION_ONE_IN 20

/* Each completes "the time went to ...", first by itself and then before a culprit. */
static const char *const phrases[CAUSES][2] = {
	[CAUSE_UNKNOWN] = { "a stretch whose records were lost" },
	[CAUSE_BACKLOG] = { "waiting for the task's earlier jobs" },
	[CAUSE_INTERRUPT] = { "interrupts", "being interrupted by" },
	[CAUSE_RUNNING] = { "its own running" },
	[CAUSE_TIMER] = { "waiting for its timer", "waiting for its timer, on a CPU that had" },
	[CAUSE_BLOCKED] = { "being blocked", "being blocked until woken by" },
	[CAUSE_THROTTLED] = { "being throttled" },
	[CAUSE_PREEMPTED] = { "being preempted", "being preempted by" },
	[CAUSE_DISPATCH] = { "waiting to be dispatched",
			     "waiting to be dispatched, on a CPU that had" },
};

static struct short_text duration(int64_t ns)
{
	return format_duration((double)ns);
}

struct culprit_label culprit_label(const struct schedule *schedule, const struct survey *survey,
				   struct culprit by)
{
	const char *name = culprit_name(schedule, survey, by) ?: by.kind ? "task" : "";
	struct culprit_label label;
	size_t length = text_printable(label.text, name, strlen(name));

	if (by.kind == CULPRIT_TASK && by.id)
		*decimal_put(stpcpy(label.text + length, " "), schedule->threads[by.id].pid) = '\0';
	return label;
}

static struct culprit_label label_of(const struct explanations *run, struct culprit by)
{
	return culprit_label(&run->schedule, &run->survey, by);
}

static struct culprit_label task_label(const struct explanations *run, uint32_t utid)
{
	return label_of(run, (struct culprit){ CULPRIT_TASK, utid });
}

void put_verdict(FILE *out, const struct explanations *run, const struct explanation *explanation)
{
	const struct job *job = &explanation->job;
	struct short_text deadline = duration(job->deadline - job->release);
	int64_t lateness = explanation->turn.end - job->deadline;

	fprintf(out, "Job %u of %s ", job->number, task_label(run, job->utid).text);
	if (!job_completed(job) && job_missed(job))
		fprintf(out,
			"never completed, and was %s past its %s deadline when the trace ended.",
			duration(lateness).text, deadline.text);
	else if (!job_completed(job))
		fprintf(out, "never completed in the trace, and is explained up to its end.%s",
			run->schedule.stock ? " A last sleep may be a wait for its next release." :
					      "");
	else if (!job_has_deadline(job))
		fprintf(out, "took %s, and has no deadline.", duration(job_response(job)).text);
	else if (job_missed(job))
		fprintf(out, "missed its %s deadline by %s.", deadline.text,
			duration(lateness).text);
	else
		fprintf(out, "met its %s deadline with %s to spare.", deadline.text,
			duration(-lateness).text);
}

/* The culprits of @cause that have a tenth of its @time or more, and how many others there are. */
static void put_culprits(FILE *out, const struct explanations *run, const struct account *account,
			 enum cause cause, int64_t time)
{
	struct culprit named[NAMED_CULPRITS];
	size_t count = 0;
	int64_t rest = time;

	array_for_each(part, &account->parts) {
		if (part->cause != cause || !part->by.kind || part->time < time / 10 ||
		    count == NAMED_CULPRITS)
			continue;
		named[count++] = part->by;
		rest -= part->time;
	}
	fputs(phrases[cause][count > 0], out);
	for (size_t i = 0; i < count; i++) {
		bool is_idle = named[i].kind == CULPRIT_TASK && !named[i].id;
		bool is_last = i + 1 == count && rest <= time / 100;

		fprintf(out, "%s %s",
			!i	? "" :
			is_last ? " and" :
				  ",",
			is_idle ? "no task" : label_of(run, named[i]).text);
	}
	if (count && rest > time / 100)
		fputs(" and others", out);
}

void put_main_cause(FILE *out, const struct explanations *run, const struct explanation *job)
{
	int64_t time;
	enum cause cause = account_main_cause(&job->account, &time);

	fprintf(out, "%s of its %s went to ", duration(time).text,
		duration(explained_time(job)).text);
	put_culprits(out, run, &job->account, cause, time);
	fputc('.', out);
}

/* As "%*s" would. */
static char *put_right(char *at, const char *text, size_t width)
{
	size_t padding = width - MIN(strlen(text), width);

	return stpcpy((char *)memset(at, ' ', padding) + padding, text);
}

/* Most of the text is such lines, and fprintf() would take most of the time. */
static void put_share(FILE *out, int64_t time, int64_t whole, const char *cause, const char *by)
{
	char percent[DECIMAL_REAL_SIZE], line[256 + sizeof(struct culprit_label)], *at;

	*decimal_put_tenths(percent, 100 * (double)time / (double)whole) = '\0';
	at = put_right(stpcpy(put_right(line, duration(time).text, 10), " "), percent, 5);
	at = stpcpy(stpcpy(at, "%  "), cause);
	if (*by)
		at = stpcpy(put_right(at, "", CAUSE_WIDTH - MIN(strlen(cause), CAUSE_WIDTH)), by);
	*at++ = '\n';
	fwrite(line, 1, at - line, out);
}

static int64_t total_of(const struct account *account)
{
	int64_t total = 0;

	array_for_each(part, &account->parts)
		total += part->time;
	return total;
}

static void put_account(FILE *out, const struct explanations *run, const struct account *account)
{
	size_t count = account->parts.count, shown = count > SHOWN_PARTS ? SHOWN_PARTS - 1 : count;
	int64_t whole = total_of(account), rest = whole;
	char others[64];

	for (const struct part *part = account->parts.items; shown--; part++, count--) {
		put_share(out, part->time, whole, cause_name(part->cause),
			  label_of(run, part->by).text);
		rest -= part->time;
	}
	if (!count)
		return;
	snprintf(others, sizeof(others), "in %zu smaller parts", count);
	put_share(out, rest, whole, others, "");
}

static void put_origin(FILE *out, const struct explanations *run, const struct explanation *job)
{
	if (!job->of_origin) {
		fputs("\nThe trace does not show which job began the backlog.\n", out);
		return;
	}
	fprintf(out, "\nThe backlog began with job %u: ", job->origin.number);
	put_main_cause(out, run, job->of_origin);
	fputc('\n', out);
}

static void put_waker(FILE *out, const struct explanations *run, const struct explanation *job)
{
	const struct waker_account *waker = job->waker;
	struct culprit_label name = task_label(run, waker->utid);

	fprintf(out, "\nWhile it waited for %s, that task's time went to:\n\n", name.text);
	put_account(out, run, &waker->account);
	if (waker->inverted_time <= total_of(&waker->account) / INVERSION_ONE_IN)
		return;
	fprintf(out,
		"\nThis is a priority inversion: %s preempted %s, and is less urgent than %s.\n",
		label_of(run, waker->longest_inversion.by).text, name.text,
		task_label(run, job->job.utid).text);
}

void put_parts(FILE *out, const struct explanations *run, const struct explanation *job)
{
	put_account(out, run, &job->account);
	if (job->turn.backlog)
		put_origin(out, run, job);
	if (job->waker)
		put_waker(out, run, job);
}

/* Control characters and bytes that are not UTF-8 come as escapes, which need $'...'. */
static void put_shell_word(FILE *out, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
	char shown[TEXT_ESCAPED_SIZE(PATH_MAX)];
	size_t length = strnlen(word, PATH_MAX);

	fputs(*word == '-' && word[1] ? " ./" : " ", out);
	if (!word[strspn(word, plain)]) {
		fputs(word, out);
	} else if (text_printable(shown, word, length) == length) {
		fputc('\'', out);
		for (; *word; word++)
			fprintf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
		fputc('\'', out);
	} else {
		fputs("$'", out);
		for (; *word; word++)
			fprintf(out, strchr(plain, *word) ? "%c" : "\\%03o", (unsigned char)*word);
		fputc('\'', out);
	}
}

/* The members of an archive cannot be named, so it stands for them. */
static void put_inputs(FILE *out, const struct run *run)
{
	const struct packed_file *last = NULL;
	char path[PATH_MAX];

	array_for_each(input, &run->inputs) {
		const struct packed_file *packed = (*input)->packed;

		snprintf(path, sizeof(path), "%.*s",
			 packed ? (int)packed->path_length : PATH_MAX - 1, (*input)->path);
		if (!packed || packed != last)
			put_shell_word(out, path);
		last = packed;
	}
}

/* The shell command that draws a job of the thread, up to the job's number. */
static void put_plot_command(FILE *out, const struct explanations *run, uint32_t utid,
			     const struct input_options *options)
{
	const struct thread *thread = &run->schedule.threads[utid];
	const struct task_choice *choice = run->run->choice;

	fputs("preen plot", out);
	put_inputs(out, run->run);
	if (options->forced.format)
		fprintf(out, " --input-format %s%s", options->forced.format->name,
			!options->forced_byte_order ? "" :
			options->forced.big_endian  ? "-be" :
						      "-le");
	for (size_t i = 0; choice && i < choice->deadline_count; i++)
		if (!choice->deadlines[i].is_stored &&
		    task_matches(choice->deadlines[i].task, thread->pid, thread->name))
			fprintf(out, " --deadline %u=%" PRId64 "ns", thread->pid,
				choice->deadlines[i].ns);
	fprintf(out, " --kind schedule --task %u --job ", thread->pid);
}

/* The same as a string to free; NULL if memory is short. */
static char *plot_command(const struct explanations *run, uint32_t utid,
			  const struct input_options *options)
{
	char *command = NULL;
	size_t size;
	FILE *out = open_memstream(&command, &size);

	if (out)
		put_plot_command(out, run, utid, options);
	if (out && !fclose(out))
		return command;
	free(command);
	return NULL;
}

static void put_job(FILE *out, const struct explanations *run, const struct explanation *job,
		    const char *command)
{
	put_verdict(out, run, job);
	fputc('\n', out);
	put_main_cause(out, run, job);
	fputs("\n\n", out);
	put_parts(out, run, job);
	fprintf(out, "\nTo draw it: %s%u -o job.svg\n", command, job->job.number);
}

int write_explanation_text(FILE *out, const struct explanations *runs, size_t count,
			   const struct input_options *options)
{
	const char *gap = "";
	char *command = NULL;

	for (const struct explanations *run = runs; run < runs + count; run++) {
		for (size_t i = 0; i < run->jobs.count && !ferror(out); i++, gap = "\n\n") {
			const struct explanation *job = &run->jobs.items[i];

			if (!i || job->job.utid != job[-1].job.utid) {
				free(command);
				command = plot_command(run, job->job.utid, options);
			}
			if (!command)
				return fail(ENOMEM, "out of memory");
			fputs(gap, out);
			if (count > 1) {
				text_put(out, run->run->name);
				fputs(": ", out);
			}
			put_job(out, run, job, command);
		}
	}
	free(command);
	return 0;
}
