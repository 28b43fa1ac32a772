/* SPDX-License-Identifier: GPL-2.0-only */
/* The Feather-Trace protocol, over one stream's buffer. */
#ifndef PREEN_KMOD_DEVICE_H
#define PREEN_KMOD_DEVICE_H

#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/timer.h>
#include <linux/wait.h>

#include "buffer.h"
#include "events.h"

struct ft_device {
	struct mutex lock;
	struct buffer buffer;
	unsigned int open_count;
	unsigned int enabled_count;
	unsigned int enabled[EVENT_IDS]; /* how often, through any of its open files */
	/* Probes wake nobody, so a timer looks at the buffer for those who wait. */
	wait_queue_head_t waiters;
	struct timer_list lookout;
};

/* By minor number. */
extern struct ft_device *ft_devices[FT_MAX_CPUS * PROBE_STREAMS];
extern const struct file_operations ft_device_operations;

void ft_device_init(struct ft_device *device, unsigned int cpu, enum probe_stream stream);

#endif
