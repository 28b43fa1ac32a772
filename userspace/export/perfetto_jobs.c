// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "export/perfetto_jobs.h"
#include "render/explain/explanation.h"

/* A turn's tag is the job's number, and these. */
#define MISSED (UINT64_C(1) << 32)
#define UNFINISHED (UINT64_C(1) << 33)

struct job_track {
	uint64_t id; /* 0 until there is one */
	int64_t busy_until;
	bool has_causes; /* its latest job has, and so is written in the later pass */
};

static uint64_t add_track(const struct job_tracks *jobs, uint32_t utid)
{
	const struct thread *thread = &jobs->schedule->threads[utid];
	char title[64];

	snprintf(title, sizeof(title), "Jobs of %s %u", thread->name[0] ? thread->name : "task",
		 thread->pid);
	return perfetto_add_track(jobs->writer, jobs->label, title, false);
}

static void add_mark(const struct job_tracks *jobs, const struct job *job, const char *name,
		     int64_t time)
{
	perfetto_add_event(jobs->writer,
			   &(struct perfetto_event){ .type = PERFETTO_INSTANT,
						     .track = jobs->tracks.items[job->utid].id,
						     .time = time,
						     .name = name,
						     .value_name = "job",
						     .value = job->number });
}

static void begin_job(const struct job_tracks *jobs, const struct turn *turn)
{
	char name[48];

	stpcpy(decimal_put(stpcpy(name, "job "), (uint32_t)turn->tag),
	       turn->tag & UNFINISHED ? ", never completed" :
	       turn->tag & MISSED     ? ", late" :
					"");
	perfetto_add_event(jobs->writer,
			   &(struct perfetto_event){ .type = PERFETTO_BEGIN,
						     .track = jobs->tracks.items[turn->utid].id,
						     .time = turn->start,
						     .name = name,
						     .value_name = turn->backlog ? "backlog" : NULL,
						     .value = turn->backlog });
}

int job_tracks_add(struct job_tracks *jobs, const struct job *job)
{
	const struct task_choice *choice = jobs->schedule->choice;
	struct job_track *track;
	struct turn turn;
	int err = survey_job(&jobs->survey, job, &turn);

	while (!err && jobs->tracks.count <= job->utid)
		err = array_add(&jobs->tracks, (struct job_track){ 0 });
	if (err)
		return err;
	track = &jobs->tracks.items[job->utid];
	track->id = track->id ?: add_track(jobs, job->utid);
	add_mark(jobs, job, "release", job->release);
	if (job_missed(job))
		add_mark(jobs, job, "deadline miss", job->deadline);
	/* Slices of one track must not overlap, as those of a job that is logged twice would. */
	if (turn.start < track->busy_until || (!job_completed(job) && !job_missed(job)))
		return 0;
	/*
	 * Perfetto takes equal times in the file's order, so a job that adjoins must wait as well.
	 */
	track->has_causes = job_missed(job) || (choice && choice->task_count) ||
			    (track->has_causes && turn.start == track->busy_until);
	track->busy_until = turn.end;
	turn.tag = job->number | (job_missed(job) ? MISSED : 0) |
		   (job_completed(job) ? 0 : UNFINISHED);
	if (track->has_causes)
		return time_queue_add(&jobs->turns, &turn);
	begin_job(jobs, &turn);
	perfetto_add_event(jobs->writer,
			   &(struct perfetto_event){ .type = PERFETTO_END, track->id, turn.end });
	return 0;
}

static int add_segment(void *context, const struct turn *turn, const struct segment *segment)
{
	const struct job_tracks *jobs = context;
	char name[32 + sizeof(struct culprit_label)], *end;
	struct perfetto_event begin = { .type = PERFETTO_BEGIN,
					.track = jobs->tracks.items[turn->utid].id,
					.time = segment->start,
					.name = name };
	struct perfetto_event finish = { .type = PERFETTO_END, begin.track, segment->end };

	if (segment->start == turn->start)
		begin_job(jobs, turn);
	end = stpcpy(name, cause_name(segment->cause));
	if (segment->by.kind)
		stpcpy(stpcpy(end, ": "),
		       culprit_label(jobs->schedule, &jobs->survey, segment->by).text);
	perfetto_add_event(jobs->writer, &begin);
	perfetto_add_event(jobs->writer, &finish);
	if (segment->end == turn->end)
		perfetto_add_event(jobs->writer, &finish);
	return 0;
}

int job_tracks_finish(struct job_tracks *jobs, const struct run *run, int err)
{
	struct follower follower = { run, &jobs->survey, .surveyed = jobs->schedule };

	survey_finish(&jobs->survey);
	if (!err)
		err = follow_turns(&follower, &jobs->turns, add_segment, jobs);
	follower_close(&follower);
	survey_free(&jobs->survey);
	free(jobs->tracks.items);
	return time_queue_close(&jobs->turns) ?: err;
}
