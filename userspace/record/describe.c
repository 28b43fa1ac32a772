// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/files.h"
#include "record/describe.h"
#include "record/housekeeping.h"

int active_plugin(char *name, size_t size)
{
	return read_first_line("/proc/litmus/active_plugin", name, size);
}

static json_t *cpu_model(void)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char line[256], model[256];
	bool found = false;

	while (file && !found && fgets(line, sizeof(line), file))
		found = sscanf(line, "model name : %255[^\n]", model) == 1 ||
			sscanf(line, "uarch : %255[^\n]", model) == 1;
	if (file)
		fclose(file);
	return found ? json_text(model) : json_null();
}

static void describe_machine(json_t *about, char *const *command)
{
	json_t *words = command ? json_array() : json_null();
	struct utsname names;
	int master = release_master();
	char plugin[64];

	uname(&names);
	json_object_set_new(about, "host", json_text(names.nodename));
	json_object_set_new(about, "kernel", json_text(names.release));
	json_object_set_new(about, "kernel_version", json_text(names.version));
	json_object_set_new(about, "architecture", json_text(names.machine));
	json_object_set_new(about, "cpu_model", cpu_model());
	json_object_set_new(about, "plugin",
			    active_plugin(plugin, sizeof(plugin)) ? json_null() :
								    json_text(plugin));
	if (master >= 0)
		json_object_set_new(about, "release_master", json_integer(master));
	for (; command && *command; command++)
		json_array_append_new(words, json_text(*command));
	json_object_set_new(about, "command", words);
}

static void describe_moment(json_t *about, const char *key)
{
	time_t now = time(NULL);
	struct tm parts;
	char text[32];

	strftime(text, sizeof(text), "%FT%TZ", gmtime_r(&now, &parts));
	json_object_set_new(about, key, json_string(text));
}

static json_t *housekeeping_json(const struct recorder *recorder)
{
	json_t *cpus = json_array();

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &recorder->settings.housekeeping))
			json_array_append_new(cpus, json_integer(cpu));
	return cpus;
}

void describe_start(const struct recorder *recorder)
{
	json_t *about = recorder->manifest->about;

	json_object_set_new(about, "source", json_string(recorder->source.ops->name));
	json_object_set_new(about, "io", json_string(recorder->engine->ops->name));
	describe_machine(about, recorder->settings.command);
	json_object_set_new(about, "housekeeping", housekeeping_json(recorder));
	if (recorder->settings.keep_last_ns)
		json_object_set_new(about, "keep_last_s",
				    json_real((double)recorder->settings.keep_last_ns / 1e9));
	describe_moment(about, "started");
}

static json_t *cost_json(const struct recorder *recorder)
{
	const struct recorder_cost *cost = &recorder->cost;

	return json_pack("{sf sf sI sI si sb}", "user_s", cost->user_s, "system_s", cost->system_s,
			 "context_switches", (json_int_t)cost->context_switches, "max_rss_bytes",
			 (json_int_t)cost->max_rss_bytes, "priority", recorder->settings.priority,
			 "memory_locked", recorder->memory_locked);
}

static json_t *trigger_json(const struct recorder *recorder)
{
	const struct suspect *hit = &recorder->watch.hit;

	return json_pack("{ss so sI sf si si}", "overhead", hit->bound->event->name, "stream",
			 json_text(recorder->manifest->streams[hit->stream].name), "bound_ns",
			 (json_int_t)hit->bound->ns, "duration_ns", hit->ns, "cpu", hit->sample.cpu,
			 "pid", hit->sample.pid);
}

static json_t *job_trigger_json(const struct recorder *recorder)
{
	const struct job_hit *hit = &recorder->jobs.hit;
	int64_t until = recorder->history.closed || recorder->error ?
				0 :
				recorder->jobs.feed.schedule.watched_until;

	return json_pack("{ss sI sI si sI so sI so*}", "overhead",
			 hit->bound->is_miss ? "missed" : job_overhead_name(hit->bound->overhead),
			 "bound_ns", (json_int_t)hit->bound->ns, "duration_ns", (json_int_t)hit->ns,
			 "cpu", (int)hit->job.cpu, "pid", (json_int_t)hit->thread.pid, "task",
			 json_text(hit->thread.name), "release_ns", (json_int_t)hit->job.release,
			 "watched_until_ns", until ? json_integer(until) : NULL);
}

void describe_end(const struct recorder *recorder)
{
	json_t *about = recorder->manifest->about;

	recorder->manifest->complete = !recorder->error;
	describe_moment(about, "ended");
	json_object_set_new(about, "duration_s",
			    json_real((double)(recorder->stopped_at - recorder->started_at) / 1e9));
	json_object_set_new(about, "stop_reason",
			    json_string(stop_reason_name(recorder->stop_reason)));
	json_object_set_new(about, "recorder", cost_json(recorder));
	if (recorder->error)
		json_object_set_new(about, "error", json_string(strerror(-recorder->error)));
	if (recorder->settings.keep_last_ns)
		json_object_set_new(about, "kept_s", json_real((double)recorder->kept_ns / 1e9));
	if (recorder->jobs.hit.bound)
		json_object_set_new(about, "trigger", job_trigger_json(recorder));
	else if (recorder->watch.triggered)
		json_object_set_new(about, "trigger", trigger_json(recorder));
}
