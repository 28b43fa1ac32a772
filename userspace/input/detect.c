// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "input/detect.h"
#include "input/names.h"

/* Of random bytes, one record in a hundred makes sense. */
#define ENOUGH_SENSE 0.33
#define CLEAR_SENSE 0.9
/* In a few records, one that makes sense is more likely chance than what damage has left. */
#define FEW_BYTES 384
#define ENOUGH_SENSE_IN_FEW 0.6
#define FURTHER_LOOKS 8
#define SIGNATURE_BYTES 512

#define SIGNATURE(offset, bytes, what)                        \
	{                                                     \
		offset, sizeof(bytes) - 1, bytes, what, false \
	}
#define PACKING(offset, bytes, what)                         \
	{                                                    \
		offset, sizeof(bytes) - 1, bytes, what, true \
	}

static const struct signature {
	size_t offset, length;
	const char *bytes, *what;
	bool is_packed;
} signatures[] = {
	PACKING(0, "\x1f\x8b\x08", "gzip data"),
	PACKING(0, "\3757zXZ", "xz data"),
	PACKING(0, "\x28\xb5\x2f\xfd", "zstd data"),
	PACKING(0, "\x50\x2a\x4d\x18\4\0\0\0", "zstd data"),
	PACKING(4, "1AY&SY", "bzip2 data"),
	PACKING(4, "\x17\x72\x45\x38\x50\x90", "bzip2 data"),
	PACKING(0, "PK\3\4", "a zip archive"),
	PACKING(257, "ustar", "a tar archive"),
	SIGNATURE(0, "\177ELF", "an ELF program or library"),
	SIGNATURE(0, "\x89PNG", "a PNG image"),
	SIGNATURE(0, "%PDF-", "a PDF document"),
	SIGNATURE(0, "SQLite format 3", "an SQLite database"),
	SIGNATURE(0, "\x93NUMPY", "a NumPy array"),
	SIGNATURE(0, "PERFILE2", "a perf.data file"),
	SIGNATURE(0, "version https://git-lfs",
		  "a Git LFS pointer (git lfs pull fetches the data)"),
	SIGNATURE(0, "{\n  \"format\": ", "a capture's manifest (name its directory)"),
	SIGNATURE(0, "\xff\xfe", "UTF-16 text"),
	SIGNATURE(0, "\xfe\xff", "UTF-16 text"),
};

bool is_all_zeros(const unsigned char *data, size_t size)
{
	return !size || (!data[0] && !memcmp(data, data + 1, size - 1));
}

static bool is_text(const unsigned char *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (data[i] < ' ' && (data[i] < '\t' || data[i] > '\r') && data[i] != '\033')
			return false;
	return true;
}

static struct data_type recognised(const struct input_format *format, bool big_endian)
{
	return (struct data_type){ format, big_endian, .looks_like = format->description };
}

/* The last row wins, since an ending says more than a beginning: overheads_X.float32. */
static const struct input_format *format_by_name(const char *path)
{
	const struct name_text name = name_unpacked(basename(path));
	const struct input_format *named = NULL;

	for (const struct input_format *const *format = input_formats; *format; format++)
		if (!fnmatch((*format)->file_names, name.text, FNM_CASEFOLD | FNM_EXTMATCH))
			named = *format;
	return named;
}

static const struct signature *find_signature(const unsigned char *data, size_t size)
{
	for (const struct signature *s = signatures; s != signatures + ARRAY_SIZE(signatures); s++)
		if (s->offset + s->length <= size && !memcmp(data + s->offset, s->bytes, s->length))
			return s;
	return NULL;
}

/* What the bytes are if no format fits them better. Returns the strength that it takes. */
static double as_something_else(const struct look *look, struct data_type *type)
{
	const struct signature *s = find_signature(look->data, look->size);

	*type = (struct data_type){ .looks_like = s ? s->what : "text",
				    .is_packed = s && s->is_packed };
	if (s)
		return s->length >= 4 || look->is_text ? FIT_LONG_SIGNATURE : FIT_SHORT_SIGNATURE;
	if (look->is_text)
		return FIT_ANY_TEXT;
	type->shapeless = true;
	type->looks_like = is_all_zeros(look->data, look->size) ? "nothing but zeros" :
								  "binary data of some other kind";
	return look->size < FEW_BYTES ? ENOUGH_SENSE_IN_FEW : ENOUGH_SENSE;
}

/* Gives @type the format that fits @look at least as well as @best, and returns the new best. */
static double try_formats(struct look look, const struct input_format *named, double best,
			  struct data_type *type)
{
	for (const struct input_format *const *format = input_formats; *format; format++) {
		struct fit fit;

		look.is_named = *format == named;
		fit = (*format)->recognise(&look);
		if (fit.strength == best && type->format)
			*type = (struct data_type){
				.looks_like = "overhead and sched_trace records alike",
				.ambiguous = true
			};
		else if (fit.strength >= best)
			*type = recognised(*format, fit.big_endian);
		best = MAX(best, fit.strength);
	}
	return best;
}

struct data_type detect_data(const char *path, const void *data, size_t size)
{
	const struct input_format *named = format_by_name(path);
	const struct input_format *usual = named ?: input_formats[0];
	struct look look = { .data = data,
			     .size = MIN(size, DETECT_BYTES),
			     .is_text = is_text(data, MIN(size, DETECT_BYTES)) };
	struct data_type type, uncut;
	double best = try_formats(look, named, as_something_else(&look, &type), &type);

	/* Records that fit badly may only be out of step. */
	look.may_be_cut = true;
	if (best < CLEAR_SENSE &&
	    try_formats(look, named, as_something_else(&look, &uncut), &uncut) > best)
		type = uncut;
	/* Less than a record is as good as empty. */
	if (!size || (type.shapeless && size < usual->record_size))
		return recognised(usual, FT_BIG_ENDIAN);
	return type;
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

/*
 * Looks through the file until @format fits clearly, and gives the best fit. Damage has no format
 * and no byte order, so the part that makes most sense decides.
 */
static int fit_anywhere(const struct input_format *format, int fd, off_t file_size,
			struct fit *best)
{
	unsigned char data[DETECT_BYTES];

	*best = (struct fit){ 0 };
	for (off_t look = 0; best->strength < CLEAR_SENSE && look <= FURTHER_LOOKS; look++) {
		ssize_t size = read_look(fd, file_size, look, data);
		struct fit fit;

		if (size < 0)
			return (int)size;
		fit = format->recognise(
			&(struct look){ .data = data, .size = size, .may_be_cut = true });
		if (!look || fit.strength > best->strength)
			*best = fit;
	}
	return 0;
}

int detect_file(const char *path, int fd, struct data_type *type)
{
	const struct input_format *const *format = input_formats;
	unsigned char data[DETECT_BYTES];
	struct stat status;
	struct fit fit;
	int err = 0;
	ssize_t size;

	if (fstat(fd, &status))
		return -errno;
	if (type->format) {
		err = fit_anywhere(type->format, fd, status.st_size, &fit);
		*type = recognised(type->format, fit.big_endian);
		return err;
	}
	size = read_look(fd, status.st_size, 0, data);
	if (size < 0)
		return (int)size;
	*type = detect_data(path, data, size);
	for (; type->shapeless && size == DETECT_BYTES && *format && !err; format++) {
		if (!(*format)->is_one_stream)
			continue;
		err = fit_anywhere(*format, fd, status.st_size, &fit);
		if (fit.strength >= CLEAR_SENSE)
			*type = recognised(*format, fit.big_endian);
	}
	return err;
}

int detect_packed(int fd)
{
	unsigned char data[DETECT_BYTES];
	ssize_t size = read_fully(fd, data, SIGNATURE_BYTES, 0);
	const struct signature *signature = size < 0 ? NULL : find_signature(data, size);

	if (!signature || !signature->is_packed)
		return (int)MIN(size, 0);
	/* A timestamp can begin like a short signature. */
	size = read_fully(fd, data, sizeof(data), 0);
	return size < 0 ? (int)size : detect_data("", data, size).is_packed;
}

int detect_refuse(const char *path, const struct data_type *type)
{
	return fail(EINVAL, "%s: not a trace that preen reads: it looks like %s%s", path,
		    type->looks_like,
		    type->shapeless || type->ambiguous ? " (--input-format says what it is)" : "");
}
