// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "base/files.h"
#include "base/message.h"
#include "record/engine.h"

static int refuse_uring(int err)
{
	char setting[16];

	if (err == -EPERM &&
	    !read_first_line("/proc/sys/kernel/io_uring_disabled", setting, sizeof(setting)) &&
	    strcmp(setting, "0") != 0)
		return fail(
			EPERM,
			"io_uring is switched off by kernel.io_uring_disabled=%s; use --io read",
			setting);
	return fail_errno(-err,
			  "no usable io_uring (it takes Linux 5.15; --io read works anywhere)");
}

int engine_open(struct engine **engine, const char *name, size_t depth, const cpu_set_t *cpus)
{
	bool insists = !strcmp(name, "uring");
	int err;

	if (insists && !&uring_engine)
		return fail(ENOTSUP, "this build has no io_uring; use --io read");
	if (&uring_engine && strcmp(name, "read") != 0) {
		err = uring_engine.open(engine, depth, cpus);
		if (!err)
			return 0;
		if (insists)
			return refuse_uring(err);
	}
	err = read_engine.open(engine, depth, cpus);
	return err ? fail_errno(-err, "cannot start the writer thread") : 0;
}
