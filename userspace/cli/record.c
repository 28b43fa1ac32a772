// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/message.h"
#include "capture/event_file.h"
#include "capture/manifest_deadlines.h"
#include "cli/command.h"
#include "cli/options/record_options.h"
#include "render/record_summary.h"
#include "render/record_view.h"
#include "record/destination.h"

struct recording {
	struct record_options options;
	struct manifest manifest;
	struct recorder recorder;
	struct destination destination;
	struct live_view view;
	bool kept;
};

/* From the kernel's pool: runs that start together must not share a seed. */
static int decide_to_keep(struct recording *recording)
{
	double fraction = recording->options.fraction;
	uint64_t random = 0;

	if (fraction && getrandom(&random, sizeof(random), 0) != sizeof(random))
		return fail_errno(errno, "--fraction: no random numbers");
	recording->kept = !fraction || ldexp((double)(random >> 11), -53) < fraction;
	if (fraction)
		json_object_set_new(recording->manifest.about, "fraction", json_real(fraction));
	return 0;
}

static const char *why_missing(const struct recording *recording, int id)
{
	if (recording->manifest.available.has[id])
		return "it is not among the recorded events";
	return recording->recorder.source.missing[id] ?: "this source does not have it";
}

/* A set may be partly there, but what was asked for by name must give something. */
static int check_events(const struct recording *recording)
{
	const struct record_options *options = &recording->options;
	const struct manifest *manifest = &recording->manifest;

	for (size_t i = 0; i < options->event_word_count; i++) {
		struct event_set set = { { false } };
		bool any = false;
		int last = 0;

		event_set_add(&set, &manifest->events, options->event_words[i]);
		for (int id = 0; id < FT_EVENT_IDS; id++) {
			any |= set.has[id] && manifest->recorded.has[id];
			last = set.has[id] ? id : last;
		}
		if (!any)
			return fail(ENOTSUP, "cannot record %s: %s", options->event_words[i],
				    why_missing(recording, last));
	}
	return 0;
}

static int add_job_bound(struct recorder *recorder, const struct stop_rule *rule)
{
	struct job_watch_settings *jobs = &recorder->settings.jobs;
	enum job_overhead overhead = job_overhead_by_name(rule->name);

	if (rule->ns && overhead == JOB_OVERHEADS)
		return fail(EINVAL, "--stop-on: no overhead is called '%s'; see `preen list`",
			    rule->name);
	if (!recorder->jobs.lanes)
		return fail(EINVAL, "--stop-on %s needs the schedule; give --sched", rule->name);
	jobs->bounds[jobs->bound_count++] =
		(struct job_bound){ rule->task, !rule->ns, overhead, rule->ns };
	return 0;
}

static int add_bound(struct recording *recording, const struct stop_rule *rule)
{
	struct watch_settings *watch = &recording->recorder.settings.watch;
	const struct manifest *manifest = &recording->manifest;
	const struct event *event = event_by_name(&manifest->events, rule->name);
	bool needs_names = rule->task && task_pid(rule->task) < 0;

	if (!rule->ns || !event || event->kind == EVENT_MARKER)
		return add_job_bound(&recording->recorder, rule);
	if (!manifest->recorded.has[event->id])
		return fail(EINVAL, "--stop-on %s: %s", event->name,
			    why_missing(recording, event->id));
	if (!duration_hz(event, &manifest->clock))
		return fail(EINVAL, "--stop-on %s needs the clock's rate; give --clock-rate",
			    event->name);
	if (needs_names && !recording->recorder.jobs.lanes)
		return fail(EINVAL,
			    "--stop-on: only the schedule has the names of tasks; give --sched");
	watch->needs_names |= needs_names;
	watch->bounds[watch->bound_count++] = (struct bound){ rule->task, event, rule->ns };
	return 0;
}

/* Only now, because a replay can bring its own event table and rate. */
static int resolve_bounds(struct recording *recording)
{
	const struct record_options *options = &recording->options;
	int err = 0;

	if (options->settings.jobs.choice.deadline_count && !recording->recorder.jobs.lanes)
		return fail(EINVAL, "--deadline needs the schedule; give --sched");
	for (size_t i = 0; i < options->stop_rule_count && !err; i++)
		err = add_bound(recording, &options->stop_rules[i]);
	return err;
}

static bool has_stream(const struct manifest *manifest, int cpu, bool sched)
{
	for (size_t i = 0; i < manifest->stream_count; i++)
		if ((cpu < 0 || manifest->streams[i].cpu == cpu) &&
		    (!sched || manifest->streams[i].kind == STREAM_SCHED))
			return true;
	return false;
}

static int check_streams(const struct recording *recording)
{
	const struct record_options *options = &recording->options;

	for (int cpu = 0; options->has_cpus && cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &options->request.cpus) &&
		    !has_stream(&recording->manifest, cpu, false))
			return fail(ENODEV, "--cpus: this source has no stream for CPU %d", cpu);
	if (options->request.kinds[STREAM_SCHED] && !options->request.path_count &&
	    !has_stream(&recording->manifest, -1, true))
		return fail(ENODEV, "--sched: this kernel has no sched_trace devices");
	return 0;
}

static int calibrate(struct recorder *recorder)
{
	if (recorder->source.ops != &device_source)
		return fail(EINVAL, "--calibrate is for Feather-Trace devices");
	return device_source_calibrate(&recorder->source);
}

static int prepare(struct recording *recording)
{
	struct record_options *options = &recording->options;
	struct recorder *recorder = &recording->recorder;
	const struct source_ops *source =
		options->request.path_count ? &replay_source : source_choose(options->source);
	int err = source ? decide_to_keep(recording) : -ENOTSUP;

	options->request.must_see_all_loss = options->fail_on_loss;
	recorder->manifest = &recording->manifest;
	recorder->settings = options->settings;
	recorder->settings.watch.has_rules = options->stop_rule_count;
	live_view_attach(&recording->view, &recorder->settings);
	if (!err && options->output)
		err = destination_check(options->output);
	if (!err)
		err = recorder_open(recorder, source, &options->request);
	if (!err)
		err = check_events(recording);
	if (!err)
		err = check_streams(recording);
	if (!err && options->calibrate)
		err = calibrate(recorder);
	return err;
}

static int start(struct recording *recording)
{
	struct recorder *recorder = &recording->recorder;
	int err = manifest_store_deadlines(&recording->manifest, &recorder->settings.jobs.choice);

	if (err)
		return err;
	if (recording->kept)
		err = destination_create_capture(&recording->destination, recorder,
						 recording->options.output);
	if (!err) {
		if (recording->options.event_word_count) {
			report_missing_events(&recording->manifest,
					      &recording->options.request.events);
			recorder->unseen = recording->manifest.recorded;
		}
		manifest_note_unknown_rate(&recording->manifest);
		err = recorder_start(recorder);
	}
	if (err && recording->kept)
		destination_discard(&recording->destination);
	return err;
}

static int record(struct recording *recording)
{
	struct recorder *recorder = &recording->recorder;
	const char *path = recording->kept ? recording->destination.path : NULL;
	int err;

	report_start(recorder, path);
	err = recorder_run(recorder);
	if (recorder->workload.exec_error) {
		if (path)
			destination_discard(&recording->destination);
		return -recorder->workload.exec_error;
	}
	if (path)
		err = destination_finish(&recording->destination, recorder) ?: err;
	report_end(recorder, path, recording->options.event_words,
		   recording->options.event_word_count);
	return err;
}

/* The summary has told of lost records already. */
static bool finds_loss(const struct recorder *recorder)
{
	uint64_t hidden = manifest_unseen_events(recorder->manifest);

	if (hidden)
		note("--fail-on-loss: the kernel hid %" PRIu64 " switches or probes from eBPF",
		     hidden);
	return hidden || recorder->loss.records || recorder->loss.possible;
}

static int run_recording(struct recording *recording)
{
	struct record_options *options = &recording->options;
	const struct recorder *recorder = &recording->recorder;

	if (event_file_load(&recording->manifest.events, options->request.input.event_table))
		return STATUS_FAILURE;
	if (record_options_resolve(options, &recording->manifest.events))
		return STATUS_USAGE;
	if (prepare(recording))
		return STATUS_FAILURE;
	if (resolve_bounds(recording))
		return STATUS_USAGE;
	if (start(recording) || record(recording))
		return STATUS_FAILURE;
	if (recorder_is_triggered(recorder) || (options->fail_on_loss && finds_loss(recorder)))
		return STATUS_ALARM;
	return STATUS_OK;
}

static int run_record(int argc, char **argv)
{
	struct recording recording = { 0 };
	const struct workload *workload = &recording.recorder.workload;
	int status;

	record_options_parse(&recording.options, argc, argv);
	if (manifest_init(&recording.manifest))
		return STATUS_FAILURE;
	status = run_recording(&recording);
	recorder_close(&recording.recorder);
	manifest_free(&recording.manifest);
	if (status == STATUS_OK)
		status = workload->exec_error ? STATUS_FAILURE : workload->status;
	return status;
}

COMMAND(record, .name = "record", .summary = "Record overheads into a capture, raw and cleaned",
	.run = run_record);
