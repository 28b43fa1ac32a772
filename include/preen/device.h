/* SPDX-License-Identifier: GPL-2.0-only */
/* The Feather-Trace device protocol. */
#ifndef PREEN_DEVICE_H
#define PREEN_DEVICE_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define FT_DEVICE_DIR "litmus"
#define FT_CPU_DEVICE "ft_cpu_trace"
#define FT_MSG_DEVICE "ft_msg_trace"
#define FT_SCHED_DEVICE "sched_trace"

/* The argument is an event id, by value. */
#define FT_IOCTL_ENABLE 0
#define FT_IOCTL_DISABLE 1
/* Measures the calling CPU's counter offsets; msg devices only. */
#define FT_IOCTL_CALIBRATE 0x1410

/* Only preen's module answers this. Its devices also poll, and read under RWF_NOWAIT. */
#define FT_IOCTL_STATUS _IOR('p', 0xf0, struct ft_device_status)

/* The module's too: writes records that nobody sees, and gives the ps that each took. */
#define FT_IOCTL_PROBE_COST _IOR('p', 0xf1, __u64)

/* Records a second that one stream of the module may suddenly get. */
#define FT_MODULE_BURST 4000000

struct ft_device_status {
	__u64 dropped; /* records that found the buffer full, since it was opened */
	__u64 capacity; /* in records */
	__u64 clock_hz; /* the rate of overhead timestamps; 0 if the kernel does not know it */
	__u64 clock_ticks; /* that clock now, all 64 bits */
	__u64 monotonic_ns; /* CLOCK_MONOTONIC at the same moment */
	__u8 events[256 / 8]; /* bit id % 8 of byte id / 8: this kernel can give that event id */
};

#endif
