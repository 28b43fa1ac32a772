// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analyze/check/check.h"
#include "core/job_overheads.h"

#define NO_SUCH_TASK "no such task"

static bool is_beyond(const struct requirement *requirement, double value, double limit)
{
	return requirement->may_equal ? value > limit : value >= limit;
}

static int measure_misses(const struct requirement *requirement, struct evidence *evidence,
			  struct finding *finding)
{
	const struct job_evidence *jobs = &evidence->jobs;
	int err = evidence_read_jobs(evidence);

	finding->samples = jobs->with_deadline;
	finding->value = jobs->with_deadline ? (double)jobs->missed : NAN;
	finding->doubt = jobs->doubt;
	if (!finding->doubt && !jobs->with_deadline)
		finding->doubt = "no job has a deadline";
	if (!finding->doubt &&
	    is_beyond(requirement, (double)(jobs->missed + jobs->missing), finding->limit))
		finding->doubt = jobs->missing ? "periods passed with no job" : NULL;
	return err;
}

/* Leaves @row NULL if there is none to go by. */
static int find_row(struct evidence *evidence, const struct requirement *requirement,
		    struct summary_row **row, const char **doubt)
{
	int err = evidence_turn_to(evidence, requirement->task);

	*row = NULL;
	*doubt = NO_SUCH_TASK;
	if (err || evidence->lacks_task)
		return err;
	err = evidence_read_samples(evidence);
	if (!err)
		*row = evidence_row(evidence, requirement->name, doubt);
	if (!*row)
		return err;
	if (row_is_of_jobs(*row))
		err = evidence_read_jobs(evidence);
	*doubt = evidence_doubt(evidence, *row);
	return err;
}

/* A job that hangs gives no sample, though it may be the worst of all. */
static const char *doubt_of_open_jobs(const struct job_evidence *jobs,
				      const struct summary_row *row, double limit)
{
	if (!row_is_of_jobs(row))
		return NULL;
	if ((double)jobs->longest_unstarted / 1e3 > limit)
		return "a job waited longer, and never ran";
	return jobs->stuck && job_overhead_by_name(row->overhead) == JOB_RESPONSE ?
		       "a job never completed" :
		       NULL;
}

static int measure_samples(const struct requirement *requirement, struct evidence *evidence,
			   struct evidence *baseline, struct finding *finding)
{
	struct summary_row *row, *base = NULL;
	const char *base_doubt = NULL;
	int err = find_row(evidence, requirement, &row, &finding->doubt);

	if (!err && row && requirement->is_relative)
		err = find_row(baseline, requirement, &base, &base_doubt);
	if (err || !row)
		return err;
	finding->doubts_baseline = base_doubt && !finding->doubt;
	finding->doubt = finding->doubt ?: base_doubt;
	finding->unit = row_unit(row);
	finding->samples =
		MIN(row->verdicts[VERDICT_KEPT], base ? base->verdicts[VERDICT_KEPT] : UINT64_MAX);
	err = summary_redraw(&evidence->summary, row, finding->samples);
	if (!err && base)
		err = summary_redraw(&baseline->summary, base, finding->samples);
	finding->value = row->statistics[requirement->statistic];
	if (base)
		finding->limit = requirement->limit * base->statistics[requirement->statistic];
	if (base ? base->in_cycles != row->in_cycles :
		   row->in_cycles && !requirement->is_relative) {
		finding->limit = NAN;
		finding->doubts_baseline = !row->in_cycles;
		finding->doubt = "the clock's rate is unknown";
	}
	finding->doubt = finding->doubt ?: doubt_of_open_jobs(&evidence->jobs, row, finding->limit);
	return err;
}

int check_requirement(const struct requirement *requirement, struct evidence *evidence,
		      struct evidence *baseline, struct finding *finding)
{
	int err = evidence_turn_to(evidence, requirement->task);

	*finding = (struct finding){ .value = NAN,
				     .limit = requirement->is_relative ? NAN : requirement->limit,
				     .unit = requirement->name ? "us" : "jobs",
				     .doubt = NO_SUCH_TASK };
	if (!err && !evidence->lacks_task)
		err = requirement->name ?
			      measure_samples(requirement, evidence, baseline, finding) :
			      measure_misses(requirement, evidence, finding);
	if (!finding->doubt && (isnan(finding->value) || isnan(finding->limit)))
		finding->doubt = "too few samples";
	if (is_beyond(requirement, finding->value, finding->limit))
		finding->outcome = OUTCOME_BROKEN;
	else
		finding->outcome = finding->doubt ? OUTCOME_UNPROVEN : OUTCOME_HOLDS;
	return err;
}
