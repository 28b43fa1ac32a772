// SPDX-License-Identifier: GPL-2.0-only
/*
 * SIGKILL can cut a write short, but only between pages. So a few edits that each lie within a
 * page are written into the file, and for anything else a new file takes its place by rename.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "clean/clean_files.h"
#include "clean/clean_in_place.h"
#include "clean/clean_survey.h"

#define RECORD_SIZE sizeof(struct ft_record)
#define PAGE_RECORDS (4096 / RECORD_SIZE)
/* With about one edit a page, writing the whole file costs no more. */
#define MIN_EDITS 256
#define MAX_EDITS ((size_t)1 << 17)

static bool is_patchable(const struct sanitizer_decision *edit)
{
	if (edit->kind == DECISION_MOVE)
		return edit->index / PAGE_RECORDS == edit->order.from / PAGE_RECORDS;
	return edit->kind == DECISION_OUTLIER || edit->implausible.last == edit->index;
}

static int patch_move(int fd, const struct sanitizer_decision *move)
{
	struct ft_record records[PAGE_RECORDS + 1];
	size_t count = move->order.from - move->index + 1;
	off_t offset = (off_t)(move->index * RECORD_SIZE);
	ssize_t got = read_fully(fd, records + 1, count * RECORD_SIZE, offset);

	if (got != (ssize_t)(count * RECORD_SIZE))
		return got < 0 ? (int)got : -EIO;
	records[0] = records[count];
	return write_fully(fd, records, count * RECORD_SIZE, offset);
}

static int patch_mark(int fd, uint64_t index)
{
	static const uint8_t marked = FT_MARKED;

	return write_fully(fd, &marked, 1,
			   (off_t)(index * RECORD_SIZE + offsetof(struct ft_record, event)));
}

static int patch(int fd, const char *path, const struct edit_log *log)
{
	sigset_t every, before;
	int err = 0;

	/* The rules are not idempotent, so half the marks would make a rerun differ. */
	sigfillset(&every);
	sigprocmask(SIG_BLOCK, &every, &before);
	for (size_t i = 0; i < log->count && !err; i++)
		err = log->list[i].kind == DECISION_MOVE ? patch_move(fd, &log->list[i]) :
							   patch_mark(fd, log->list[i].index);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (!err && log->count && fdatasync(fd))
		err = -errno;
	return err ? fail_errno(-err, "%s", path) : 0;
}

static int take_attributes(const struct output_file *output, const struct record_file *raw)
{
	struct stat old;

	if (fstat(raw->fd, &old))
		return fail_errno(errno, "%s", raw->path);
	/* Only root may give a file away, and FAT has neither owners nor modes. */
	if ((fchown(output->fd, old.st_uid, old.st_gid) && fchown(output->fd, -1, old.st_gid) &&
	     errno != EPERM) ||
	    (fchmod(output->fd, old.st_mode & ACCESSPERMS) && errno != EPERM))
		return fail_errno(errno, "%s", raw->path);
	return 0;
}

/* The new file would lack whatever a recorder has added since. */
static int check_unchanged(const struct record_file *raw)
{
	struct record_file now = *raw;
	int err = record_file_measure(&now);

	if (!err && now.size != raw->size)
		return fail(EBUSY, "%s: is still being written, and was left as it is", raw->path);
	return err;
}

static int rewrite(const struct record_file *raw, const struct sanitizer_settings *settings,
		   bool to_native, struct sanitizer_counters *counters)
{
	struct cleaning cleaning = { .raw = raw,
				     .settings = settings,
				     .counters = counters,
				     .cores = parallel_cores(),
				     .to_native = to_native,
				     .replaces_raw = true };
	struct output_file output;
	char real[PATH_MAX];
	int err;

	if (!realpath(raw->path, real))
		return fail_errno(errno, "%s", raw->path);
	err = output_begin(&output, real);
	if (err)
		return err;
	err = take_attributes(&output, raw);
	if (!err)
		err = clean_file_write(&output, &cleaning);
	return output_finish(&output, err ? err : check_unchanged(raw));
}

static int patch_or_rewrite(int fd, const struct record_file *raw,
			    const struct sanitizer_settings *settings,
			    struct sanitizer_counters *counters)
{
	struct edit_log log = { .limit = MIN(MIN_EDITS + record_file_count(raw) / PAGE_RECORDS,
					     MAX_EDITS),
				.accepts = is_patchable };
	int err = clean_survey(raw, settings, parallel_cores(), &log, counters);

	if (!err) {
		err = patch(fd, raw->path, &log);
	} else if (err == SURVEY_GAVE_UP) {
		progress_begin(raw->size);
		err = rewrite(raw, settings, false, counters);
	}
	free(log.list);
	return err;
}

int clean_in_place(const struct record_file *raw, const struct sanitizer_settings *settings,
		   bool to_native, struct sanitizer_counters *counters)
{
	/* Also before a rename: whoever may not write to the file may not replace it. */
	int err, fd = open(raw->path, O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct stat read, written;

	if (fd < 0)
		return fail_errno(errno, "%s", raw->path);
	if (fstat(raw->fd, &read) || fstat(fd, &written) || !same_file(&read, &written))
		err = fail(EBUSY, "%s: was replaced while it was being read", raw->path);
	else if (to_native && raw->foreign)
		err = rewrite(raw, settings, true, counters);
	else
		err = patch_or_rewrite(fd, raw, settings, counters);
	close(fd);
	return err;
}
