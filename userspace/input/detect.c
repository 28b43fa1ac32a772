// SPDX-License-Identifier: GPL-2.0-only
#include <byteswap.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/common.h"
#include "base/files.h"
#include "input/formats/alog.h"
#include "input/detect_trace.h"
#include "core/stream.h"

/* Of random bytes, one record in a hundred makes sense. */
#define ENOUGH_SENSE 0.33
#define CLEAR_SENSE 0.9
/* Fewer bytes than this can be text or numbers by chance. */
#define TELLING_SIZE 32
#define FURTHER_LOOKS 8

#define SIGNATURE(offset, bytes, what)                 \
	{                                              \
		offset, sizeof(bytes) - 1, bytes, what \
	}

static const struct signature {
	size_t offset, length;
	const char *bytes, *what;
} signatures[] = {
	SIGNATURE(0, "\x1f\x8b\x08", "gzip data (unpack it, or pipe it in through zcat)"),
	SIGNATURE(0, "\3757zXZ", "xz data (unpack it, or pipe it in through xzcat)"),
	SIGNATURE(0, "\x28\xb5\x2f\xfd", "zstd data (unpack it, or pipe it in through zstdcat)"),
	SIGNATURE(4, "1AY&SY", "bzip2 data (unpack it, or pipe it in through bzcat)"),
	SIGNATURE(0, "PK\3\4", "a zip archive"),
	SIGNATURE(257, "ustar", "a tar archive"),
	SIGNATURE(0, "\177ELF", "an ELF program or library"),
	SIGNATURE(0, "\x89PNG", "a PNG image"),
	SIGNATURE(0, "%PDF-", "a PDF document"),
	SIGNATURE(0, "SQLite format 3", "an SQLite database"),
	SIGNATURE(0, "\x93NUMPY", "a NumPy array"),
	SIGNATURE(0, "PERFILE2", "a perf.data file"),
	SIGNATURE(0, "\x17\x08\x44tracing", "a trace-cmd file"),
	SIGNATURE(0, "version https://git-lfs",
		  "a Git LFS pointer (git lfs pull fetches the data)"),
	SIGNATURE(0, "{\n  \"format\": ", "a capture's manifest (name its directory)"),
	SIGNATURE(0, "\xff\xfe", "UTF-16 text"),
	SIGNATURE(0, "\xfe\xff", "UTF-16 text"),
};

const char *data_format_description(enum data_format format)
{
	static const char *const descriptions[] = {
		[DATA_OVERHEADS] = "an overhead trace",
		[DATA_SCHED] = "a sched_trace file",
		[DATA_SAMPLES] = "a file of float32 samples",
		[DATA_ALOG] = "an alog log",
	};

	return descriptions[format];
}

static struct data_type recognised(enum data_format format, bool big_endian)
{
	return (struct data_type){ .format = format,
				   .big_endian = big_endian,
				   .looks_like = data_format_description(format) };
}

static struct data_type refused(const char *looks_like)
{
	return (struct data_type){ .looks_like = looks_like };
}

static struct data_type shapeless(const char *looks_like)
{
	return (struct data_type){ .looks_like = looks_like, .shapeless = true };
}

static enum data_format format_by_name(const char *path)
{
	static const struct {
		const char *pattern;
		enum data_format format;
	} names[] = {
		{ "*.float32", DATA_SAMPLES },	 { "*.sf32", DATA_SAMPLES },
		{ "*.alog", DATA_ALOG },	 { "overheads_*", DATA_OVERHEADS },
		{ "schedule_*", DATA_SCHED },	 { "st[-_]*", DATA_SCHED },
		{ "sched[0-9]*", DATA_SCHED },	 { "sched_trace*", DATA_SCHED },
		{ "ft[-_]*", DATA_OVERHEADS },	 { "cpu[0-9]*", DATA_OVERHEADS },
		{ "msg[0-9]*", DATA_OVERHEADS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!fnmatch(names[i].pattern, basename(path), FNM_CASEFOLD))
			return names[i].format;
	return DATA_UNKNOWN;
}

static const struct signature *find_signature(const unsigned char *data, size_t size)
{
	for (const struct signature *s = signatures; s != signatures + ARRAY_SIZE(signatures); s++)
		if (s->offset + s->length <= size && !memcmp(data + s->offset, s->bytes, s->length))
			return s;
	return NULL;
}

static bool is_text(const unsigned char *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (data[i] < ' ' && (data[i] < '\t' || data[i] > '\r') && data[i] != '\033')
			return false;
	return true;
}

/* Durations in cycles or ns: zero, or from a thousandth to 2^48. */
static bool are_samples(const unsigned char *data, size_t size, bool foreign)
{
	for (size_t at = 0; at + sizeof(float) <= size; at += sizeof(float)) {
		uint32_t bits;
		float value;

		memcpy(&bits, data + at, sizeof(bits));
		bits = foreign ? bswap_32(bits) : bits;
		memcpy(&value, &bits, sizeof(value));
		if (bits && !(value >= 1e-3F && value <= 0x1p48F))
			return false;
	}
	return !is_all_zeros(data, size);
}

static struct data_type as_samples(const unsigned char *data, size_t size)
{
	if (!are_samples(data, size, false) && are_samples(data, size, true))
		return refused(
			"float32 samples from a machine of the other byte order (use the trace that they came from)");
	return recognised(DATA_SAMPLES, FT_BIG_ENDIAN);
}

/* A record or two can read well both ways. Then the size decides, and then the name. */
static enum data_format break_tie(size_t size, enum data_format named)
{
	bool overheads = size % sizeof(struct ft_record) == 0;
	bool schedule = size % sizeof(struct st_record) == 0;

	if (overheads != schedule)
		return overheads ? DATA_OVERHEADS : DATA_SCHED;
	return named == DATA_OVERHEADS || named == DATA_SCHED ? named : DATA_UNKNOWN;
}

static struct data_type as_trace(const unsigned char *data, size_t size, enum data_format named,
				 double least)
{
	struct trace_fit overheads = trace_fit(DATA_OVERHEADS, data, size);
	struct trace_fit schedule = trace_fit(DATA_SCHED, data, size);
	enum data_format format = overheads.share > schedule.share ? DATA_OVERHEADS : DATA_SCHED;

	if (MAX(overheads.share, schedule.share) < least)
		return shapeless(is_all_zeros(data, size) ? "nothing but zeros" :
							    "binary data of some other kind");
	if (overheads.share == schedule.share)
		format = break_tie(size, named);
	if (format == DATA_UNKNOWN)
		return (struct data_type){ .looks_like = "overhead and sched_trace records alike",
					   .ambiguous = true };
	return recognised(format,
			  format == DATA_SCHED ? schedule.big_endian : overheads.big_endian);
}

/* In a few records, one that makes sense is more likely chance than what damage has left. */
static double least_sense(size_t size)
{
	return size < 16 * sizeof(struct st_record) ? 0.6 : ENOUGH_SENSE;
}

struct data_type detect_data(const char *path, const void *data, size_t size)
{
	enum data_format named = format_by_name(path);
	const struct signature *signature = find_signature(data, size);
	struct data_type trace;

	size = MIN(size, DETECT_BYTES);
	if (!size)
		return recognised(named ? named : DATA_OVERHEADS, FT_BIG_ENDIAN);
	if (named == DATA_SAMPLES && are_samples(data, size, false) &&
	    (size < TELLING_SIZE || !is_text(data, size)))
		return as_samples(data, size);
	/* An archive of traces is mostly records. But a timestamp can begin like a short signature.
	 */
	if (signature && signature->length >= 4)
		return refused(signature->what);
	if (alog_is_likely(data, size))
		return recognised(DATA_ALOG, FT_BIG_ENDIAN);
	if (is_text(data, size))
		return named == DATA_ALOG && !signature ?
			       recognised(DATA_ALOG, FT_BIG_ENDIAN) :
			       refused(signature ? signature->what : "text");
	if (size >= TELLING_SIZE &&
	    (are_samples(data, size, false) || are_samples(data, size, true)))
		return as_samples(data, size);
	trace = as_trace(data, size, named,
			 signature || named == DATA_SAMPLES ? CLEAR_SENSE : least_sense(size));
	if (!trace.shapeless)
		return trace;
	if (signature)
		return refused(signature->what);
	if (named == DATA_SAMPLES)
		return as_samples(data, size);
	/* Less than a record is as good as empty. */
	if (size < stream_record_size(named == DATA_SCHED ? STREAM_SCHED : STREAM_CPU))
		return recognised(named == DATA_SCHED ? named : DATA_OVERHEADS, FT_BIG_ENDIAN);
	return trace;
}

/* Look 0 is at the start, and the others are spread up to the end. */
static ssize_t read_look(int fd, off_t file_size, off_t look, unsigned char data[DETECT_BYTES])
{
	off_t windows = file_size / (off_t)DETECT_BYTES;
	ssize_t size = read_fully(fd, data, DETECT_BYTES,
				  windows * look / FURTHER_LOOKS * (off_t)DETECT_BYTES);

	/* A few records at the end could make sense by chance. */
	return look && size > 0 && size < (ssize_t)KIB ? 0 : size;
}

/* Damage has no byte order, so the look that makes most sense decides. */
static int detect_byte_order(int fd, off_t file_size, struct data_type *type)
{
	unsigned char data[DETECT_BYTES];
	struct trace_fit best = { 0 };

	for (off_t look = 0; best.share < CLEAR_SENSE && look <= FURTHER_LOOKS; look++) {
		ssize_t size = read_look(fd, file_size, look, data);
		struct trace_fit fit;

		if (size < 0)
			return (int)size;
		fit = trace_fit(type->format, data, size);
		if (!look || fit.share > best.share)
			best = fit;
	}
	*type = recognised(type->format, best.big_endian);
	return 0;
}

int detect_file(const char *path, int fd, struct data_type *type)
{
	unsigned char data[DETECT_BYTES];
	struct stat status;
	ssize_t size;

	if (fstat(fd, &status))
		return -errno;
	if (type->format != DATA_UNKNOWN)
		return detect_byte_order(fd, status.st_size, type);
	size = read_look(fd, status.st_size, 0, data);
	if (size < 0)
		return (int)size;
	*type = detect_data(path, data, size);
	if (status.st_size < (off_t)DETECT_BYTES)
		return 0;
	for (off_t look = 1; type->shapeless && look <= FURTHER_LOOKS; look++) {
		struct data_type further;

		size = read_look(fd, status.st_size, look, data);
		if (size < 0)
			return (int)size;
		further = as_trace(data, size, DATA_UNKNOWN, CLEAR_SENSE);
		if (further.format != DATA_UNKNOWN)
			*type = further;
	}
	return 0;
}
