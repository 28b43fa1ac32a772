/* SPDX-License-Identifier: GPL-2.0-only */
/* A stand-in for LITMUS^RT's Feather-Trace driver, with made-up records and faults on request. */
#ifndef STANDIN_H
#define STANDIN_H

#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/spinlock.h>

#include <preen/device.h>
#include <preen/events.h>
#include <preen/sched_record.h>

#define EVENT_IDS 1024
#define NAME_SIZE 24

enum kind {
	KIND_CPU,
	KIND_MSG,
	KIND_SCHED,
	KINDS,
};

/* Since the buffer was made. */
struct tally {
	u64 stored;
	u64 delivered;
	u64 dropped;
	u64 dropped_inside; /* before the latest record that was stored */
	u32 crc; /* of the stored records, as crc32(1) gives it */
};

struct standin {
	char name[NAME_SIZE];
	enum kind kind;
	unsigned int cpu;

	struct mutex lock; /* against other system calls */
	unsigned int readers;
	u8 enabled[EVENT_IDS];
	unsigned int enabled_count;

	raw_spinlock_t buffer_lock; /* against the timer */
	u8 *buffer;
	unsigned int capacity;
	struct tally tally;
	u32 seq;

	u64 time;
	u32 rounds;
	u64 credit;
};

static inline size_t record_size(const struct standin *device)
{
	return device->kind == KIND_SCHED ? sizeof(struct st_record) : sizeof(struct ft_record);
}

/* main.c */
extern struct standin *devices;
extern unsigned int device_count;
void log_call(const struct standin *device, const char *call, unsigned long argument);

/* device.c */
extern const struct file_operations device_operations;
int device_make_buffer(struct standin *device);
/* Takes a sequence number for an overhead record, whether or not there is room for it. */
void device_store(struct standin *device, void *record);

/* stream.c: probes are global, so enabling an event anywhere starts it on every CPU. */
extern unsigned int tasks, waiting_tasks;
void stream_init(void);
void stream_count_user(unsigned int id, int change);

#endif
