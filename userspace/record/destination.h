/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files of a recording: a capture directory, or the wrappers' loose files. No earlier data is
 * overwritten, and a recording that never began leaves nothing behind.
 */
#pragma once

#include "record/recorder.h"

struct destination {
	int dir_fd;
	char path[PATH_MAX];
	bool made_directory;
	const char *raw_suffix;
	char manifest_name[NAME_MAX + 1];
	bool has_manifest;
	struct stream_files *files;
	size_t count;
};

/* Refuses @path if it holds a capture. */
int destination_check(const char *path);

/*
 * These create the manifest and every stream's files, and hand those to @recorder. Whatever they
 * return, destination_finish() or destination_discard() follows.
 */

/* In @path, or if that is NULL in a new directory. */
int destination_create_capture(struct destination *destination, struct recorder *recorder,
			       const char *path);
/*
 * STREAM.bin and @name.json, here. Earlier files of those names are set aside. There are no clean
 * files, which scripts that move *.bin would leave behind.
 */
int destination_create_loose(struct destination *destination, struct recorder *recorder,
			     const char *name);

/* After recorder_run(): removes unfinished clean files, and writes the final manifest. */
int destination_finish(struct destination *destination, struct recorder *recorder);
/* Removes what was created, for a recording that never began. */
void destination_discard(struct destination *destination);
