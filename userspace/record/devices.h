/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of the device source, which source_device.c and device_drops.c share. */
#pragma once

#include "record/kernel_log.h"
#include "record/source.h"

/* The smallest buffers that LITMUS^RT can be built with, for when its log does not tell. */
#define LITMUS_OVERHEAD_RECORDS 65536
#define LITMUS_SCHED_RECORDS 256

/* What a read of an empty device does under O_NONBLOCK. */
enum when_empty {
	EMPTY_UNTRIED,
	EMPTY_RETURNS,
	EMPTY_SLEEPS,
};

struct devices {
	const struct source_request *request;
	int fds[MAX_STREAMS];
	size_t enabled[MAX_STREAMS]; /* how many of the device's ids are on */
	size_t open_count;
	bool is_module;
	bool is_litmus; /* not so for just any device that ftcat is given */
	struct kernel_log log;
	int64_t dropped_before[MAX_STREAMS]; /* LITMUS^RT's count at the start; -1 if unknown */
	int64_t dropped[MAX_STREAMS]; /* since then; -1 if unknown, as it is until the close */
	enum when_empty when_empty;
	bool stopped;
};
