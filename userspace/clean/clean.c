// SPDX-License-Identifier: GPL-2.0-only
/*
 * The destinations. Counting and patching need only the verdicts, so they first try a pass
 * that keeps no records and uses every core. All else takes the records through a window.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/message.h"
#include "base/progress.h"
#include "capture/label.h"
#include "clean/pass.h"
#include "clean/relay.h"

static int clean_to_visitor(void *source, const struct stream_visitor *visitor, void *context)
{
	struct cleaning *cleaning = source;
	struct sanitizer_settings settings = cleaning->settings;
	struct window *window = window_new(visitor, context, 0, 0);
	int err;

	if (!window)
		return fail_errno(ENOMEM, "%s", cleaning->raw->path);
	err = pass_run(cleaning, &settings, window, NULL);
	if (!err && window_needs_second_pass(window)) {
		window_rewind(window);
		settings.observe = NULL; /* It has heard every decision already. */
		progress_extend(cleaning->raw->size);
		err = pass_run(cleaning, &settings, window, NULL);
	}
	window_free(window);
	return err;
}

static int clean_to_nowhere(struct cleaning *cleaning)
{
	/* An observer must hear each decision once and in order, which takes the window. */
	if (!cleaning->settings.observe) {
		int err = pass_run(cleaning, &cleaning->settings, NULL, NULL);

		if (err != PASS_NEEDS_WINDOW)
			return err;
		progress_extend(cleaning->raw->size);
	}
	return clean_to_visitor(cleaning, NULL, NULL);
}

static int take_attributes(int fd, const struct record_file *raw)
{
	struct stat old;

	label_copy(raw->fd, fd);
	/* Only root may give a file away, and FAT has neither owners nor modes. */
	if (fstat(raw->fd, &old) ||
	    (fchown(fd, old.st_uid, old.st_gid) && fchown(fd, -1, old.st_gid) && errno != EPERM) ||
	    (fchmod(fd, old.st_mode & ACCESSPERMS) && errno != EPERM))
		return fail_errno(errno, "%s", raw->path);
	return 0;
}

static int clean_to_file(struct cleaning *cleaning, const char *path)
{
	const struct record_file *raw = cleaning->raw;
	struct output_file output;
	struct record_file file;
	int err = record_file_create(&file, &output, path, raw->kind);

	if (err)
		return err;
	file.foreign = raw->foreign && !cleaning->to_native;
	/* Where this works, the file system need not reserve each block as it is written. */
	fallocate(file.fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)raw->size);
	if (cleaning->to == CLEAN_IN_PLACE) {
		file.replaces = raw;
		err = take_attributes(file.fd, raw);
	}
	if (!err && cleaning->cores > 1 && record_file_count(raw) >= RELAY_WORTH_RECORDS)
		err = relay_scan(clean_to_visitor, cleaning, sizeof(struct ft_record),
				 &record_file_writer, &file);
	else if (!err)
		err = clean_to_visitor(cleaning, &record_file_writer, &file);
	if (!err)
		err = record_file_append_tail(&file, raw);
	/* The new file would lack whatever a recorder has added to the old one meanwhile. */
	if (!err && file.replaces && lseek(raw->fd, 0, SEEK_END) != (off_t)raw->size)
		err = fail(EBUSY, "%s: is still being written, and was left as it is", raw->path);
	return output_finish(&output, err);
}

/* Patches the file through @fd if that is safe and quick, and otherwise replaces it. */
static int patch_or_replace(struct cleaning *cleaning, int fd)
{
	const struct record_file *raw = cleaning->raw;
	struct patches patches = { 0 };
	char real[PATH_MAX];
	int err = PASS_NEEDS_WINDOW;

	if (!(raw->foreign && cleaning->to_native))
		err = pass_run(cleaning, &cleaning->settings, NULL, &patches);
	if (!err)
		err = patches_write(&patches, fd, raw->path);
	free(patches.items);
	if (err != PASS_NEEDS_WINDOW)
		return err;
	if (!realpath(raw->path, real))
		return fail_errno(errno, "%s", raw->path);
	progress_begin(raw->size);
	return clean_to_file(cleaning, real);
}

static int clean_in_place(struct cleaning *cleaning)
{
	const struct record_file *raw = cleaning->raw;
	/* This also guards the rename: whoever may not write to the file may not replace it. */
	int err, fd = open(raw->path, O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct stat read, written;

	if (fd < 0)
		return fail_errno(errno, "%s", raw->path);
	if (fstat(raw->fd, &read) || fstat(fd, &written) || !same_file(&read, &written))
		err = fail(EBUSY, "%s: was replaced while it was being read", raw->path);
	else
		err = patch_or_replace(cleaning, fd);
	close(fd);
	return err;
}

int clean_file(struct cleaning *cleaning)
{
	switch (cleaning->to) {
	case CLEAN_TO_VISITOR:
		return clean_to_visitor(cleaning, cleaning->visitor, cleaning->context);
	case CLEAN_TO_SHARES:
		return pass_run_shares(cleaning);
	case CLEAN_TO_FILE:
		return clean_to_file(cleaning, cleaning->path);
	case CLEAN_IN_PLACE:
		return clean_in_place(cleaning);
	default:
		return clean_to_nowhere(cleaning);
	}
}
