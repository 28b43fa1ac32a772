// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/scratch.h"
#include "input/input_file.h"

#define BYTE_ORDER_SHOWS (2 * sizeof(struct ft_record))

uint64_t input_count_records(const char *path, uint64_t size, size_t record_size)
{
	if (size % record_size)
		note("%s: the last record is partial (%" PRIu64 " of %zu bytes)", path,
		     size % record_size, record_size);
	return size / record_size;
}

void input_report_size(const char *path, const struct stream_info *stream, uint64_t size)
{
	note("%s: has %" PRIu64 " records, but its manifest says %" PRIu64, path,
	     size / stream_record_size(stream->kind), stream->counters.records);
}

static int refuse(const struct input *input, const struct data_type *type)
{
	return fail(EINVAL, "%s: not a trace that preen reads: it looks like %s%s", input->path,
		    type->looks_like,
		    type->shapeless || type->ambiguous ? " (--input-format says what it is)" : "");
}

/* Something endless, such as /dev/zero or `yes`, is refused before it fills the disk. */
static int copy_pipe(struct input *input, int to, bool check)
{
	char block[DETECT_BYTES];
	ssize_t size;

	while ((size = read_fully(input->fd, block, sizeof(block), FILE_POSITION)) > 0) {
		int err;

		if (check) {
			struct data_type type = detect_data(input->path, block, size);

			check = type.format == DATA_UNKNOWN;
			if (check && (!type.shapeless || input->size >= 16 * MIB))
				return refuse(input, &type);
		}
		err = write_fully(to, block, size, FILE_POSITION);
		if (err)
			return fail_errno(-err, "copying %s to " SCRATCH_NAME, input->path);
		input->size += size;
	}
	return size ? fail_errno((int)-size, "%s", input->path) : 0;
}

static int spool(struct input *input, bool check)
{
	int fd, err;

	if (isatty(input->fd))
		return fail(EINVAL, "%s: is a terminal; name a file, or pipe one in", input->path);
	fd = scratch_open();
	if (fd < 0)
		return fd;
	err = copy_pipe(input, fd, check);
	close(input->fd);
	input->fd = fd;
	input->spooled = true;
	return err;
}

static bool is_clean_file(const char *path)
{
	return !fnmatch("*.clean", path, FNM_CASEFOLD);
}

/* A capture's files have manifest.json beside them, and the wrappers' X_cpu=N.bin has X.json. */
bool name_manifest(char out[NAME_MAX + 1], const char *name, bool is_loose)
{
	const char *tail = strrchr(name, '_');

	if (!is_loose) {
		snprintf(out, NAME_MAX + 1, MANIFEST_NAME);
		return !fnmatch("*.raw", name, 0) || !fnmatch("*.clean", name, 0);
	}
	if (!tail || fnmatch("_@(cpu|msg)=+([0-9]).@(bin|clean)", tail, FNM_EXTMATCH))
		return false;
	snprintf(out, NAME_MAX + 1, "%.*s.json", (int)(tail - name), name);
	return true;
}

/* The stream that @name is a file of; NULL, with nothing to free, if this manifest has none. */
static const struct stream_info *find_own_stream(struct manifest *manifest, const char *dir_path,
						 const char *name, bool is_loose)
{
	char manifest_name[NAME_MAX + 1], stem[NAME_MAX + 1];
	const struct stream_info *own;
	int dir_fd;

	if (!name_manifest(manifest_name, name, is_loose))
		return NULL;
	dir_fd = open(dir_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (dir_fd < 0)
		return NULL;
	snprintf(stem, sizeof(stem), "%.*s", (int)(strrchr(name, '.') - name), name);
	if (!faccessat(dir_fd, manifest_name, F_OK, 0) &&
	    manifest_read_part(manifest, dir_fd, dir_path, manifest_name, stem))
		note("reading %s without its manifest", name);
	close(dir_fd);
	own = stream_by_name(manifest->streams, manifest->stream_count, stem);
	if (!own)
		manifest_free(manifest);
	return own;
}

static bool has_size(const struct stream_info *stream, uint64_t size)
{
	return size / stream_record_size(stream->kind) == stream->counters.records;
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
	if (type.format == DATA_OVERHEADS)
		stream->big_endian = type.big_endian;
	return 0;
}

/* Gives the input the manifest that describes its file, if there is one. */
static int adopt_manifest(struct input *input)
{
	struct manifest *manifest = &input->manifest;
	const struct stream_info *own;
	char path[PATH_MAX], *name;
	bool is_loose;

	if (input->spooled || !realpath(input->path, path))
		return 0;
	name = strrchr(path, '/');
	*name++ = '\0';
	own = find_own_stream(manifest, *path ? path : "/", name, false);
	is_loose = !own;
	if (is_loose)
		own = find_own_stream(manifest, *path ? path : "/", name, true);
	if (!own)
		return 0;
	input->has_manifest = true;
	input->size_differs = manifest->complete && !has_size(own, input->size);
	manifest->streams[0] = *own;
	manifest->stream_count = 1;
	if (is_clean_file(name) && !manifest->streams->cleaned)
		return fail(
			EINVAL,
			"%s: was never finished; `preen clean' rebuilds it from the raw records",
			input->path);
	if (!is_clean_file(name))
		stream_forget_cleaning(manifest->streams);
	if (input->size_differs)
		input_report_size(input->path, manifest->streams, input->size);
	return is_loose ? notice_conversion(input) : 0;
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

static int add_stream(struct input *input, const struct data_type *type)
{
	struct stream_info *stream = malloc(sizeof(*stream));

	if (!stream)
		return fail_errno(ENOMEM, "%s", input->path);
	stream_info_init(stream, type->format == DATA_SCHED ? STREAM_SCHED : STREAM_CPU);
	stream_name_after(stream, input->path, NULL, 0);
	if (stream->kind == STREAM_CPU && cpu_in_name(stream->name, "msg") >= 0)
		stream->kind = STREAM_MSG;
	stream->cpu = MAX(cpu_in_name(stream->name, stream_kind_name(stream->kind)),
			  cpu_in_name(stream->name, "cpu"));
	snprintf(stream->origin, sizeof(stream->origin), "%s", input->path);
	stream->big_endian = type->big_endian;
	stream->cleaned = stream->kind != STREAM_SCHED && is_clean_file(input->path);
	input->manifest.streams = stream;
	input->manifest.stream_count = 1;
	return 0;
}

static int find_type(const struct input *input, const struct input_options *options,
		     struct data_type *type)
{
	int err = 0;

	*type = options->forced;
	if (!options->forced_byte_order)
		err = detect_file(input->path, input->fd, type);
	if (err)
		return fail_errno(-err, "%s", input->path);
	return type->format == DATA_UNKNOWN ? refuse(input, type) : 0;
}

static int open_bare(struct input *input, const struct input_options *options)
{
	struct data_type type;
	int err = find_type(input, options, &type);

	if (!err)
		err = manifest_init(&input->manifest);
	if (err)
		return err;
	input->manifest.complete = true;
	if (type.format == DATA_SAMPLES) {
		input->kind = INPUT_SAMPLES;
		input_count_records(input->path, input->size, sizeof(float));
		return 0;
	}
	if (type.format == DATA_ALOG) {
		input->kind = INPUT_ALOG;
		return alog_open(&input->alog, input->fd, input->path);
	}
	return add_stream(input, &type);
}

int input_open_file(struct input *input, const struct stat *status,
		    const struct input_options *options)
{
	struct stream_info *stream;
	int err = 0;

	input->kind = INPUT_TRACE;
	/* Reading such a device would take its records away from whoever is recording them. */
	if (S_ISCHR(status->st_mode) && !fnmatch("*litmus[/!]*_trace*", input->path, 0))
		return fail(EINVAL, "%s: is a trace device; `preen record' reads those",
			    input->path);
	if (S_ISREG(status->st_mode) && status->st_size && !lseek(input->fd, 0, SEEK_CUR))
		input->size = status->st_size;
	else if (!S_ISREG(status->st_mode) || status->st_size)
		err = spool(input, options->forced.format == DATA_UNKNOWN);
	if (!err)
		err = adopt_manifest(input);
	if (!err && !input->has_manifest)
		err = open_bare(input, options);
	stream = input->manifest.streams;
	if (!err && stream)
		stream->counters.records = input_count_records(input->path, input->size,
							       stream_record_size(stream->kind));
	return err;
}
