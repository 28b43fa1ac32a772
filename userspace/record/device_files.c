// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/common.h"
#include "base/message.h"
#include "record/device_files.h"

/* Small systems have no udev to turn the ! into a directory. */
static const char *const places[] = { "/dev/" FT_DEVICE_DIR "/", "/dev/" FT_DEVICE_DIR "!" };
static const char *const stems[STREAM_KINDS] = { FT_CPU_DEVICE, FT_MSG_DEVICE, FT_SCHED_DEVICE };

/* Up to LITMUS^RT 2013.1, one device has the overheads of all CPUs. */
#define SHARED_DEVICE "ft_trace0"

bool device_files_exist(void)
{
	glob_t found;
	bool exist = !glob("/dev/" FT_DEVICE_DIR "{/,!}{ft_*,sched_}trace[0-9]*", GLOB_BRACE, NULL,
			   &found);

	globfree(&found);
	return exist;
}

/* Returns how many were added: 1, or 0 if nothing is there. */
static int add_file(struct source *source, enum stream_kind kind, int cpu, const char *path)
{
	struct stream_info *info;
	struct stat status;
	int index;

	if (stat(path, &status))
		return errno == ENOENT ? 0 : fail_errno(errno, "%s", path);
	index = source_add_stream(source, kind, cpu);
	if (index < 0)
		return index;
	info = &source->manifest->streams[index];
	if (snprintf(info->origin, sizeof(info->origin), "%s", path) >= (int)sizeof(info->origin))
		return fail_errno(ENAMETOOLONG, "%s", path);
	return 1;
}

static int add_numbered(struct source *source, const struct source_request *request,
			enum stream_kind kind, const char *place, const char *stem)
{
	int count = 0;

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		char path[PATH_MAX];
		int added;

		snprintf(path, sizeof(path), "%s%s%d", place, stem, cpu);
		added = CPU_ISSET(cpu, &request->cpus) ? add_file(source, kind, cpu, path) : 0;
		if (added < 0)
			return added;
		count += added;
	}
	return count;
}

static int add_from(struct source *source, const struct source_request *request,
		    enum stream_kind kind, const char *place)
{
	int count = add_numbered(source, request, kind, place, stems[kind]);
	char path[PATH_MAX];

	if (count || kind == STREAM_SCHED || source->manifest->stream_count)
		return count;
	snprintf(path, sizeof(path), "%s" SHARED_DEVICE, place);
	return add_file(source, STREAM_CPU, -1, path);
}

int device_files_add(struct source *source, const struct source_request *request,
		     enum stream_kind kind)
{
	int count = 0;

	if (kind == STREAM_SCHED && request->sched_prefix) {
		count = add_numbered(source, request, kind, request->sched_prefix, "");
		return count ? MIN(count, 0) :
			       fail(ENOENT, "there are no devices %s*", request->sched_prefix);
	}
	for (size_t i = 0; i < ARRAY_SIZE(places) && !count; i++)
		count = add_from(source, request, kind, places[i]);
	return MIN(count, 0);
}
