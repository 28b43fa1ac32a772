// SPDX-License-Identifier: GPL-2.0-only
#include "analyze/samples/job_samples.h"
#include "analyze/schedule/scan.h"
#include "core/job_overheads.h"

struct job_pass {
	struct schedule schedule;
	const struct sample_visitor *visitor;
	void *context;
};

static size_t count_kinds(const struct input *input)
{
	return JOB_OVERHEADS;
}

static struct sample_kind kind_of(const struct input *input, unsigned int event)
{
	if (event >= JOB_OVERHEADS)
		return (struct sample_kind){ 0 };
	return (struct sample_kind){ .name = job_overhead_name(event),
				     .hz = 1e9,
				     .order = FT_EVENT_IDS + 1 + event,
				     .has_pid = true };
}

static int take_job(void *context, const struct job *job)
{
	const struct job_pass *pass = context;
	uint32_t pid = pass->schedule.threads[job->utid].pid;
	struct sample samples[JOB_OVERHEADS];

	for (int overhead = 0; overhead < JOB_OVERHEADS; overhead++) {
		int64_t ns = job_overhead_of(job, overhead);

		samples[overhead] = (struct sample){
			.duration = MAX(ns, 0),
			.time = job->release,
			.end = job->release + MAX(ns, 0),
			.job = { job->number, pid, job->utid },
			.pid = (uint16_t)pid,
			.event = overhead,
			.cpu = job->cpu,
			.verdict = ns < 0 ? VERDICT_INCOMPLETE : VERDICT_KEPT,
		};
	}
	return pass->visitor->visit(pass->context, samples, JOB_OVERHEADS);
}

static int scan_jobs(const struct sample_source *source, const struct sample_visitor *visitor,
		     void *context)
{
	struct job_pass pass = { .visitor = visitor, .context = context };
	int err = schedule_scan(&pass.schedule, source->input->run,
				&(struct schedule_visitor){ .job = take_job }, &pass);

	schedule_free(&pass.schedule);
	return err;
}

const struct input_format job_sample_format = {
	.kind_count = count_kinds,
	.kind = kind_of,
	.scan_samples = scan_jobs,
};
