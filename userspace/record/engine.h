/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How the recorder reads, writes and sleeps: io_uring, or read() and a writer thread. Both give the
 * same files, and under neither does a slow write hold up a read.
 */
#pragma once

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

struct io_request {
	int fd;
	struct iovec parts[2]; /* a read has one; a write's second may be empty */
	off_t offset; /* or FILE_POSITION, as every read has */
	bool nowait;
	ssize_t result; /* bytes or -errno, once it is not busy */
	atomic_bool busy;
	struct io_request *next;
};

struct engine {
	const struct engine_ops *ops;
};

/* Those that return an int report their failures. */
struct engine_ops {
	const char *name;
	/* @depth requests can be under way at once. Returns -errno unreported. */
	int (*open)(struct engine **engine, size_t depth, const cpu_set_t *cpus);
	/* Carries out a list of reads that do not block, and returns when all are done. */
	int (*read)(struct engine *engine, struct io_request *list);
	/* Queues a write. */
	void (*write)(struct engine *engine, struct io_request *request);
	/* Starts what is queued, and notes what has ended. */
	int (*flush)(struct engine *engine);
	/*
	 * After flush(): sleeps for @ns, or until a signal that @mask lets in, or if @for_write
	 * until a write ends.
	 */
	int (*wait)(struct engine *engine, int64_t ns, const sigset_t *mask, bool for_write);
	void (*close)(struct engine *engine);
};

extern const struct engine_ops read_engine;
/* NULL in a build without liburing. */
extern const struct engine_ops uring_engine __attribute__((weak));

/* @name is auto, uring or read. */
int engine_open(struct engine **engine, const char *name, size_t depth, const cpu_set_t *cpus);
