// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/message.h"
#include "base/units.h"
#include "record/device_files.h"
#include "record/housekeeping.h"
#include "record/source.h"

const char *const source_names[] = { "auto", "device", "bpf", NULL };

const struct source_ops *source_choose(const char *name)
{
	if (!strcmp(name, "device") || (!strcmp(name, "auto") && device_files_exist()))
		return &device_source;
	if (&bpf_source)
		return &bpf_source;
	if (!strcmp(name, "bpf"))
		note("this build has no eBPF source");
	else
		note("there are no Feather-Trace devices in /dev/" FT_DEVICE_DIR
		     ", and this build has no eBPF source");
	return NULL;
}

int source_open(struct source *source, const struct source_ops *ops, struct manifest *manifest,
		const struct source_request *request)
{
	int err;

	*source = (struct source){ .manifest = manifest };
	source->streams = calloc(MAX_STREAMS, sizeof(*source->streams));
	manifest->streams = calloc(MAX_STREAMS, sizeof(*manifest->streams));
	if (source->streams && manifest->streams) {
		source->ops = ops;
		err = ops->open(source, request);
	} else {
		err = fail_errno(ENOMEM, "%s", ops->name);
	}
	for (int id = 0; id < FT_EVENT_IDS && !err; id++)
		err = manifest_set_missing(manifest, id, source->missing[id]);
	if (err)
		source_close(source);
	return err;
}

void source_close(struct source *source)
{
	if (source->ops)
		source->ops->close(source);
	free(source->streams);
	source->ops = NULL;
	source->streams = NULL;
}

int source_add_stream(struct source *source, enum stream_kind kind, int cpu)
{
	size_t index = source->manifest->stream_count;
	struct stream_info *info = &source->manifest->streams[index];

	if (index == MAX_STREAMS)
		return fail(E2BIG, "a capture holds at most %zu streams", MAX_STREAMS);
	if (cpu >= FT_MAX_CPUS)
		return fail(
			E2BIG,
			"CPU %d cannot be recorded: a record has room for CPUs 0-%d; choose among those with --cpus",
			cpu, FT_MAX_CPUS - 1);
	stream_info_init(info, kind);
	info->cpu = cpu;
	snprintf(info->name, sizeof(info->name), "%s%d", stream_kind_name(kind), cpu < 0 ? 0 : cpu);
	source->streams[index].fd = -1;
	source->manifest->stream_count++;
	return (int)index;
}

int source_online_cpus(cpu_set_t *cpus, const cpu_set_t *wanted)
{
	char list[4096];
	int err = read_first_line(ONLINE_CPUS, list, sizeof(list)) ?: parse_cpu_list(list, cpus);

	if (err)
		return fail_errno(-err, "%s", ONLINE_CPUS);
	CPU_AND(cpus, cpus, wanted);
	if (!CPU_COUNT(cpus))
		return fail(ENODEV, "none of the CPUs to record is online (those are %s)", list);
	return 0;
}
