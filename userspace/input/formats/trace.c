// SPDX-License-Identifier: GPL-2.0-only
/* Bare files of overhead or sched_trace records, alone or beside the manifest of a recording. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/message.h"
#include "capture/label.h"
#include "input/formats/trace.h"
#include "input/names.h"
#include "input/packed.h"
#include "input/parts/find.h"

#define BYTE_ORDER_SHOWS (2 * sizeof(struct ft_record))

extern const struct input_format overheads_format, sched_format;

/* Whether preen has recorded the stream itself, and it is as it was then. */
static bool is_as_recorded(const struct input *input, const struct stream_info *stream,
			   uint64_t size)
{
	return input->manifest.clock.anchor_count &&
	       (!input->manifest.complete ||
		size / stream_record_size(stream->kind) <= stream->counters.records) &&
	       (input->is_directory || input->manifest.complete);
}

int trace_count_records(struct input *input, struct stream_info *stream, const char *path,
			uint64_t size, bool has_raw_file)
{
	size_t record_size = stream_record_size(stream->kind);
	uint64_t records, promised = stream->original_records;
	int err = !has_raw_file || is_as_recorded(input, stream, size) ? 0 :
									 parts_find(input, stream);

	if (err)
		return err;
	records = input_count_records(path, size - parts_stray_bytes(&stream->parts, record_size),
				      record_size);
	if (!promised && input->has_manifest && input->manifest.complete)
		promised = stream->counters.records;
	else if (!promised)
		promised = records;
	if (records != promised) {
		note("%s: has %" PRIu64 " records, but its manifest says %" PRIu64, path, records,
		     promised);
		input->size_differs = true;
	}
	stream->original_records = records < promised ? promised : 0;
	stream->counters.records = records;
	if (stream->parts.count > 1 && stream->counted)
		stream->counters.lost = parts_lost(&stream->parts);
	return 0;
}

static bool is_clean_file(const char *path)
{
	return !fnmatch("*.clean", name_unpacked(path).text, FNM_CASEFOLD);
}

/*
 * A capture's files have manifest.json beside them; X_cpu=N.bin has X.json, st-X-N.bin st-X.json.
 */
bool name_manifest(char out[NAME_MAX + 1], const char *name, bool is_loose)
{
	const char *tail = strrchr(name, '_');

	if (!is_loose) {
		snprintf(out, NAME_MAX + 1, MANIFEST_NAME);
		return !fnmatch("*.raw", name, 0) || !fnmatch("*.clean", name, 0);
	}
	if (!fnmatch("st-*-+([0-9]).bin", name, FNM_EXTMATCH))
		tail = strrchr(name, '-');
	else if (!tail || fnmatch("_@(cpu|msg)=+([0-9]).@(bin|clean)", tail, FNM_EXTMATCH))
		return false;
	snprintf(out, NAME_MAX + 1, "%.*s.json", (int)(tail - name), name);
	return true;
}

static bool is_member(const struct input *input)
{
	return input->packed && input->packed->has_names;
}

/* The stream that @name is a file of; NULL, with nothing to free, if this manifest has none. */
static const struct stream_info *find_own_stream(struct input *input, const char *dir_path,
						 const char *name, bool is_loose)
{
	char manifest_name[NAME_MAX + 1], stem[NAME_MAX + 1], path[PATH_MAX + NAME_MAX + 1];
	struct manifest *manifest = &input->manifest;
	const struct stream_info *own;
	int fd;

	if (!name_manifest(manifest_name, name, is_loose))
		return NULL;
	snprintf(path, sizeof(path), "%s/%s", dir_path, manifest_name);
	if (is_member(input))
		fd = packed_open_member(input->packed, dir_path, manifest_name);
	else
		fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 && errno != ENOENT && !is_member(input))
		note("reading %s without %s: %s", name, path, strerror(errno));
	if (fd < 0)
		return NULL;
	snprintf(stem, sizeof(stem), "%.*s", (int)(strrchr(name, '.') - name), name);
	if (manifest_read_part(manifest, fd, path, stem))
		note("reading %s without its manifest", name);
	close(fd);
	own = stream_by_name(manifest->streams, manifest->stream_count, stem);
	if (!own)
		manifest_free(manifest);
	return own;
}

/* `ftsort -e` converts a wrapper's file, and leaves its manifest and its clean file as they are. */
static int notice_conversion(struct input *input)
{
	struct stream_info *stream = input->manifest.streams;
	struct data_type type = { 0 };
	int err;

	if (stream->big_endian == FT_BIG_ENDIAN || input->size < BYTE_ORDER_SHOWS)
		return 0;
	err = detect_file(input->path, input->fd, &type);
	if (err)
		return fail_errno(-err, "%s", input->path);
	if (type.format == &overheads_format)
		stream->big_endian = type.big_endian;
	return 0;
}

int trace_open_described(struct input *input)
{
	struct manifest *manifest = &input->manifest;
	const struct stream_info *own;
	struct name_text path = name_unpacked(input->path);
	char *name;
	bool is_loose;

	if (!is_member(input) && !input_real_path(input, &path))
		return 0;
	path = name_unpacked(path.text);
	name = strrchr(path.text, '/');
	*name++ = '\0';
	own = find_own_stream(input, path.text, name, false);
	is_loose = !own;
	if (is_loose)
		own = find_own_stream(input, path.text, name, true);
	if (!own)
		return 0;
	input->has_manifest = true;
	input->format = own->kind == STREAM_SCHED ? &sched_format : &overheads_format;
	manifest->streams[0] = *own;
	manifest->stream_count = 1;
	manifest->streams->cleaned |= is_clean_file(name) && manifest->streams->needs_recount;
	if (is_clean_file(name) && !manifest->streams->cleaned)
		return fail(
			EINVAL,
			"%s: was never finished; `preen clean' rebuilds it from the raw records",
			input->path);
	if (!is_clean_file(name))
		stream_forget_cleaning(manifest->streams);
	if (is_loose && notice_conversion(input))
		return -EIO;
	return trace_count_records(input, manifest->streams, input->path, input->size, true);
}

/* The reference's names end in _cpu=3.bin or _msg=3.bin, and a capture's are cpu3 and msg3. */
static int cpu_in_name(const char *name, const char *word)
{
	for (const char *at = strstr(name, word); at; at = strstr(at + 1, word)) {
		const char *digits = at + strlen(word);
		char *end;
		long cpu;

		digits += *digits == '=';
		cpu = strtol(digits, &end, 10);
		if ((at == name || at[-1] == '_') && isdigit((unsigned char)*digits) &&
		    (!*end || *end == '_') && cpu < FT_MAX_CPUS)
			return (int)cpu;
	}
	return -1;
}

static int open_bare(struct input *input, bool big_endian)
{
	struct stream_info *stream = malloc(sizeof(*stream));

	if (!stream)
		return fail_errno(ENOMEM, "%s", input->path);
	stream_info_init(stream, input->format->stream_kind);
	stream_name_after(stream, name_unpacked(input->path).text, NULL, 0);
	if (stream->kind == STREAM_CPU && cpu_in_name(stream->name, "msg") >= 0)
		stream->kind = STREAM_MSG;
	stream->cpu = MAX(cpu_in_name(stream->name, stream_kind_name(stream->kind)),
			  cpu_in_name(stream->name, "cpu"));
	snprintf(stream->origin, sizeof(stream->origin), "%s", input->path);
	stream->big_endian = big_endian;
	stream->cleaned = stream->kind != STREAM_SCHED && is_clean_file(input->path);
	label_read(input->fd, input->size, &input->manifest, stream);
	input->manifest.streams = stream;
	input->manifest.stream_count = 1;
	return trace_count_records(input, stream, input->path, input->size, true);
}

static int open_stream(const struct input *input, const struct stream_info *stream, bool clean,
		       char path[PATH_MAX])
{
	int fd = fcntl(input->fd, F_DUPFD_CLOEXEC, 0);

	snprintf(path, PATH_MAX, "%s", input->path);
	return fd < 0 ? fail_errno(errno, "%s", input->path) : fd;
}

const struct input_format overheads_format = {
	.name = "overheads",
	.description = "an overhead trace",
	.file_names = "@(overheads_*|ft[-_]*|cpu[0-9]*|msg[0-9]*)",
	.record_size = sizeof(struct ft_record),
	.recognise = trace_fit_overheads,
	.open = open_bare,
	.open_stream = open_stream,
	.is_one_stream = true,
	.stream_kind = STREAM_CPU,
	TRACE_SAMPLES,
};

const struct input_format sched_format = {
	.name = "sched",
	.description = "a sched_trace file",
	.file_names = "@(schedule_*|st[-_]*|sched[0-9]*|sched_trace*)",
	.record_size = sizeof(struct st_record),
	.recognise = trace_fit_schedule,
	.open = open_bare,
	.open_stream = open_stream,
	.is_one_stream = true,
	.stream_kind = STREAM_SCHED,
};
