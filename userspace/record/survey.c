// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "base/message.h"
#include "record/device_files.h"
#include "record/survey.h"

static bool has_events(const struct manifest *manifest, enum stream_kind kind)
{
	for (int id = 0; id < FT_EVENT_IDS; id++)
		if (manifest->available.has[id] && manifest->events.events[id].stream == kind)
			return true;
	return kind == STREAM_SCHED;
}

/* Making the rings takes privilege and memory, and naming them takes neither. */
static int name_rings(struct source *source, const cpu_set_t *wanted)
{
	cpu_set_t cpus;
	int result = source_online_cpus(&cpus, wanted);

	for (enum stream_kind kind = 0; kind < STREAM_KINDS; kind++)
		for (int cpu = 0; cpu < CPU_SETSIZE && result >= 0; cpu++)
			if (CPU_ISSET(cpu, &cpus) && has_events(source->manifest, kind))
				result = source_add_stream(source, kind, cpu);
	return result < 0 ? result : 0;
}

static void forget_streams(struct manifest *manifest)
{
	free(manifest->streams);
	manifest->streams = NULL;
	manifest->stream_count = 0;
}

/* Finds the devices, and leaves them closed. */
static int look_for_devices(struct source *source, const struct source_request *request)
{
	int err = 0;

	for (enum stream_kind kind = 0; kind < STREAM_KINDS && !err; kind++)
		err = device_files_add(source, request, kind);
	return err;
}

static void close_nothing(struct source *source)
{
}

static const struct source_ops closed_devices = {
	.name = "device",
	.open = look_for_devices,
	.close = close_nothing,
};

static int lack_everything(struct manifest *manifest)
{
	for (int id = 0; id < FT_EVENT_IDS; id++)
		if (manifest->events.events[id].kind != EVENT_UNUSED &&
		    manifest_set_missing(manifest, id, "the source cannot be used here"))
			return fail_errno(ENOMEM, "listing events");
	return 0;
}

int survey_machine(struct manifest *manifest, const char *name, const cpu_set_t *cpus)
{
	const struct source_ops *ops = source_choose(name);
	struct source_request request = { .cpus = *cpus };
	struct source source;
	int err;

	if (!ops)
		return lack_everything(manifest);
	json_object_set_new(manifest->about, "source", json_string(ops->name));
	event_set_add(&request.events, &manifest->events, "all");
	for (enum stream_kind kind = 0; kind < STREAM_KINDS; kind++)
		request.kinds[kind] = ops == &device_source;
	err = source_open(&source, ops, manifest, &request);
	if (err && err != -E2BIG) {
		forget_streams(manifest);
		if (ops != &device_source || !device_files_exist())
			return lack_everything(manifest);
		err = source_open(&source, &closed_devices, manifest, &request);
	}
	if (err)
		return err;
	if (ops != &device_source)
		err = name_rings(&source, cpus);
	source_close(&source);
	return err;
}
