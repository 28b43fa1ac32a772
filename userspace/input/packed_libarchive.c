// SPDX-License-Identifier: GPL-2.0-only
/* Unpacking gzip, xz, zstd, bzip2, tar and zip files, within limits. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/scratch.h"
#include "input/detect.h"
#include "input/libarchive.h"
#include "input/packed.h"

#define BLOCK_BYTES (64 * KIB)
#define MAX_MEMBERS 65536
#define MAX_GIB 64
/* Traces shrink to between a third and a twentieth. A small file may grow by any factor. */
#define MAX_GROWTH 200
#define SMALL_MIB 64

struct unpacking {
	struct packed_file *packed;
	const char *path;
	struct archive *outer;
	uint64_t bytes; /* unpacked so far */
	size_t entries;
};

static int fail_reading(struct archive *reader, const char *path)
{
	return fail(EINVAL, "%s: cannot be unpacked: %s", path,
		    libarchive.error_string(reader) ?: "it is damaged or cut short");
}

/* Checks that @more bytes may come of the first @packed_bytes. */
static int check_size(const struct unpacking *job, uint64_t more, uint64_t packed_bytes)
{
	if (more > (uint64_t)MAX_GIB * KIB * MIB - job->bytes)
		return fail(EFBIG,
			    "%s: unpacks to more than the limit of %d GiB; unpack it yourself",
			    job->path, MAX_GIB);
	if (job->bytes + more > MAX(SMALL_MIB * MIB, MAX_GROWTH * packed_bytes))
		return fail(
			EFBIG,
			"%s: unpacks to more than the limit of %d MiB and %d times its size; unpack it yourself",
			job->path, SMALL_MIB, MAX_GROWTH);
	return 0;
}

/* Returns a temporary file with the data of the reader's current entry, or a reported failure. */
static int copy_data(struct unpacking *job, struct archive *reader, const char *path)
{
	int fd = scratch_open(), err = MIN(fd, 0);
	char block[BLOCK_BYTES];
	off_t offset = 0;
	ssize_t size;

	for (; !err && (size = libarchive.read_data(reader, block, sizeof(block)));
	     offset += size) {
		err = size < 0 ? fail_reading(reader, path) :
				 check_size(job, size, libarchive.filter_bytes(job->outer, -1));
		if (err)
			break;
		job->bytes += size;
		err = write_fully(fd, block, size, offset);
		if (err)
			fail_errno(-err, "unpacking %s to " SCRATCH_NAME, path);
	}
	if (err && fd >= 0)
		close(fd);
	return err ?: fd;
}

/* libarchive checks the sums of the other formats, but not gzip's. */
static int check_gzip_sum(const struct unpacking *job, struct archive *reader, int fd,
			  const char *path)
{
	struct unpacking rest = { .path = job->path };
	char block[BLOCK_BYTES];
	int size, status, err = 0;
	gzFile file;

	/* The last filter is the file itself. */
	if (libarchive.filter_count(reader) < 2 ||
	    libarchive.filter_code(reader, libarchive.filter_count(reader) - 2) !=
		    ARCHIVE_FILTER_GZIP)
		return 0;
	lseek(fd, 0, SEEK_SET);
	file = gzdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "r");
	if (!file)
		return fail_errno(errno, "%s", path);
	for (; !err && (size = gzread(file, block, sizeof(block))) > 0; rest.bytes += size)
		err = check_size(&rest, size, job->packed->status.st_size);
	gzerror(file, &status);
	gzclose(file);
	if (!err && status != Z_OK)
		return fail(EINVAL, "%s: cannot be unpacked: it is damaged or cut short", path);
	return err;
}

/* Returns NULL after a failure, which it has reported. */
static struct archive *open_reader(int fd, const char *path, bool may_have_names)
{
	struct archive *reader = libarchive.read_new();

	if (!reader) {
		fail_errno(ENOMEM, "%s", path);
		return NULL;
	}
	libarchive.read_support_filter_gzip(reader);
	libarchive.read_support_filter_xz(reader);
	libarchive.read_support_filter_zstd(reader);
	libarchive.read_support_filter_bzip2(reader);
	libarchive.read_support_format_raw(reader);
	libarchive.read_support_format_empty(reader);
	if (may_have_names) {
		libarchive.read_support_format_tar(reader);
		libarchive.read_support_format_zip(reader);
	}
	lseek(fd, 0, SEEK_SET);
	if (libarchive.read_open_fd(reader, fd, BLOCK_BYTES) == ARCHIVE_OK)
		return reader;
	fail_reading(reader, path);
	libarchive.read_free(reader);
	return NULL;
}

/* People also compress each file, and then put them all in an archive. */
static int uncompress_member(struct unpacking *job, struct member *member)
{
	struct archive *reader = open_reader(member->fd, member->path, false);
	struct archive_entry *entry;
	int fd = -EINVAL, status;

	if (!reader)
		return fd;
	status = libarchive.read_next_header(reader, &entry);
	if (status == ARCHIVE_OK)
		fd = copy_data(job, reader, member->path);
	else
		fd = status == ARCHIVE_EOF ? scratch_open() : fail_reading(reader, member->path);
	status = fd < 0 ? fd : check_gzip_sum(job, reader, member->fd, member->path);
	libarchive.read_free(reader);
	if (fd >= 0) {
		close(member->fd);
		member->fd = fd;
	}
	return status;
}

/* Gives @path the archive's path and @name, without the steps in it that lead nowhere. */
static int name_member(const struct unpacking *job, const char *name, char path[PATH_MAX])
{
	size_t used = snprintf(path, PATH_MAX, "%s", job->path);

	if (!name)
		return fail(EINVAL, "%s: holds a name that cannot be read", job->path);
	for (const char *step = name; *step; step += *step == '/') {
		int length = (int)strcspn(step, "/");

		if (*name == '/' || (length == 2 && !strncmp(step, "..", 2)))
			return fail(EINVAL, "%s: holds a name that leads outside it: %s", job->path,
				    name);
		if (length > 1 || (length && *step != '.'))
			used += snprintf(path + used, PATH_MAX - used, "/%.*s", length, step);
		if (used >= PATH_MAX || length > NAME_MAX)
			return fail(ENAMETOOLONG, "%s: holds a name that is too long", job->path);
		step += length;
	}
	return 0;
}

static int add_member(struct unpacking *job, const char *path, int fd)
{
	struct member member = { strdup(path), fd };

	if (member.path && !array_add(&job->packed->members, member))
		return 0;
	free(member.path);
	close(fd);
	return fail_errno(ENOMEM, "%s", path);
}

static int take_entry(struct unpacking *job, struct archive_entry *entry)
{
	struct packed_file *packed = job->packed;
	char path[PATH_MAX];
	int err, fd;

	packed->has_names = libarchive.format(job->outer) != ARCHIVE_FORMAT_RAW;
	err = name_member(job, packed->has_names ? libarchive.entry_pathname(entry) : "", path);
	if (!err && ++job->entries > MAX_MEMBERS)
		err = fail(EFBIG, "%s: holds more than the limit of %d files", job->path,
			   MAX_MEMBERS);
	if (err || libarchive.entry_filetype(entry) == AE_IFDIR)
		return err;
	if (libarchive.entry_hardlink(entry) || libarchive.entry_filetype(entry) != AE_IFREG)
		return fail(EINVAL, "%s: is a %s, and an archive may hold only files and folders",
			    path,
			    libarchive.entry_hardlink(entry) || libarchive.entry_symlink(entry) ?
				    "link" :
				    "device or a pipe");
	err = check_size(job, libarchive.entry_size(entry), packed->status.st_size);
	fd = err ?: copy_data(job, job->outer, path);
	err = fd < 0 ? fd : add_member(job, path, fd);
	if (!err && packed->has_names &&
	    !fnmatch("*.@(gz|xz|zst|bz2)", path, FNM_EXTMATCH | FNM_CASEFOLD) &&
	    fnmatch("*.tar.*", basename(path), FNM_CASEFOLD))
		err = uncompress_member(job, &packed->members.items[packed->members.count - 1]);
	return err;
}

static int take_entries(struct unpacking *job)
{
	struct archive_entry *entry;
	int status, err = 0;

	/* The warnings are about names in other character sets, which do no harm here. */
	while (!err && (status = libarchive.read_next_header(job->outer, &entry)) != ARCHIVE_EOF)
		err = status == ARCHIVE_OK || status == ARCHIVE_WARN ?
			      take_entry(job, entry) :
			      fail_reading(job->outer, job->path);
	if (!err && libarchive.format(job->outer) == ARCHIVE_FORMAT_EMPTY) {
		int fd = scratch_open();

		return fd < 0 ? fd : add_member(job, job->path, fd);
	}
	return err;
}

static int unpack(struct packed_file *packed, int fd, const char *path)
{
	/* libarchive gives no name for a member if the locale cannot spell it. */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
	struct unpacking job = { packed, path, .outer = open_reader(fd, path, true) };
	int err = job.outer ? take_entries(&job) : -EINVAL;

	err = err ?: check_gzip_sum(&job, job.outer, fd, path);
	libarchive.read_free(job.outer);
	uselocale(before);
	if (utf8)
		freelocale(utf8);
	return err;
}

int packed_unpack(struct packed_file *packed, int fd, const char *path)
{
	return libarchive_load(path) ?: unpack(packed, fd, path);
}
