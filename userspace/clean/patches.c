// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include <preen/events.h>
#include <preen/record.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "clean/patches.h"

#define RECORD_SIZE sizeof(struct ft_record)
#define PAGE_RECORDS (4096 / RECORD_SIZE)
#define MIN_PATCHES 256
#define MAX_PATCHES ((size_t)1 << 17)

bool patch_fits(const struct patch *patch, size_t earlier, uint64_t records)
{
	/* From about one patch a page on, writing a new file costs no more. */
	return earlier < MIN(MIN_PATCHES + records / PAGE_RECORDS, MAX_PATCHES) &&
	       patch->to / PAGE_RECORDS == patch->from / PAGE_RECORDS;
}

static int write_patch(int fd, const struct patch *patch)
{
	static const uint8_t marked = FT_MARKED;
	struct ft_record records[PAGE_RECORDS + 1];
	size_t count = patch->from - patch->to + 1;
	off_t offset = (off_t)(patch->to * RECORD_SIZE);
	ssize_t got;

	if (patch->from == patch->to)
		return write_fully(fd, &marked, 1,
				   offset + (off_t)offsetof(struct ft_record, event));
	got = read_fully(fd, records + 1, count * RECORD_SIZE, offset);
	if (got != (ssize_t)(count * RECORD_SIZE))
		return got < 0 ? (int)got : -EIO;
	records[0] = records[count];
	return write_fully(fd, records, count * RECORD_SIZE, offset);
}

int patches_write(const struct patches *patches, int fd, const char *path)
{
	sigset_t every, before;
	int err = 0;

	/* The rules are not idempotent, so a rerun after half of the patches would differ. */
	sigfillset(&every);
	sigprocmask(SIG_BLOCK, &every, &before);
	for (size_t i = 0; i < patches->count && !err; i++)
		err = write_patch(fd, &patches->items[i]);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (!err && patches->count && fdatasync(fd))
		err = -errno;
	return err ? fail_errno(-err, "%s", path) : 0;
}
